"""The bins of highest information value that runs of pre-bins can form, by dynamic programming.

A bin is a pair `(i, j)` and holds pre-bins `i` to `j - 1`. Every rule concerns one bin or two neighbours, so the best
way to end in `(i, j)` follows from the best ways to end in each `(h, i)`.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np

from .evidence import bin_evidence, deviance

Trend = Literal["rising", "falling", "peak", "valley", "any"]
# The directions that the positive rate takes, in turn. 0 is either.
TRENDS: dict[Trend, tuple[int, ...]] = {
    "rising": (1,),
    "falling": (-1,),
    "peak": (1, -1),
    "valley": (-1, 1),
    "any": (0,),
}
# A thin bin must lie near an end, and differ from its neighbours greatly and significantly.
_THIN_ODDS_RATIO = 4
_THIN_DEVIANCE = 15  # chi-square with one degree of freedom, at about 1 in 10,000
_THIN_ROWS = 10
# So must a peak or a valley from the best bins without one. Its place is chosen too, hence the high bar.
_TURN_DEVIANCE = 12
_TURN_INFORMATION = 1.05


@dataclass(frozen=True)
class BinLimits:
    max_bins: int
    min_rows: float  # a bin with fewer is thin


@dataclass(frozen=True)
class Partition:
    cuts: list[int]  # the first pre-bin of each bin but the first
    information_value: float
    deviance: float  # of the rows, given each bin's rate


def trend_of(woe: np.ndarray) -> Trend:
    """Return the simplest trend that bins with these weights of evidence follow."""
    return next(trend for trend in TRENDS if follows(woe, trend))


def follows(woe: np.ndarray, trend: Trend) -> bool:
    moves = -np.sign(np.diff(woe))
    for direction in TRENDS[trend]:
        against = np.flatnonzero(moves * direction < 0)
        if not len(against):
            return True
        moves = moves[against[0] :]
    return False


class Partitions:
    def __init__(self, counts: np.ndarray, rows: np.ndarray, totals: np.ndarray, limits: BinLimits) -> None:
        """Prepare the statistics of every run of pre-bins.

        `counts` (weighted) and `rows` are (pre-bins, 2). `totals` is (2,), and also counts rows of no pre-bin.
        """
        self._size = len(rows)
        self._max_bins = min(limits.max_bins, self._size)
        held = _in_runs(rows)
        held_rows = held.sum(axis=-1)
        woe, self._information = bin_evidence(_in_runs(counts), totals)
        self._deviance = deviance(held)

        # From here, arrays are indexed [h, i, j], for the bin (h, i) and its neighbour (i, j).
        self._rise = woe[:, :, None] - woe[None]
        difference = self._deviance[:, None, :] - self._deviance[:, :, None] - self._deviance[None]
        fewest = np.minimum(held_rows[:, :, None], held_rows[None])
        stands_out = (
            (fewest >= _THIN_ROWS) & (difference >= _THIN_DEVIANCE) & (np.abs(self._rise) >= np.log(_THIN_ODDS_RATIO))
        )
        large_enough = (fewest > 0) & (fewest >= limits.min_rows)
        beside = np.minimum(held_rows[0][:, None], held_rows[:, -1])  # the rows on a bin's shorter side
        is_sliver = (held_rows < limits.min_rows) & (beside >= limits.min_rows)
        self._may_adjoin = (large_enough | stands_out) & ~is_sliver

    def simplest(self) -> Partition:
        """Return the best monotone partition, unless the rows clearly show a peak or a valley."""
        straight = max(self.best("rising"), self.best("falling"), key=lambda one: one.information_value)
        turning = max(self.best("peak"), self.best("valley"), key=lambda one: one.information_value)
        clear = straight.deviance - turning.deviance >= _TURN_DEVIANCE
        matters = turning.information_value >= _TURN_INFORMATION * straight.information_value
        return turning if clear and matters else straight

    def best(self, trend: Trend) -> Partition:
        """Return the best partition that follows `trend`. A tie goes to the one with the fewest bins."""
        steps = np.array([self._steps(direction) for direction in TRENDS[trend]])
        # reached[k][phase, i, j]: the most information in k + 1 bins that end with (i, j), in this phase or before.
        reached = [np.full(steps.shape[:-1], -np.inf)]
        reached[0][:, 0] = self._information[0]
        while len(reached) < self._max_bins and np.isfinite(reached[-1]).any():
            extended = (reached[-1][..., None] + steps).max(axis=1) + self._information
            reached.append(np.maximum.accumulate(extended, axis=0))

        complete = np.array([table[-1, :, self._size] for table in reached])
        last, start = np.unravel_index(complete.round(12).argmax(), complete.shape)
        bounds = [int(start), self._size]
        phases = len(steps)
        for table in reversed(reached[:last]):
            options = table[:phases, :, bounds[0]] + steps[:phases, :, bounds[0], bounds[1]]
            phase, earlier = np.unravel_index(options.argmax(), options.shape)
            phases = int(phase) + 1
            bounds.insert(0, int(earlier))
        total = sum(self._deviance[run] for run in pairwise(bounds))
        return Partition(bounds[1:-1], float(complete[last, start]), float(total))

    def _steps(self, direction: int) -> np.ndarray:
        """Return 0 where a bin may follow its neighbour in this direction, and minus infinity elsewhere."""
        return np.where(self._may_adjoin & (direction * self._rise >= 0), 0.0, -np.inf)


def _in_runs(counts: np.ndarray) -> np.ndarray:
    """Return the sums over pre-bins `i` to `j - 1`, indexed [i, j, class]. They are 0 unless `i < j`."""
    running = np.vstack([np.zeros(2), np.cumsum(counts, axis=0)])
    return np.maximum(running[None] - running[:, None], 0)
