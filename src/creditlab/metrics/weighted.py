"""Means and ratios under many weightings of the rows at once.

Throughout this package `weightings` is a matrix with one line for each result and one column for each row. A line holds
ones for a test set, a mask for a fold, or counts for a bootstrap draw.
"""

import numpy as np

MetricValues = dict[str, np.ndarray]  # by the metric's name, one value for each line of weights


def ratio(top: np.ndarray, bottom: np.ndarray, otherwise: float = 0.0) -> np.ndarray:
    return np.divide(top, bottom, out=np.full(np.shape(top), otherwise), where=np.asarray(bottom) > 0)


def mean(values: np.ndarray, weightings: np.ndarray) -> np.ndarray:
    return ratio(weightings @ values, weightings.sum(axis=1), np.nan)
