"""A tree that splits categories into groups."""

from typing import cast

import numpy as np

from ..scoring.scorers import tree
from .base import FamilyClassifier


class NominalTree(FamilyClassifier):
    """A pruned tree that splits a categorical feature's categories into two groups.

    Parameters
    ----------
    leaves : int, default=10
        Pruning keeps the smallest subtree with at least this many leaves, or else the whole tree.
    impurity : {"entropy", "gini", "error"}, default="entropy"
        The measure of impurity that a split reduces.
    min_node : float, default=10
        The smallest total weight of rows in a node that is split.
    min_leaf : float, default=5
        The smallest total weight of rows in a leaf.
    min_gain : float, default=0.002
        The smallest decrease in impurity for which a split is made, as a share of the impurity at the root.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The class labels, sorted.
    n_features_in_ : int
        The number of features seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        The names of those features. It is defined only if all of them are strings.
    """

    _family = "tree"

    def __init__(
        self,
        leaves: int = 10,
        impurity: str = "entropy",
        min_node: float = 10,
        min_leaf: float = 5,
        min_gain: float = 0.002,
    ) -> None:
        self.leaves = leaves
        self.impurity = impurity
        self.min_node = min_node
        self.min_leaf = min_leaf
        self.min_gain = min_gain

    def _shares(self, coded: np.ndarray) -> np.ndarray:
        state = cast(tree.TreeState, self._pipeline.state)
        return state["values"][tree.resting_nodes(state, self._pipeline.inputs(coded))]
