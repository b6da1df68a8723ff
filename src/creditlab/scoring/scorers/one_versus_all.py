"""One two-class model for each class."""

from typing import Literal

import numpy as np

from .common import FitNotes, State


class OneVersusAllState(FitNotes):
    kind: Literal["one_versus_all"]
    members: list[State]  # by class code, each with that class as positive


def members(state: OneVersusAllState) -> list[State]:
    return state["members"]


def score(state: OneVersusAllState, X: np.ndarray) -> np.ndarray:
    from . import score as score_member

    return np.column_stack([score_member(member, X) for member in state["members"]])
