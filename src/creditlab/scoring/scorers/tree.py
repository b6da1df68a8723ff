"""A tree with threshold splits on numbers and two-group splits on categories."""

from typing import TYPE_CHECKING, Literal, TypedDict

import numpy as np

from .common import FitNotes, LeafFormat, leaf_scores

if TYPE_CHECKING:
    from typing_extensions import TypeIs


class ThresholdSplit(TypedDict):
    feature: int
    threshold: float  # a smaller value goes left
    children: list[int]  # the left and the right node


class LevelSplit(TypedDict):
    feature: int
    levels: list[list[int]]  # those that go left, and those that go right
    children: list[int]  # the left and the right node


Split = ThresholdSplit | LevelSplit


class TreeState(FitNotes, LeafFormat):
    """Node 0 is the root, and each node comes before its children."""

    kind: Literal["tree"]
    values: np.ndarray  # (nodes, values) class shares, a mean or a curve
    weights: list[float]  # of each node's training rows
    splits: list[Split | None]  # for each node; None at a leaf
    path: list[list[float]]  # [leaves, cost] of each subtree on the pruning path, largest first


def is_threshold_split(split: Split) -> "TypeIs[ThresholdSplit]":
    return "threshold" in split


def resting_nodes(state: TreeState, X: np.ndarray) -> np.ndarray:
    """Return where each row ends: a leaf, or the node that never saw its category or cannot judge its missing value."""
    resting = np.zeros(len(X), dtype=int)
    pending = [(0, np.arange(len(X)))]
    while pending:
        node, rows = pending.pop()
        resting[rows] = node
        split = state["splits"][node]
        if split is None or not len(rows):
            continue
        values = X[rows, split["feature"]]
        if is_threshold_split(split):
            sides = values < split["threshold"], values >= split["threshold"]
        else:
            sides = np.isin(values, split["levels"][0]), np.isin(values, split["levels"][1])
        pending += [(child, rows[side]) for child, side in zip(split["children"], sides, strict=True)]
    return resting


def score(state: TreeState, X: np.ndarray) -> np.ndarray:
    return leaf_scores(state, state["values"])[resting_nodes(state, X)]
