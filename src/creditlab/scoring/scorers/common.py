"""What the scorers share."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Literal, NotRequired, TypedDict

import numpy as np

from ..curves import split_curves

if TYPE_CHECKING:
    from typing_extensions import ReadOnly

_BLOCK_CELLS = 250_000  # small enough to stay in the processor's cache


class FitNotes(TypedDict, total=False):
    """What any state may hold. Each state's type extends this with its own `kind`, and so is a `State`."""

    warnings: list[str]  # sentences for the user
    converged: bool  # true if absent
    requirements: list[str]  # packages that scoring needs beyond NumPy, SciPy and pandas
    link: Literal["logit", "clip"]  # for a fraction: what brings the scorer's result between 0 and 1


class State(FitNotes):
    """A fitted model of any kind, as JSON values and arrays. Its keys are the permanent model format."""

    kind: "ReadOnly[str]"  # the name of the module that scores it


class HasFloor(TypedDict):
    """A state that scores by class shares."""

    floor: NotRequired[float]  # added to each share, so that a pure leaf's score is finite; it changes no order


class LeafFormat(HasFloor):
    """How to read the values that describe a group of training rows, such as a leaf."""

    holds: Literal["shares", "mean", "curve"]  # one value for each class; a single value; those of `split_curves`
    knots: NotRequired[np.ndarray]  # of a curve: the rising times at which it is known
    times: NotRequired[np.ndarray]  # of a curve: the times at which scores report it


def in_blocks(compute: Callable[[np.ndarray], np.ndarray], X: np.ndarray, width: int) -> np.ndarray:
    """Apply `compute`, which needs `width` cells for each row, to a bounded number of rows at a time."""
    step = max(32, _BLOCK_CELLS // max(width, 1))
    return np.concatenate([compute(X[start : start + step]) for start in range(0, max(len(X), 1), step)])


def margin(log_scores: np.ndarray) -> np.ndarray:
    """Return log-scores of the classes (last axis) as raw scores: one difference for two classes, centred for more."""
    if log_scores.shape[-1] == 2:
        return log_scores[..., 1] - log_scores[..., 0]
    return log_scores - log_scores.mean(axis=-1, keepdims=True)


def share_margin(state: HasFloor, shares: np.ndarray) -> np.ndarray:
    return margin(np.log(shares + state["floor"]))


def step_values(knots: np.ndarray, values: np.ndarray, times: np.ndarray, start: float) -> np.ndarray:
    """Return a right-continuous step function (along the last axis of `values`) at `times`."""
    padded = np.concatenate([np.full((*values.shape[:-1], 1), start), values], axis=-1)
    return padded[..., np.searchsorted(knots, times, side="right")]


def curves_at(knots: np.ndarray, values: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Return the curves of `split_curves` at other times, in the same layout."""
    survival, default = split_curves(values, len(knots))
    if values.shape[-1] == len(knots):
        return step_values(knots, survival, times, 1.0)
    return np.hstack([step_values(knots, survival, times, 1.0), step_values(knots, default, times, 0.0)])


def leaf_scores(state: LeafFormat, values: np.ndarray) -> np.ndarray:
    """Return raw scores from what a group of training rows says: class shares, a mean, or a survival curve."""
    if state["holds"] == "shares":
        return share_margin(state, values)
    if state["holds"] == "mean":
        return values[:, 0]
    knots = state["knots"]
    # Risk is the time expected to be lost to the event by the end of follow-up.
    risk = (split_curves(values, len(knots))[1][:, :-1] * np.diff(knots)).sum(axis=1)
    return np.column_stack([risk, curves_at(knots, values, np.abs(state["times"]))])  # `LAST_PERIOD` is like any other
