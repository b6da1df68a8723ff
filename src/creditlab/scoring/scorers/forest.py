"""The mean of many threshold trees, held as flat arrays."""

from typing import Literal

import numpy as np

from ..features import with_indicators
from .common import FitNotes, LeafFormat, in_blocks, leaf_scores


class ForestState(FitNotes, LeafFormat):
    """The nodes of all trees are numbered in one sequence."""

    kind: Literal["forest"]
    sizes: list[int]  # the number of levels of each feature; 0 for a number
    roots: np.ndarray  # (trees,) each tree's first node
    children: np.ndarray  # (nodes, 2) left and right
    feature: np.ndarray  # (nodes,) a column of `with_indicators`, every level kept; negative at a leaf
    threshold: np.ndarray  # (nodes,) a larger value goes right
    values: np.ndarray  # (nodes, values) class shares or a mean


def tree_values(state: ForestState, rows: np.ndarray) -> np.ndarray:
    """Each tree's answer for rows of indicators, as rows x trees x values."""
    # scikit-learn chose the thresholds for single-precision values.
    cells = np.ascontiguousarray(np.clip(rows, -3e38, 3e38), dtype=np.float32).ravel()
    nodes = np.tile(state["roots"], len(rows))
    starts = np.repeat(np.arange(len(rows)) * rows.shape[1], len(state["roots"]))
    moving = np.flatnonzero(state["feature"][nodes] >= 0)
    while len(moving):
        at = nodes[moving]
        right = cells[starts[moving] + state["feature"][at]] > state["threshold"][at]
        nodes[moving] = state["children"][at, right.astype(np.intp)]
        moving = moving[state["feature"][nodes[moving]] >= 0]
    return state["values"][nodes].reshape(len(rows), len(state["roots"]), state["values"].shape[1])


def score(state: ForestState, X: np.ndarray) -> np.ndarray:
    rows = with_indicators(X, state["sizes"], drop_first=False)
    means = in_blocks(lambda block: tree_values(state, block).mean(axis=1), rows, len(state["roots"]))
    return leaf_scores(state, means)
