"""How a column's or a score's distribution has moved."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtri

_BINS = 10
_LEAST_LEVEL_SHARE = 0.02  # rarer levels share a bin


@dataclass(frozen=True)
class Distribution:
    """Counts in bins frozen at training. The last bin is the missing."""

    edges: list[float]
    level_bins: list[int] | None  # for a nominal column, ending with the bin of unseen levels
    counts: list[int]
    expected_unseen: float = 0.0

    @classmethod
    def learn(cls, values: np.ndarray, levels: int | None = None) -> "Distribution":
        known = values[~np.isnan(values)]
        if levels is None:
            cuts = np.quantile(known, np.arange(1, _BINS) / _BINS, method="lower") if len(known) else []
            empty = cls(np.unique(cuts).tolist(), None, [])
        else:
            sizes = np.bincount(known.astype(int), minlength=levels + 1)
            common = sizes >= max(_LEAST_LEVEL_SHARE * len(known), 1)
            # Levels met only once estimate how often new ones turn up (Good and Turing).
            empty = cls([], (np.cumsum(common) * common).tolist(), [], float((sizes == 1).sum() / len(values)))
        return cls(empty.edges, empty.level_bins, empty.count(values).tolist(), empty.expected_unseen)

    def count(self, values: np.ndarray) -> np.ndarray:
        known = values[~np.isnan(values)]
        if self.level_bins is None:
            counts = np.bincount(np.searchsorted(self.edges, known), minlength=len(self.edges) + 1)
        else:
            counts = np.bincount(np.array(self.level_bins)[known.astype(int)], minlength=max(self.level_bins) + 1)
        return np.append(counts, len(values) - len(known))


def stability_index(before: np.ndarray, now: np.ndarray, alpha: float) -> tuple[float, float]:
    """The population stability index, and how large sampling alone makes it with probability 1 - alpha.

    Two samples of one population give (1/n + 1/m) times a chi-square. A bin that one side lacks counts half a row
    there, or the other side's share if that is less.
    """
    used = (before + now) > 0
    n, m, p, q = before.sum(), now.sum(), before[used] / before.sum(), now[used] / now.sum()
    p, q = np.where(p > 0, p, np.minimum(0.5 / n, q)), np.where(q > 0, q, np.minimum(0.5 / m, p))
    by_chance = (1 / n + 1 / m) * chdtri(used.sum() - 1, alpha) if used.sum() > 1 else 0.0
    return float((q - p) @ np.log(q / p)), float(by_chance)
