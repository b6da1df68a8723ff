"""The same score for every row."""

from typing import Literal

import numpy as np

from .common import FitNotes, LeafFormat, leaf_scores, margin


class ConstantState(FitNotes, LeafFormat):
    kind: Literal["constant"]
    value: np.ndarray  # (values,): the class shares, mean or curve of all training rows


def score(state: ConstantState, X: np.ndarray) -> np.ndarray:
    value = state["value"][None]
    # Unlike a leaf's, these shares are never 0, and must come back exactly.
    one = margin(np.log(value)) if state["holds"] == "shares" else leaf_scores(state, value)
    return np.repeat(one, len(X), axis=0)
