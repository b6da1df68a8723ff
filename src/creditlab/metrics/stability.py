"""How a column's or a score's distribution has moved."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import chdtri

from ..prepare.row_metadata import or_ones
from ..prepare.weighted import quantiles

_DECILES = np.arange(1, 10) / 10
_TAILS = np.array([0.025, 0.975])  # inside the top band, a move would otherwise go unseen
_LEAST_FOR_TAILS = 400  # rows
_HEAVY_SHARE = 0.05  # a number this common has a bin to itself
_FEW_VALUES = 12  # up to so many numbers all have one
_LEAST_LEVEL_SHARE = 0.02  # rarer levels share bins
_SHARED_BIN = 0.05


@dataclass(frozen=True)
class Distribution:
    """Counts in bins frozen at training. The last bin is the missing.

    With weights, counts are the weighted shares times the effective number of rows.
    """

    edges: list[float]  # a number's bin ends with its edge
    level_bins: list[int] | None  # for a nominal column, ending with the bin of unseen levels
    counts: list[float]
    expected_unseen: float = 0.0
    span: list[float] | None = None  # a number's lowest and highest value

    @classmethod
    def learn(cls, values: np.ndarray, levels: int | None = None, weight: np.ndarray | None = None) -> "Distribution":
        present = ~np.isnan(values)
        known, known_weight = values[present], or_ones(weight, len(values))[present]
        if levels is not None:
            codes = known.astype(int)
            # Levels met only once estimate how often new ones turn up (Good and Turing).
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
    """Deciles and tails; a bin for each heavy value alone; and one on each side beyond the range."""
    distinct, position = np.unique(known, return_inverse=True)
    heavy = np.bincount(position, weight) >= _HEAVY_SHARE * weight.sum()
    alone = distinct if len(distinct) <= _FEW_VALUES else distinct[heavy]
    shares = np.append(_DECILES, _TAILS) if len(known) >= _LEAST_FOR_TAILS else _DECILES
    just_below = np.nextafter([*alone, distinct[0]], -np.inf)
    return np.unique([*quantiles(known, shares, weight), *alone, *just_below, distinct[-1]]).tolist()


def _level_bins(totals: np.ndarray) -> list[int]:
    """Common levels have a bin each. The others fill shared bins from the rarest up, and the unseen join the rarest."""
    shares = totals / max(totals.sum(), 1e-300)
    rare = np.flatnonzero(shares < _LEAST_LEVEL_SHARE)
    rare = rare[np.argsort(shares[rare], kind="stable")]
    bins = np.zeros(len(shares), dtype=int)
    bins[rare] = (np.cumsum(shares[rare]) - shares[rare]) // _SHARED_BIN
    common = shares >= _LEAST_LEVEL_SHARE
    bins[common] = bins.max() + 1 + np.arange(common.sum())
    return bins.tolist()


def stability_index(before: np.ndarray, now: np.ndarray, alpha: float) -> tuple[float, float]:
    """The population stability index, and how large sampling alone makes it with probability 1 - alpha.

    Two samples of one population give (1/n + 1/m) times a chi-square. A bin that one side lacks counts half a row
    there, or the other side's share if that is less.
    """
    used = (before + now) > 0
    n, m = before.sum(), now.sum()
    p, q = before[used] / n, now[used] / m
    p, q = np.where(p > 0, p, np.minimum(0.5 / n, q)), np.where(q > 0, q, np.minimum(0.5 / m, p))
    by_chance = (1 / n + 1 / m) * chdtri(used.sum() - 1, alpha) if used.sum() > 1 else 0.0
    return float((q - p) @ np.log(q / p)), float(by_chance)
