"""A tree with threshold splits on numbers and two-group splits on levels."""

import numpy as np

from .common import State, leaf_scores


def resting_nodes(state: State, X: np.ndarray) -> np.ndarray:
    """Where each row ends: a leaf, or the node that never saw its level or cannot judge its missing value."""
    resting = np.zeros(len(X), dtype=int)
    pending = [(0, np.arange(len(X)))]
    while pending:
        node, rows = pending.pop()
        resting[rows] = node
        split = state["splits"][node]
        if split is None or not len(rows):
            continue
        values = X[rows, split["feature"]]
        if "threshold" in split:
            sides = values < split["threshold"], values >= split["threshold"]
        else:
            sides = np.isin(values, split["levels"][0]), np.isin(values, split["levels"][1])
        pending += [(child, rows[side]) for child, side in zip(split["children"], sides, strict=True)]
    return resting


def score(state: State, X: np.ndarray) -> np.ndarray:
    return leaf_scores(state, state["values"])[resting_nodes(state, X)]
