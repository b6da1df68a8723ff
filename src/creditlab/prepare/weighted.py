"""Weighted statistics, in which a row of weight 3 counts as three rows. None means equal weights."""

import numpy as np


def quantiles(values: np.ndarray, shares: np.ndarray | float, weight: np.ndarray | None = None) -> np.ndarray:
    """Return, for each share, the smallest value with at least that share of the weight at or below it."""
    return np.quantile(values, shares, weights=weight, method="inverted_cdf")


def median(values: np.ndarray, weight: np.ndarray | None = None) -> float:
    if weight is None:
        # np.median's own checks cost five times this on a short column, and a wide table has thousands.
        rising = np.sort(values)
        return float((rising[(len(rising) - 1) // 2] + rising[len(rising) // 2]) / 2)
    # The two differ only where exactly half of the weight lies on each side.
    return float(quantiles(values, np.array([0.5 - 1e-12, 0.5 + 1e-12]), weight).mean())


def standard_deviation(values: np.ndarray, weight: np.ndarray | None = None) -> float:
    """Return the standard deviation with n - 1 in the denominator, as in R."""
    if weight is None:
        return float(values.std(ddof=1))
    squares = weight @ (values - np.average(values, weights=weight)) ** 2
    total = weight.sum()
    return float(np.sqrt(squares / (total - 1 if total >= 2 else total)))
