"""Clipping bounds that keep a few extreme values from dominating a feature's scale."""

import numpy as np

from ..scoring.features import LARGEST
from .weighted import median

_FAR = 10  # times the typical distance from the median, on that side
_FLATTENED = 2  # far values are clipped if they make the standard deviation this many times as large


def flattening_bounds(known: np.ndarray, weight: np.ndarray | None = None) -> tuple[float, float] | None:
    """Return the lowest and highest ordinary value if those beyond them cause most of the variance, or None."""
    known = np.clip(known, -LARGEST, LARGEST)
    middle = median(known, weight)
    ordinary = np.ones(len(known), dtype=bool)
    for distance in (known - middle, middle - known):
        this_side = distance > 0
        if this_side.any():
            typical = median(distance[this_side], None if weight is None else weight[this_side])
            ordinary &= distance <= _FAR * typical
    if ordinary.all():
        return None
    low, high = float(known[ordinary].min()), float(known[ordinary].max())
    spread, spread_clipped = (np.cov(values, aweights=weight, ddof=0) for values in (known, np.clip(known, low, high)))
    return (low, high) if spread > _FLATTENED**2 * spread_clipped else None


def bounds(known: np.ndarray, weight: np.ndarray | None = None) -> tuple[float, float]:
    """Return the bounds that a column's values are clipped to, in training and in scoring.

    A column with no extreme values is left as it is, and new values may lie one whole range beyond its ends.
    """
    if found := flattening_bounds(known, weight):
        return found
    low, high = np.clip([known.min(), known.max()], -LARGEST, LARGEST).tolist()
    return low - (high - low), high + (high - low)
