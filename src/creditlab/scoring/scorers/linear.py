"""A weighted sum of numbers and indicators."""

import numpy as np

from ..features import indicator_owners, with_indicators
from .common import State


def score(state: State, X: np.ndarray) -> np.ndarray:
    return with_indicators(X, state["sizes"], state["drop_first"]) @ state["coefficients"] + state["intercept"]


def contributions(state: State, X: np.ndarray) -> np.ndarray:
    terms = (with_indicators(X, state["sizes"], state["drop_first"]) - state["means"]) * state["coefficients"]
    owners = indicator_owners(state["sizes"], state["drop_first"])
    return terms @ (owners[:, None] == np.arange(X.shape[1]))
