"""One two-class model for each class."""

import numpy as np

from .common import State


def score(state: State, X: np.ndarray) -> np.ndarray:
    from . import score as score_member

    return np.column_stack([score_member(member, X) for member in state["members"]])
