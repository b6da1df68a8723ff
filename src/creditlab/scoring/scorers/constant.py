"""The same score for every row."""

import numpy as np

from .common import State, leaf_scores, margin


def score(state: State, X: np.ndarray) -> np.ndarray:
    value = state["value"][None]
    # Unlike a leaf's, these shares are never 0, and must come back exactly.
    one = margin(np.log(value)) if state["holds"] == "shares" else leaf_scores(state, value)
    return np.repeat(one, len(X), axis=0)
