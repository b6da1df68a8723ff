"""Nearest neighbours for numbers and categories."""

from typing import cast

import numpy as np

from ..scoring.scorers import knn
from .base import FamilyClassifier


class MixedNeighbours(FamilyClassifier):
    """k nearest neighbours, with numbers scaled to [0, 1] and categories either equal or not.

    Parameters
    ----------
    k : int, default=30
        The number of neighbours. Every row tied with the k-th votes too.
    votes : {"distance", "equal"}, default="distance"
        Whether a vote is weighted by 1 / distance.
    distance : {"euclidean", "manhattan"}, default="euclidean"
        How the differences in each feature are combined.
    impute : bool, default=True
        Whether missing values are imputed. If not, a missing value is as far away as it could be.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The class labels, sorted.
    n_features_in_ : int
        The number of features seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        The names of those features. It is defined only if all of them are strings.
    """

    _family = "knn"

    def __init__(self, k: int = 30, votes: str = "distance", distance: str = "euclidean", impute: bool = True) -> None:
        self.k = k
        self.votes = votes
        self.distance = distance
        self.impute = impute

    def _shares(self, coded: np.ndarray) -> np.ndarray:
        state = cast(knn.KnnState, self._pipeline.state)
        return knn.shares(state, self._pipeline.inputs(coded))
