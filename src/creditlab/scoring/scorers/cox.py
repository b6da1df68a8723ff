"""Proportional hazards: the risk is the linear predictor."""

import numpy as np

from . import linear
from .common import State, step_values


def score(state: State, X: np.ndarray) -> np.ndarray:
    risk = linear.score(state, X)
    hazard = step_values(state["knots"], state["cumulative_hazard"], state["times"], 0.0)
    return np.column_stack([risk, np.exp(-np.outer(np.exp(np.minimum(risk, 200)), hazard))])
