"""Information value: how well one feature separates two classes."""

import numpy as np

_BINS = 10
_LEAST_CATEGORY_SHARE = 0.01
_HALF_A_ROW = 0.5  # added to each count, so that a bin with one class stays finite


def information_value(values: np.ndarray, nominal: bool, y: np.ndarray, weights: np.ndarray | None = None) -> float:
    """Return the sum over bins of (share of negatives - share of positives) x the log of their ratio.

    `values` holds numbers or category codes, and `y` holds 0 or 1. The bins are deciles or categories. Rare categories
    share one bin, and missing values have their own.
    """
    known = ~np.isnan(values)
    bins = np.full(len(values), -1)
    if nominal:
        codes = values[known].astype(int)
        bins[known] = np.where(np.bincount(codes)[codes] < _LEAST_CATEGORY_SHARE * len(values), -2, codes)
    elif known.any():
        # A value that is a decile is a bin's top, and one that is several deciles is a bin of its own.
        deciles = np.quantile(values[known], np.arange(1, _BINS) / _BINS, method="lower")
        edges, repeats = np.unique(deciles, return_counts=True)
        bins[known] = 2 * np.searchsorted(edges, values[known]) + np.isin(values[known], edges[repeats > 1])
    _, bins = np.unique(bins, return_inverse=True)

    def shares(of_class: np.ndarray) -> np.ndarray:
        own = None if weights is None else weights[of_class] / weights[of_class].mean()
        counts = np.bincount(bins[of_class], own, minlength=bins.max() + 1) + _HALF_A_ROW
        return counts / counts.sum()

    negatives, positives = shares(y == 0), shares(y == 1)
    return float((negatives - positives) @ np.log(negatives / positives))
