"""What a group of rows says about the target. The baseline is one such group; a tree has one in each node."""

import numpy as np

from ...metrics.survival import aalen_johansen, kaplan_meier
from ...prepare.sample import COMPETING, DEFAULTED, Outcome, Sample
from ...scoring.curves import MOST_PERIODS, curves_from_hazards
from ...scoring.scorers.common import LeafFormat

_MOST_KNOTS = 256
_FLOOR = 0.02  # of the rarest class's share


class GroupValues(LeafFormat):
    values: np.ndarray  # (groups, values)


def time_knots(times: np.ndarray, most: int = _MOST_KNOTS) -> np.ndarray:
    """Return the distinct times, or `most` quantiles of them where there are more."""
    distinct = np.unique(times)
    if len(distinct) <= most:
        return distinct
    return np.unique(np.quantile(times, np.linspace(0, 1, most), method="lower"))


def share_floor(train: Sample) -> float:
    """Return the amount added to each class share of a leaf or a vote. It is small even beside the rarest class."""
    if not train.outcome.classes:
        return 0.0
    totals = np.bincount(train.y, train.weight)
    return _FLOOR * float(totals[totals > 0].min() / totals.sum())


def describe_groups(train: Sample, groups: list[np.ndarray]) -> GroupValues:
    """Return class shares, a mean or the observed curves for each group of rows, as `leaf_scores` reads them."""
    y, weight = train.y, train.weight
    classes = train.outcome.classes
    if classes:
        counts = np.array([np.bincount(y[rows], weight[rows], classes) for rows in groups])
        return {"holds": "shares", "values": counts / counts.sum(axis=1, keepdims=True), "floor": share_floor(train)}
    if y.ndim == 1:
        return {"holds": "mean", "values": np.array([[np.average(y[rows], weights=weight[rows])] for rows in groups])}
    knots = np.arange(1.0, MOST_PERIODS + 1) if train.outcome.period_rows else time_knots(y[:, 0])
    curves = np.array([_curves(train.outcome, y[rows], weight[rows], knots) for rows in groups])
    return {"holds": "curve", "values": curves, "knots": knots, "times": np.array(train.outcome.times)}


def _curves(outcome: Outcome, y: np.ndarray, weight: np.ndarray, knots: np.ndarray) -> np.ndarray:
    """Return the Kaplan-Meier curve and any Aalen-Johansen curve. Single periods give a constant hazard instead."""
    if outcome.period_rows:
        rates = (np.full(len(knots), np.average(y[:, 1] == code, weights=weight)) for code in (DEFAULTED, COMPETING))
        return np.concatenate(curves_from_hazards(*rates))
    estimators = [kaplan_meier, aalen_johansen] if outcome.competing else [kaplan_meier]
    return np.concatenate([estimator(y[:, 0], y[:, 1], knots, weight) for estimator in estimators])
