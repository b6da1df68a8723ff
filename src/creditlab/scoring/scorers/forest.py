"""The mean of many threshold trees, held as flat arrays."""

import numpy as np

from ..features import with_indicators
from .common import State, in_blocks, leaf_scores


def tree_values(state: State, rows: np.ndarray) -> np.ndarray:
    """Each tree's answer for rows of indicators, as rows x trees x values."""
    # scikit-learn chose the thresholds for single-precision values.
    cells = np.ascontiguousarray(np.clip(rows, -3e38, 3e38), dtype=np.float32).ravel()
    nodes = np.tile(state["roots"], len(rows))
    starts = np.repeat(np.arange(len(rows)) * rows.shape[1], len(state["roots"]))
    moving = np.arange(len(nodes))
    while len(moving := moving[state["feature"][nodes[moving]] >= 0]):
        at = nodes[moving]
        right = cells[starts[moving] + state["feature"][at]] > state["threshold"][at]
        nodes[moving] = state["children"][at, right.astype(np.intp)]
    return state["values"][nodes].reshape(len(rows), len(state["roots"]), state["values"].shape[1])


def score(state: State, X: np.ndarray) -> np.ndarray:
    rows = with_indicators(X, state["sizes"], drop_first=False)
    means = in_blocks(lambda block: tree_values(state, block).mean(axis=1), rows, len(state["roots"]))
    return leaf_scores(state, means)
