"""Growing a tree by the best binary split of each node."""

from collections.abc import Callable
from dataclasses import dataclass
from math import ceil

import numpy as np

from ...prepare.sample import Sample
from ...scoring.scorers.tree import Split, is_threshold_split
from .criteria import Criterion

_MOST_LEVELS_TO_ENUMERATE = 10
_TIE = 1e-10  # relative to the node's cost; of tied splits the first is taken

# The sums of each candidate's left side, and a function from a feature and a candidate's position to its split.
Candidates = tuple[np.ndarray, Callable[[int, int], Split]]


@dataclass(frozen=True)
class TreeLimits:
    min_node: float
    min_leaf: float
    min_gain: float  # as a share of the root's cost
    max_depth: int


@dataclass
class GrownNode:
    rows: np.ndarray
    cost: float
    gain: float = 0.0
    split: Split | None = None

    @property
    def children(self) -> list[int]:
        return self.split["children"] if self.split else []


def grow(train: Sample, criterion: Criterion, limits: TreeLimits) -> list[GrownNode]:
    """Grow a tree and return its nodes, each before its children."""
    ranked = [np.unique(column, return_inverse=True) for column in train.X.T]
    nodes: list[GrownNode] = []

    def visit(rows: np.ndarray, depth: int) -> int:
        total = criterion.sums(rows, np.zeros(len(rows), dtype=int), 1)[0]
        node = GrownNode(rows, float(criterion.cost(total)))
        position = len(nodes)
        nodes.append(node)
        if criterion.size(total) < limits.min_node or depth == limits.max_depth or node.cost <= _TIE * nodes[0].cost:
            return position
        best = limits.min_gain * nodes[0].cost
        tie = _TIE * node.cost
        for feature, (values, ranks) in enumerate(ranked):
            present, groups = _compact(ranks[rows], len(values))
            if len(present) < 2:
                continue
            sides = _level_splits if train.sizes[feature] else _threshold_splits
            left, describe = sides(criterion, rows, groups, values[present])
            size = criterion.size(left)
            allowed = np.minimum(size, criterion.size(total) - size) >= limits.min_leaf - 1e-9
            gains = np.where(allowed, criterion.gain(left, total), -np.inf)
            if len(gains) and gains.max() > best + tie:
                choice = int(np.argmax(gains >= gains.max() - tie))
                best = node.gain = float(gains[choice])
                node.split = describe(feature, choice)
        split = node.split
        if split is not None:
            cells = train.X[rows, split["feature"]]
            goes_left = cells < split["threshold"] if is_threshold_split(split) else np.isin(cells, split["levels"][0])
            split["children"] = [visit(rows[goes_left], depth + 1), visit(rows[~goes_left], depth + 1)]
        return position

    visit(np.arange(len(train.y)), 0)
    return nodes


def _compact(ranks: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return what `np.unique` with inverse does. Counting is faster than sorting unless the node is small."""
    if count > 8 * len(ranks):
        return np.unique(ranks, return_inverse=True)
    seen = np.bincount(ranks, minlength=count) > 0
    return np.flatnonzero(seen), (np.cumsum(seen) - 1)[ranks]


def _threshold_splits(criterion: Criterion, rows: np.ndarray, groups: np.ndarray, values: np.ndarray) -> Candidates:
    # Where the criterion caps the thresholds, a cut is tried only after each run of this many values.
    run = ceil(len(values) / (criterion.most_thresholds or len(values)))
    sums = criterion.sums(rows, groups // run, ceil(len(values) / run))

    def describe(feature: int, choice: int) -> Split:
        below, above = values[(choice + 1) * run - 1], values[(choice + 1) * run]
        middle = (below + above) / 2
        return {"feature": feature, "threshold": float(middle if middle > below else above), "children": []}

    return sums.cumsum(axis=0)[:-1], describe


def _level_splits(criterion: Criterion, rows: np.ndarray, groups: np.ndarray, levels: np.ndarray) -> Candidates:
    count = len(levels)
    sums = criterion.sums(rows, groups, count)
    if not criterion.ordering_is_exact and count <= _MOST_LEVELS_TO_ENUMERATE:
        # The bits of each number say which categories go left.
        members = (np.arange(1, 2 ** (count - 1))[:, None] >> np.arange(count) & 1).astype(bool)
    else:
        # Categories with equal keys stay together: nothing but their names could part them.
        keys = criterion.orderings(sums).round(12).T
        members = np.concatenate([key <= np.unique(key)[:-1, None] for key in keys])

    def describe(feature: int, choice: int) -> Split:
        sides = [levels[side].astype(int).tolist() for side in (members[choice], ~members[choice])]
        return {"feature": feature, "levels": sides, "children": []}

    return members @ sums, describe
