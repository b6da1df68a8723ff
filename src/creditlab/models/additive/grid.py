"""Each feature's bins. Trees see only these, so that tables over them are exact."""

from dataclasses import dataclass

import numpy as np

from ...errors import TrialFailed
from ...scoring.features import Feature
from ...scoring.scorers.scorecard import Bins, bins_of
from ..bins.edges import ValueGaps
from ..bins.special_codes import is_ordinary, special_codes
from ..family import Params

_TAILS = (0.002, 0.005)


@dataclass(frozen=True)
class BinGrid:
    bins: Bins
    positions: np.ndarray  # (rows,) each training row's bin
    has_order: bool
    direction: int  # 1 or -1 where the score may only rise or only fall over the ordinary bins; otherwise 0

    @property
    def size(self) -> int:
        return self.bins["ordinary"] + len(self.bins["special"]) + 1

    def unmet(self) -> np.ndarray:
        """Return, for each bin, whether it has no training rows and no ordered neighbours to take a value from."""
        empty = np.bincount(self.positions, minlength=self.size) == 0
        if self.has_order:
            empty[: self.bins["ordinary"]] = False
        return empty

    def coarsened(self, table: np.ndarray) -> tuple["BinGrid", np.ndarray]:
        """Drop the edges at which `table` (bins, ...) does not change.

        Return the new grid and each old bin's position.
        """
        if "edges" not in self.bins:
            return self, np.arange(self.size)
        ordinary = self.bins["ordinary"]
        changes = np.diff(table.reshape(self.size, -1)[:ordinary], axis=0).any(axis=1)
        starts_a_bin = np.concatenate([[False], changes, np.ones(self.size - ordinary, dtype=bool)])
        moved = np.cumsum(starts_a_bin)
        edges = self.bins["edges"][changes]
        bins: Bins = {"edges": edges, "ordinary": len(edges) + 1, "special": self.bins["special"]}
        return BinGrid(bins, moved[self.positions], self.has_order, self.direction), moved


def make_axis(feature: Feature, column: np.ndarray, params: Params) -> BinGrid:
    special = special_codes(feature, column, params["special_codes"])
    bins: Bins
    if feature.levels:
        ordinary = len(feature.levels) - len(special)
        bins = {"level_bins": np.arange(len(feature.levels)), "ordinary": ordinary, "special": special}
    else:
        edges = ValueGaps(column[is_ordinary(column, special)]).edges(params["max_bins"], _TAILS)
        bins = {"edges": edges, "ordinary": len(edges) + 1, "special": special}
    has_order = feature.ordered or not feature.levels
    direction = (params["monotone"] or {}).get(feature.name, 0)
    if direction and not has_order:
        raise TrialFailed(f"'{feature.name}' is categorical: list it in data.ordinal, or remove it from monotone")
    return BinGrid(bins, bins_of(bins, column), has_order, direction)
