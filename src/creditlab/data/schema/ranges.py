"""Learning how far a new value may lie from the training values before it is flagged."""

import numpy as np

from ...scoring.flags import TrainingRange

_TAIL = 50  # the number of values from which a tail's heaviness is estimated
_CHANCE = 2e-4  # that a new record value also passes the limit
_LEAST_REACH = 3.0
_MOST_REACH = 1_000.0
_LEAST_SHRINKING = 30.0


def describe(values: np.ndarray, nominal: bool) -> TrainingRange:
    """Return the range of `values`, which is one column of the training rows with NaN where missing."""
    known = np.sort(values[~np.isnan(values)])
    blanks = 1 - len(known) / len(values)
    if nominal or not len(known):
        return TrainingRange(blanks)
    sizes = np.abs(known[known != 0])
    with np.errstate(over="ignore"):
        return TrainingRange(
            blanks,
            smallest=float(known[0]),
            largest=float(known[-1]),
            low=-_upper_limit(-known[::-1]),
            high=_upper_limit(known),
            least_positive=_least_positive(known),
            sizes=np.quantile(sizes, [0.25, 0.5, 0.75]).tolist() if len(sizes) else [],
            whole=bool((known == np.rint(known)).all()),
        )


def _upper_limit(rising: np.ndarray) -> float:
    """Return the upper limit of sorted values: the largest one's distance from the median, times `_reach`.

    Measured from 0, a positive column's tail often looks lighter; the nearer of the two limits counts.
    """
    median = np.median(rising)
    above = rising[rising > median] - median
    if not len(above):
        below = median - rising[rising < median]
        return float(median + _LEAST_REACH * (np.median(below) if len(below) else max(abs(median), 1)))
    limit = median + above[-1] * np.clip(_reach(above), _LEAST_REACH, _MOST_REACH)
    if median > 0:
        from_zero = rising[-1] * _reach(rising[rising > median])
        limit = np.clip(from_zero, median + above[-1] * _LEAST_REACH, limit)
    return float(limit)


def _least_positive(rising: np.ndarray) -> float:
    """Return a lower limit on a log scale for a column that stays away from 0, such as an income, or else 0."""
    smallest, median, largest = rising[0], np.median(rising), rising[-1]
    skewed = largest - median > 2 * (median - smallest)
    if smallest <= 0 or not (skewed or smallest > median / 3):
        return 0.0
    return float(smallest / max(_reach(1 / rising[::-1]), _LEAST_SHRINKING))


def _reach(rising: np.ndarray) -> float:
    """Return the factor by which a new maximum may exceed the largest of these sorted positive values.

    In a Pareto tail, the logs of the k largest values exceed that of the next by exponential amounts, whose mean is
    Hill's (1975) estimator. A further such amount passes c times that mean with chance (1 + c / k) ** -k.
    """
    count = min(_TAIL, len(rising) // 4)
    if not count:
        return np.inf
    logs = np.log(rising[-count - 1 :])
    mean_excess = (logs[1:] - logs[0]).mean()
    return float(np.exp(mean_excess * count * (_CHANCE ** (-1 / count) - 1)))
