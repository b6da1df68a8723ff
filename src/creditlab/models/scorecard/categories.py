"""The order of risk of a feature's categories, as far as the rows support one.

Categories that are sorted by their own default rates always seem to differ, and the more so the more there are.
"""

import numpy as np
from scipy.special import chdtri, xlogy

from .evidence import deviance

_PRIOR_ROWS = 5  # at the overall rate, added to each category so that a rare one is not sorted to an end by chance
_FALSE_ALARMS = 0.01  # the chance that any category of a feature of pure noise is set apart


def ranks_by_risk(counts: np.ndarray, required: bool = False) -> np.ndarray:
    """Return each category's rank, from (categories, 2) counts. Categories with one rank cannot be parted.

    A category that differs significantly from the rest is ranked by its own rate. The rest are too, if their own rates
    predict rows that are left out better than their common rate does. Otherwise they share one rank, unless that
    would leave nothing of a `required` feature.
    """
    if not counts.any():
        return np.zeros(len(counts), dtype=int)
    overall = counts[:, 1].sum() / counts.sum()
    rates = (counts[:, 1] + _PRIOR_ROWS * overall) / (counts.sum(axis=1) + _PRIOR_ROWS)
    rest = ~_set_apart(counts)
    may_pool = counts[rest].any() and not (required and rest.all())
    if may_pool and _left_out_gain(counts[rest]) <= 0:
        rates[rest] = counts[rest, 1].sum() / counts[rest].sum()
    return np.unique(rates, return_inverse=True)[1]


def _set_apart(counts: np.ndarray) -> np.ndarray:
    """Return which categories differ from those that remain, taking the clearest first, with Bonferroni's limit."""
    limit = chdtri(1, _FALSE_ALARMS / counts.any(axis=1).sum())
    apart = np.zeros(len(counts), dtype=bool)
    while True:
        remaining = np.where(apart[:, None], 0, counts)
        total = remaining.sum(axis=0)
        differences = deviance(total) - deviance(remaining) - deviance(np.maximum(total - remaining, 0))
        if differences.max() < limit:
            return apart
        apart[differences.round(9).argmax()] = True


def _left_out_gain(counts: np.ndarray) -> float:
    """Return the log-likelihood that the categories' own rates add, when each row is predicted from all the others."""
    totals = counts.sum(axis=0)
    if (totals <= 1).any():
        return 0.0
    common = (totals - 1) / (totals.sum() - 1)
    itself = np.minimum(counts, 1)
    own = (counts - itself + _PRIOR_ROWS * common) / (counts.sum(axis=1, keepdims=True) - itself + _PRIOR_ROWS)
    return float(xlogy(counts, own / common).sum())
