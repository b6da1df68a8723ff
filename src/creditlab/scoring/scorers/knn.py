"""Nearest neighbours on mixed columns.

A row of weight 3 counts as three neighbours, and every row tied with the k-th one votes, so row order never matters.
"""

from collections.abc import Callable, Sequence
from typing import Literal

import numpy as np

from ..features import with_indicators
from .common import FitNotes, HasFloor, in_blocks, share_margin

_DIGITS = 9  # gaps that agree to this many places are ties
_NEAREST = 1e-9  # stands in for a distance of 0 in 1/distance
Votes = Literal["equal", "distance"]
VoteSetting = tuple[int, Votes]  # k and the kind of vote


class KnnState(FitNotes, HasFloor):
    kind: Literal["knn"]
    rows: np.ndarray  # (stored rows, features)
    counts: np.ndarray  # (stored rows, classes) each row's weight, under its class
    sizes: list[int]  # the number of categories of each feature; 0 for a number
    power: int  # 1 for Manhattan distance, 2 for Euclidean
    k: int
    votes: Votes


def column_gaps(rows: np.ndarray, stored: np.ndarray, nominal: bool, power: int) -> np.ndarray:
    """Return one column's part of the distance, raised to `power`. A missing value is as far away as it could be."""
    if nominal:
        return (rows[:, None] != stored).astype(float)
    gaps = np.abs(rows[:, None] - stored)
    for side, values, lost in ((gaps, stored, np.isnan(rows)), (gaps.T, rows, np.isnan(stored))):
        if lost.any():
            side[lost] = np.nan_to_num(np.maximum(values, 1 - values), nan=1.0)
    return np.square(gaps, out=gaps) if power == 2 else gaps


def gaps_against(stored: np.ndarray, sizes: Sequence[int], power: int) -> Callable[[np.ndarray], np.ndarray]:
    """Return a function from rows to their summed `column_gaps` against every stored row."""
    nominal = np.array(sizes, dtype=int) > 0
    levels = [size for size in sizes if size]
    # Level matches, and squared differences of complete numbers, are all one matrix product.
    squared = ~nominal & ~np.isnan(stored).any(axis=0) & (power == 2)
    numbers = stored[:, squared]
    flags = with_indicators(stored[:, nominal], levels, drop_first=False)
    right = np.column_stack([-flags, -2 * numbers, np.ones(len(stored)), (numbers**2).sum(axis=1) + len(levels)]).T

    def gaps(rows: np.ndarray) -> np.ndarray:
        own = rows[:, squared]
        flags = with_indicators(rows[:, nominal], levels, drop_first=False)
        total = np.column_stack([flags, own, (own**2).sum(axis=1), np.ones(len(rows))]) @ right
        for j in np.flatnonzero(~nominal & ~squared):
            total += column_gaps(rows[:, j], stored[:, j], nominal=False, power=power)
        lost = np.isnan(own).any(axis=1)
        if lost.any():
            total[lost] = sum(column_gaps(rows[lost, j], stored[:, j], nominal[j], power) for j in range(len(sizes)))
        return total

    return gaps


def vote_shares(gaps: np.ndarray, counts: np.ndarray, power: int, settings: Sequence[VoteSetting]) -> np.ndarray:
    """Return class shares (rows x settings x classes) from one ranking.

    `counts` is each stored row's weight by class.
    """
    weights = counts.sum(axis=1)
    most = min(len(weights), int(np.ceil(max(k for k, _ in settings) / weights.min())))
    nearest = np.argpartition(gaps, most - 1, axis=1)[:, :most]
    near = np.take_along_axis(gaps, nearest, axis=1).round(_DIGITS)
    order = np.argsort(near, axis=1)
    nearest = np.take_along_axis(nearest, order, axis=1)
    near = np.take_along_axis(near, order, axis=1)
    reached = np.cumsum(weights[nearest], axis=1)

    # Rows tied with the last ranked one may lie outside the ranking: count them all in its place.
    last = near[:, -1:]
    ranked = np.where((near < last)[:, :, None], counts[nearest], 0.0)
    ranked[:, -1] = (gaps < last + 0.5 * 10.0**-_DIGITS) @ counts - ranked.sum(axis=1)
    ranked[ranked < 1e-9] = 0
    closeness = {"equal": np.ones(near.shape), "distance": 1 / np.maximum(np.abs(near) ** (1 / power), _NEAREST)}
    running = {vote: np.cumsum(ranked * closeness[vote][:, :, None], axis=1) for vote in {v for _, v in settings}}

    row = np.arange(len(gaps))
    ends = {}
    for k in {k for k, _ in settings}:
        radius = near[row, np.minimum((reached < k - 1e-9).sum(axis=1), most - 1)]
        ends[k] = (near <= radius[:, None]).sum(axis=1) - 1
    votes = np.stack([running[vote][row, ends[k]] for k, vote in settings], axis=1)
    # Rounding lets equal votes tie, whichever order they were added in.
    return (votes / votes.sum(axis=2, keepdims=True)).round(12)


def shares_for(state: KnnState, X: np.ndarray, settings: Sequence[VoteSetting]) -> np.ndarray:
    gaps = gaps_against(state["rows"], state["sizes"], state["power"])
    counts = state["counts"]
    return in_blocks(lambda block: vote_shares(gaps(block), counts, state["power"], settings), X, len(counts))


def shares(state: KnnState, X: np.ndarray) -> np.ndarray:
    return shares_for(state, X, [(state["k"], state["votes"])])[:, 0]


def score(state: KnnState, X: np.ndarray) -> np.ndarray:
    return share_margin(state, shares(state, X))
