"""A fraction as the chance that it is above 0, times its size if it is."""

from typing import Literal

import numpy as np

from .common import FitNotes, State


class TwoStageState(FitNotes):
    kind: Literal["two_stage"]
    chance: State
    size: State


def members(state: TwoStageState) -> list[State]:
    return [state["chance"], state["size"]]


def score(state: TwoStageState, X: np.ndarray) -> np.ndarray:
    from . import score as score_member  # late, since that package imports this module

    return score_member(state["chance"], X) * score_member(state["size"], X)
