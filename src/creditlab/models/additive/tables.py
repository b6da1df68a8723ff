"""Leaves summed into tables, with what a pair owes to one feature moved into that feature's own.

That step (Lengerich and others, 2020) changes no score, and makes the pictures and the reasons unique.

All values are whole multiples of one tiny power of two, so that every sum of them is exact. Rows in the same leaves
then get the very same score, however the tables share it out, and ties do not depend on the processor.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from ...scoring.scorers.additive import AdditiveState, Pair, Shape
from .grid import BinGrid
from .trees import BinnedLeaf

_BITS = 46  # for the largest possible score; the other 7 of a float leave room for halves and for partial sums


def effect_size(table: Shape | Pair) -> float:
    """Return the standard deviation, over the population, of what a table adds to the score."""
    return float(np.sqrt((table["shares"] * table["values"] ** 2).sum()))


class TableBuilder:
    def __init__(self, axes: Sequence[BinGrid], weight: np.ndarray, leaves: Iterable[BinnedLeaf]) -> None:
        self._axes = axes
        self._share = weight / weight.sum()
        self._constant = 0.0
        self._alone = [np.zeros(axis.size) for axis in axes]
        self._paired: dict[tuple[int, int], np.ndarray] = {}
        for leaf in leaves:
            self._add(leaf)
        largest = sum(np.abs(table).max() for table in (*self._alone, *self._paired.values()))
        self._unit = 2.0 ** (np.frexp(largest)[1] - _BITS)

    def _rounded(self, values: np.ndarray) -> np.ndarray:
        return np.rint(values / self._unit) * self._unit

    def _add(self, leaf: BinnedLeaf) -> None:
        match sorted(leaf.holds):
            case []:
                self._constant += leaf.value
            case [feature]:
                self._alone[feature] += leaf.value * leaf.holds[feature]
            case [first, second]:
                cells = np.outer(leaf.holds[first], leaf.holds[second])
                self._paired[first, second] = self._paired.get((first, second), 0) + leaf.value * cells

    def state(self) -> AdditiveState:
        """Return the fitted state. A bin with no training rows adds 0 in every table."""
        alone = [self._rounded(table) for table in self._alone]
        pairs = []
        for (first, second), table in sorted(self._paired.items()):
            pair, of_first, of_second = self._pair(first, second, self._rounded(table))
            alone[first] += of_first
            alone[second] += of_second
            pairs.append(pair)
        in_rows = (table[axis.positions] for axis, table in zip(self._axes, alone, strict=True))
        means = [self._rounded((self._share * values).sum()) for values in in_rows]
        shapes = [self._shape(axis, table - mean) for axis, table, mean in zip(self._axes, alone, means, strict=True)]
        return {"kind": "additive", "intercept": float(self._constant + sum(means)), "shapes": shapes, "pairs": pairs}

    def _shape(self, fine: BinGrid, table: np.ndarray) -> Shape:
        axis, moved = fine.coarsened(table)
        values = np.zeros(axis.size)
        values[moved] = table
        values[axis.unmet()] = 0
        rows = np.bincount(axis.positions, minlength=axis.size)
        shares = np.bincount(axis.positions, self._share, axis.size)
        return {**axis.bins, "values": values, "rows": rows, "shares": shares}

    def _pair(self, first: int, second: int, table: np.ndarray) -> tuple[Pair, np.ndarray, np.ndarray]:
        """Return a pair's table without its main effects, and the main effect for each bin of its two features."""
        down, down_moved = self._axes[first].coarsened(table)
        across, across_moved = self._axes[second].coarsened(table.T)
        values = np.zeros((down.size, across.size))
        values[np.ix_(down_moved, across_moved)] = table
        cells = down.positions * across.size + across.positions
        rows = np.bincount(cells, minlength=values.size).reshape(values.shape)
        shares = np.bincount(cells, self._share, values.size).reshape(values.shape)

        independent = np.outer(shares.sum(axis=1), shares.sum(axis=0))
        # A monotone feature's own table stays so only if all its bins are averaged over the same mix of the other.
        # Otherwise one row's worth of that mix settles what the cells with rows leave open.
        weights = independent if down.direction or across.direction else shares + independent / len(cells)
        of_first, of_second = map(self._rounded, _main_effects(values, weights))
        values -= of_first[:, None] + of_second
        values[down.unmet()] = 0
        values[:, across.unmet()] = 0
        bins = [down.bins, across.bins]
        pair: Pair = {"features": [first, second], "bins": bins, "values": values, "rows": rows, "shares": shares}
        return pair, of_first[down_moved], of_second[across_moved]


def _main_effects(values: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the row and column effects whose removal leaves every row and column with a weighted mean of 0."""
    # A bin without rows is averaged over the other feature's overall mix.
    within_rows = _mixes(weights)
    within_columns = _mixes(weights.T)
    system = np.block([[np.eye(len(weights)), within_rows], [within_columns, np.eye(len(weights.T))]])
    means = np.concatenate([(within_rows * values).sum(axis=1), (within_columns * values.T).sum(axis=1)])
    effects = np.linalg.lstsq(system, means, rcond=1e-12)[0]
    return effects[: len(weights)], effects[len(weights) :]


def _mixes(weights: np.ndarray) -> np.ndarray:
    mixes = np.where(weights.any(axis=1, keepdims=True), weights, weights.sum(axis=0))
    return mixes / mixes.sum(axis=1, keepdims=True)
