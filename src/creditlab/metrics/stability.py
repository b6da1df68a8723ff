"""Binned distributions, and the population stability index (PSI) between two of them."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import chdtri

from ..prepare.row_metadata import or_ones
from ..prepare.weighted import quantiles

_DECILES = np.arange(1, 10) / 10
_TAILS = np.array([0.025, 0.975])  # without these edges, a change inside the first or last decile is missed
_LEAST_FOR_TAILS = 400  # rows
_HEAVY_SHARE = 0.05  # a value this common gets its own bin
_FEW_VALUES = 12  # with this many distinct values or fewer, each gets its own bin
_LEAST_LEVEL_SHARE = 0.02  # rarer categories share bins
_SHARED_BIN = 0.05


@dataclass(frozen=True)
class Distribution:
    """Counts in bins that are fixed at training. The last bin holds the missing values.

    With weights, the counts are the weighted shares times the effective number of rows.
    """

    edges: list[float]  # each bin of a number includes its upper edge
    level_bins: list[int] | None  # each category's bin, and last the bin of new categories
    counts: list[float]
    expected_unseen: float = 0.0
    span: list[float] | None = None  # a number's lowest and highest value

    @classmethod
    def learn(cls, values: np.ndarray, levels: int | None = None, weight: np.ndarray | None = None) -> "Distribution":
        """Choose the bins and count the values. `levels` is the number of categories, or None for a number."""
        present = ~np.isnan(values)
        known, known_weight = values[present], or_ones(weight, len(values))[present]
        if levels is not None:
            codes = known.astype(int)
            # The categories that occur only once estimate how often new ones will appear (Good and Turing).
            once = np.bincount(codes, minlength=1)[codes] == 1
            expected_unseen = known_weight[once].sum() / or_ones(weight, len(values)).sum()
            empty = cls([], _level_bins(np.bincount(codes, known_weight, levels + 1)), [], float(expected_unseen))
        elif len(known):
            empty = cls(_edges(known, known_weight), None, [], span=[float(known.min()), float(known.max())])
        else:
            empty = cls([], None, [])
        return replace(empty, counts=empty.count(values, weight).tolist())

    def count(self, values: np.ndarray, weight: np.ndarray | None = None) -> np.ndarray:
        weight = or_ones(weight, len(values))
        present = ~np.isnan(values)
        if self.level_bins is None:
            size = len(self.edges) + 1
            bins = np.searchsorted(self.edges, values[present])
        else:
            size = max(self.level_bins) + 1
            bins = np.array(self.level_bins)[values[present].astype(int)]
        totals = np.append(np.bincount(bins, weight[present], size), weight[~present].sum())
        return totals * weight.sum() / (weight @ weight)


def _edges(known: np.ndarray, weight: np.ndarray) -> list[float]:
    """Return edges at the deciles and tails, around each very common value, and at both ends of the range."""
    distinct, position = np.unique(known, return_inverse=True)
    heavy = np.bincount(position, weight) >= _HEAVY_SHARE * weight.sum()
    alone = distinct if len(distinct) <= _FEW_VALUES else distinct[heavy]
    shares = np.append(_DECILES, _TAILS) if len(known) >= _LEAST_FOR_TAILS else _DECILES
    just_below = np.nextafter([*alone, distinct[0]], -np.inf)
    return np.unique([*quantiles(known, shares, weight), *alone, *just_below, distinct[-1]]).tolist()


def _level_bins(totals: np.ndarray) -> list[int]:
    """Return each category's bin. Rare categories share bins, rarest first, and new categories join the rarest."""
    shares = totals / max(totals.sum(), 1e-300)
    rare = np.flatnonzero(shares < _LEAST_LEVEL_SHARE)
    rare = rare[np.argsort(shares[rare], kind="stable")]
    bins = np.zeros(len(shares), dtype=int)
    bins[rare] = (np.cumsum(shares[rare]) - shares[rare]) // _SHARED_BIN
    common = shares >= _LEAST_LEVEL_SHARE
    bins[common] = bins.max() + 1 + np.arange(common.sum())
    return bins.tolist()


def stability_index(before: np.ndarray, now: np.ndarray, alpha: float) -> tuple[float, float]:
    """Return the PSI, and its 1 - alpha quantile for two samples of the same population.

    For such samples the PSI is (1/n + 1/m) times a chi-square. A bin that is empty in one sample counts as half a row
    there, or as the other sample's share if that is less.
    """
    used = (before + now) > 0
    n, m = before.sum(), now.sum()
    p, q = before[used] / n, now[used] / m
    p, q = np.where(p > 0, p, np.minimum(0.5 / n, q)), np.where(q > 0, q, np.minimum(0.5 / m, p))
    by_chance = (1 / n + 1 / m) * chdtri(used.sum() - 1, alpha) if used.sum() > 1 else 0.0
    return float((q - p) @ np.log(q / p)), float(by_chance)
