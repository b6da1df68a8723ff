"""The mean of many threshold trees, held as flat arrays."""

from typing import Literal

import numpy as np

from ..features import with_indicators
from .common import FitNotes, LeafFormat, in_blocks, leaf_scores


class ForestState(FitNotes, LeafFormat):
    """The nodes of all trees are numbered in one sequence."""

    kind: Literal["forest"]
    sizes: list[int]  # the number of categories of each feature; 0 for a number
    roots: np.ndarray  # (trees,) each tree's first node
    children: np.ndarray  # (nodes, 2) left and right
    feature: np.ndarray  # (nodes,) a column of `with_indicators`, every category kept; negative at a leaf
    threshold: np.ndarray  # (nodes,) a larger value goes right
    values: np.ndarray  # (nodes, values) class shares or a mean


def tree_values(state: ForestState, rows: np.ndarray) -> np.ndarray:
    """Return each tree's answer for rows of indicators, as rows x trees x values."""
    # scikit-learn chose the thresholds for single-precision values.
    cells = np.ascontiguousarray(np.clip(rows, -3e38, 3e38), dtype=np.float32).ravel()
    children = state["children"].ravel()
    leaves = np.tile(state["roots"], len(rows))
    # One entry for each row and tree that has not reached its leaf.
    walks = np.arange(len(leaves))
    starts = np.repeat(np.arange(len(rows)) * rows.shape[1], len(state["roots"]))
    nodes = leaves.copy()
    while len(walks):
        features = state["feature"].take(nodes)
        if features.min() < 0:
            leaves[walks] = nodes
            going_on = np.flatnonzero(features >= 0)
            walks, starts, nodes, features = (values.take(going_on) for values in (walks, starts, nodes, features))
        right = cells.take(starts + features) > state["threshold"].take(nodes)
        nodes = children.take(2 * nodes + right).astype(np.intp)
    return state["values"].take(leaves, axis=0).reshape(len(rows), len(state["roots"]), state["values"].shape[1])


def score(state: ForestState, X: np.ndarray) -> np.ndarray:
    rows = with_indicators(X, state["sizes"], drop_first=False)
    means = in_blocks(lambda block: tree_values(state, block).mean(axis=1), rows, len(state["roots"]))
    return leaf_scores(state, means)
