"""One feature's bins and their weights of evidence."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...scoring.features import Feature
from ...scoring.scorers.scorecard import BinnedFeature, Bins, Placement, bins_of
from ..bins.edges import ValueGaps
from ..bins.special_codes import is_ordinary, special_codes
from .categories import ranks_by_risk
from .evidence import as_rows, class_counts, placed_evidence
from .partition import BinLimits, Partitions, Trend
from .rule import BinRule, JoinBin, Place

_PREBINS = 20
_TAILS = (0.005, 0.02)  # shares that may be cut off each end, where knock-outs lie
_NARROW = 0.02  # a bin is a sliver if its width is under this share of both its edge and the feature's spread


@dataclass(frozen=True)
class Binner:
    """Bins the features of one set of rows."""

    y: np.ndarray
    weight: np.ndarray | None  # sampling weights
    max_bins: int
    min_share: float
    special_codes: Any = None  # the hyperparameter
    required: frozenset[str] = frozenset()  # the features that a person named

    @property
    def _min_rows(self) -> float:
        return self.min_share * len(self.y)

    def bin(self, feature: Feature, column: np.ndarray, rule: BinRule) -> BinnedFeature:
        special = rule.special
        if special is None:
            place = rule.unseen if feature.levels else "own"
            special = dict.fromkeys(special_codes(feature, column, self.special_codes), place)
        if feature.levels:
            bins = self._level_bins(feature, column, rule, list(special))
        else:
            bins = self._number_bins(column, rule, list(special))
        placements = [_placement(place, bins, feature) for place in (*special.values(), rule.missing)]
        positions = bins_of(bins, column)
        size = bins["ordinary"] + len(placements)
        rows = class_counts(positions, self.y, size)
        weights = class_counts(positions, self.y, size, self.weight)
        evidence = placed_evidence(weights, rows, placements, self._min_rows)
        return {**bins, **evidence, "counts": rows, "weights": weights, "placements": placements}

    def _number_bins(self, column: np.ndarray, rule: BinRule, special: list[float]) -> Bins:
        if rule.cuts is None:
            known = is_ordinary(column, special)
            fine = without_slivers(prebin_edges(column[known], self.y[known]), column[known], self.y[known])
            edges = self._best_edges(np.where(known, column, np.nan), fine, rule.trend)
        else:
            edges = np.array(rule.cuts, dtype=float)
        return {"edges": edges, "ordinary": len(edges) + 1, "special": special}

    def _level_bins(self, feature: Feature, column: np.ndarray, rule: BinRule, special: list[float]) -> Bins:
        if rule.groups is not None:
            group_of = {level: position for position, group in enumerate(rule.groups) for level in group}
            level_bins = np.array([group_of.get(level, 0) for level in feature.levels])
            bins: Bins = {"level_bins": level_bins, "ordinary": len(rule.groups), "special": special}
            if rule.rare:
                bins["rare"] = [position for position, level in enumerate(feature.levels) if level in rule.rare]
            return bins
        # Categories are binned like a number: their own order if they have one, and otherwise that of their rates.
        codes = np.where(is_ordinary(column, special), column, -1).astype(int)
        levels = len(feature.levels)
        ranks = np.arange(levels)
        if not feature.ordered:
            ranks = ranks_by_risk(self._effective_counts(codes, levels), feature.name in self.required)
        ranked = np.append(ranks, np.nan)[codes]
        fine = prebin_edges(ranked[codes >= 0], self.y[codes >= 0])
        edges = self._best_edges(ranked, fine, rule.trend if feature.ordered else "rising")
        level_bins = np.searchsorted(edges, ranks, side="right")
        return {"level_bins": level_bins, "ordinary": len(edges) + 1, "special": special}

    def _effective_counts(self, codes: np.ndarray, levels: int) -> np.ndarray:
        """Return each category's weighted class counts, with each class scaled to Kish's effective number of rows."""
        weight = np.ones(len(self.y)) if self.weight is None else self.weight
        weights = class_counts(np.where(codes < 0, levels, codes), self.y, levels + 1, weight)
        return (weights * weights.sum(axis=0) / np.maximum(np.bincount(self.y, weight**2, 2), 1e-300))[:-1]

    def _best_edges(self, column: np.ndarray, edges: np.ndarray, trend: Trend | None) -> np.ndarray:
        """Return those of `edges` that give the best bins. `column` is NaN wherever a row is in no ordinary bin."""
        known = ~np.isnan(column)
        if not len(edges):
            return edges
        prebins = np.where(known, np.searchsorted(edges, column, side="right"), len(edges) + 1)
        counts, rows = self._counts(prebins, len(edges) + 2)
        limits = BinLimits(self.max_bins, self._min_rows)
        partitions = Partitions(counts[:-1], rows[:-1], counts.sum(axis=0), limits)
        best = partitions.best(trend) if trend else partitions.simplest()
        return edges[np.array(best.cuts, dtype=int) - 1]

    def _counts(self, positions: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
        """Return each bin's weighted class counts and its unweighted ones."""
        rows = class_counts(positions, self.y, size)
        return as_rows(class_counts(positions, self.y, size, self.weight), rows), rows


def prebin_edges(values: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return round edges near the quantiles and the ends, and those beyond which every row is positive."""
    gaps = ValueGaps(values)
    edges = list(gaps.edges(_PREBINS, _TAILS))
    negatives = values[y == 0]
    if len(negatives):
        lowest, highest = np.searchsorted(gaps.distinct, [negatives.min(), negatives.max()])
        edges += gaps.at(lowest - 1) + gaps.at(highest)
    return gaps.one_to_a_gap(np.array(edges))


def without_slivers(edges: np.ndarray, values: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Drop one of any two edges that nearly coincide, as they do around a common amount such as 12,000.

    The lower one stays, unless the upper one is where a knock-out starts.
    """
    if len(edges) < 2:
        return edges
    spread = np.ptp(np.quantile(values, [0.1, 0.9]))
    highest_negative = values[y == 0].max(initial=-np.inf)
    kept = [edges[0]]
    for edge in edges[1:]:
        if edge - kept[-1] >= _NARROW * min(spread, abs(kept[-1])):
            kept.append(edge)
        elif kept[-1] <= highest_negative < edge:
            kept[-1] = edge
    return np.array(kept)


def _placement(place: Place, bins: Bins, feature: Feature) -> Placement:
    if not isinstance(place, JoinBin):
        return place
    if isinstance(place.value, str):
        return int(bins["level_bins"][feature.levels.index(place.value)])
    return int(np.searchsorted(bins["edges"], place.value, side="right"))
