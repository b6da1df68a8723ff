"""Proportional hazards: the risk is the linear predictor. A competing exit has a model of its own."""

from typing import Literal, NotRequired

import numpy as np

from ..curves import curves_from_hazards
from . import linear
from .common import curves_at, in_blocks, step_values


class CoxExit(linear.LinearPredictor):
    """The hazard of one way to leave."""

    cumulative_hazard: np.ndarray  # (knots,) for a row whose risk is 0


class CoxState(CoxExit):
    kind: Literal["cox"]
    knots: np.ndarray  # (knots,) rising times
    times: np.ndarray  # at which scores report the curves
    competing: NotRequired[CoxExit]


contributions = linear.contributions
base = linear.base


def score(state: CoxState, X: np.ndarray) -> np.ndarray:
    risk = linear.score(state, X)
    if "competing" in state:
        return np.column_stack([risk, in_blocks(lambda rows: _curves(state, rows), X, len(state["knots"]))])
    hazard = step_values(state["knots"], state["cumulative_hazard"], state["times"], 0.0)
    return np.column_stack([risk, np.exp(-np.outer(np.exp(np.minimum(risk, 200)), hazard))])


def _curves(state: CoxState, X: np.ndarray) -> np.ndarray:
    """Combine the two hazards as Aalen and Johansen do. Steps that add up to more than 1 are scaled down to it."""
    default, competing = (
        np.outer(np.exp(np.minimum(linear.score(one, X), 200)), np.diff(one["cumulative_hazard"], prepend=0))
        for one in (state, state["competing"])
    )
    scale = np.maximum(default + competing, 1)
    return curves_at(state["knots"], np.hstack(curves_from_hazards(default / scale, competing / scale)), state["times"])
