"""Discrete-time hazards: the log-odds of an exit in one period are a curve over age plus a linear predictor.

Default is decided first, and a competing exit among the loans that did not default, so the two never exceed 1.
"""

from collections.abc import Sequence
from typing import Literal, NotRequired

import numpy as np
from scipy.special import expit

from ..curves import LAST_PERIOD, curves_from_hazards
from . import linear
from .common import in_blocks, step_values


class HazardExit(linear.LinearPredictor):
    """The model of one way to leave."""

    curve: np.ndarray  # (ages,) the log-odds in the period that ends at each age, for a row whose risk is 0


class HazardState(HazardExit):
    kind: Literal["hazard"]
    first_age: int  # of the curves, which are flat beyond both of their ends
    age: int | None  # the feature that holds the present age; without one, every loan is new
    times: np.ndarray  # the numbers of periods from now, after which scores report the curves
    competing: NotRequired[HazardExit]


contributions = linear.contributions
base = linear.base


def exits(state: HazardState) -> list[HazardExit]:
    """Return the model of default, and then that of any competing exit."""
    return [state, state["competing"]] if "competing" in state else [state]


def last_age(state: HazardState) -> int:
    return state["first_age"] + len(state["curve"]) - 1


def period_chances(state: HazardState, risks: Sequence[np.ndarray], ages: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the chances of default and of the competing exit in the periods that end at `ages`.

    `risks` has the linear predictor of each of `exits`.
    """
    places = np.clip(ages - state["first_age"], 0, len(state["curve"]) - 1).astype(int)
    default, *other = (expit(risk + one["curve"][places]) for one, risk in zip(exits(state), risks, strict=True))
    return default, (1 - default) * (other[0] if other else 0)


def score(state: HazardState, X: np.ndarray) -> np.ndarray:
    times = np.asarray(state["times"])
    ahead = np.arange(max(times.max(), 0) // 1 + 1)  # 0 is the period that has just ended

    def scores(rows: np.ndarray) -> np.ndarray:
        risks = [linear.score(one, rows)[:, None] for one in exits(state)]
        now = 0 if state["age"] is None else np.floor(rows[:, [state["age"]]])
        default, competing = period_chances(state, risks, now + ahead)
        survival, incidence = curves_from_hazards(default[:, 1:], competing[:, 1:])
        is_last = times == LAST_PERIOD
        survival = np.where(is_last, (1 - default - competing)[:, :1], step_values(ahead[1:], survival, times, 1.0))
        incidence = np.where(is_last, default[:, :1], step_values(ahead[1:], incidence, times, 0.0))
        return np.hstack([risks[0], survival, incidence])

    return in_blocks(scores, X, len(ahead))
