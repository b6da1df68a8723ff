"""One feature's bins and their weights of evidence."""

from collections.abc import Sequence

import numpy as np

from ...scoring.features import Feature
from ...scoring.scorers.scorecard import BinnedFeature, Bins, Evidence, bins_of

_SMOOTHING = 0.5  # added to both counts of a bin that holds one class only


def bin_feature(
    feature: Feature, column: np.ndarray, y: np.ndarray, *, special: Sequence[float], max_bins: int, min_share: float
) -> BinnedFeature:
    special = [] if feature.levels else [code for code in special if (column == code).any()]
    ordinary = ~np.isnan(column) & ~np.isin(column, special)
    values, outcomes = column[ordinary], y[ordinary]
    if feature.levels:
        # Levels in order of their rate are binned like a number.
        codes = values.astype(int)
        size = len(feature.levels)
        rates = np.bincount(codes, outcomes, size) / np.maximum(np.bincount(codes, minlength=size), 1)
        edges = _edges(rates[codes], outcomes, "ascending", max_bins, min_share)
        level_bins = np.searchsorted(edges, rates, side="right")
        bins: Bins = {"level_bins": level_bins, "ordinary": len(edges) + 1, "special": special}
    else:
        edges = _edges(values, outcomes, "auto_asc_desc", max_bins, min_share)
        bins = {"edges": edges, "ordinary": len(edges) + 1, "special": special}
    count = bins["ordinary"] + len(special) + 1
    counts = np.bincount(bins_of(bins, column) * 2 + y, minlength=2 * count).reshape(count, 2)
    return {**bins, "counts": counts, **weights_of_evidence(counts)}


def weights_of_evidence(counts: np.ndarray) -> Evidence:
    """From bins x (negative, positive) counts. An empty bin is neutral."""
    one_class = (counts == 0).any(axis=1, keepdims=True)
    shares = np.where(one_class, counts + _SMOOTHING, counts) / counts.sum(axis=0)
    woe = np.where(counts.any(axis=1), np.log(shares[:, 0] / shares[:, 1]), 0.0)
    return {"woe": woe, "information_value": float((shares[:, 0] - shares[:, 1]) @ woe)}


def _edges(values: np.ndarray, y: np.ndarray, trend: str, max_bins: int, min_share: float) -> np.ndarray:
    from optbinning import OptimalBinning

    distinct = np.unique(values)
    if len(distinct) < 2:
        return np.array([])
    if len(distinct) == 2:
        # optbinning would merge a value that holds one class only, however much it tells.
        enough = min((values == value).mean() for value in distinct) >= min_share
        return np.array([distinct.mean()] if enough else [])
    if len(np.unique(y)) < 2:
        return np.array([])
    binning = OptimalBinning(monotonic_trend=trend, max_n_bins=max_bins, min_prebin_size=min_share)
    return np.array([_short_edge(edge, distinct) for edge in binning.fit(values, y).splits])


def _short_edge(edge: float, distinct: np.ndarray) -> float:
    """The number with the fewest digits that parts the training values as `edge` does, so that the table is exact."""
    place = np.searchsorted(distinct, edge)
    candidates = (float(f"{edge:.{digits}g}") for digits in range(1, 18))
    return next(short for short in candidates if np.searchsorted(distinct, short) == place)
