"""Naive Bayes for numbers and categories."""

from typing import cast

import numpy as np
from scipy.special import softmax

from ..scoring.scorers import naive_bayes
from .base import FamilyClassifier


class MixedNaiveBayes(FamilyClassifier):
    """Naive Bayes with normal densities for numbers and frequency tables for categories.

    Parameters
    ----------
    laplace : float, default=1.0
        Added to the count of every category in every class.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The class labels, sorted.
    n_features_in_ : int
        The number of features seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        The names of those features. It is defined only if all of them are strings.
    """

    _family = "naive_bayes"

    def __init__(self, laplace: float = 1.0) -> None:
        self.laplace = laplace

    def _shares(self, coded: np.ndarray) -> np.ndarray:
        state = cast(naive_bayes.NaiveBayesState, self._pipeline.state)
        return softmax(naive_bayes.log_joint(state, self._pipeline.inputs(coded)), axis=1)
