"""Our own models as scikit-learn classifiers, for use without the platform.

`X` is a data frame or an array. Columns of a numeric type are numbers, and all others are nominal. Probabilities are
the estimator's own: nothing is balanced, and nothing is calibrated.
"""

import warnings
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from scipy.special import expit, softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted

from .config import BalanceConfig, ModelConfig, PrepareConfig
from .data.kinds import learn_levels
from .errors import TrialFailed
from .models import make_family
from .prepare.fold import prepare_sample
from .prepare.recipe import settle
from .prepare.sample import Outcome, Rows
from .scoring.columns import Column, read_columns
from .scoring.pipeline import Pipeline
from .scoring.scorers import knn, naive_bayes, tree

__all__ = ["MixedNaiveBayes", "MixedNeighbours", "NominalTree", "StepwiseLogistic"]


class _FamilyClassifier(ClassifierMixin, BaseEstimator):
    _family: ClassVar[str]

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        frame = pd.DataFrame(X).rename(columns=str)
        check_consistent_length(frame, y, sample_weight)
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("y has one class only.")
        self.n_features_in_ = frame.shape[1]
        self._columns = [
            Column(name, False) if pd.api.types.is_any_real_numeric_dtype(cells) else learn_levels(name, cells, [])
            for name, cells in frame.items()
        ]
        outcome = Outcome("binary" if len(self.classes_) == 2 else "multiclass", len(self.classes_))
        family, params = make_family(ModelConfig(self._family), outcome.task), self.get_params()
        prepare = PrepareConfig(
            params.pop("impute", "auto"),
            False,
            False,
            copies=params.pop("copies", False),
            min_level_rows=1,
            max_levels=10**6,
        )
        rows = Rows(read_columns(self._columns, frame)[0], codes, self._columns, outcome)
        sample = prepare_sample(rows, settle(family.needs, prepare, BalanceConfig("none"), 0))
        if sample_weight is not None:
            sample = replace(sample, weight=np.asarray(sample_weight, dtype=float)).take(np.flatnonzero(sample_weight))
        try:
            self._pipeline = Pipeline(sample.features, family.fit(sample, family.complete(params)))
        except TrialFailed as error:
            raise ValueError(str(error)) from None
        for warning in self._pipeline.state.get("warnings", ()):
            warnings.warn(warning, stacklevel=2)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        frame = (
            X.rename(columns=str)
            if isinstance(X, pd.DataFrame)
            else pd.DataFrame(X, columns=[c.name for c in self._columns])
        )
        return self._shares(read_columns(self._columns, frame)[0])

    def predict(self, X: Any) -> np.ndarray:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    def _shares(self, coded: np.ndarray) -> np.ndarray:
        raise NotImplementedError


class StepwiseLogistic(_FamilyClassifier):
    """Logistic regression with stepwise selection of whole terms, a VIF filter and Cook's distance."""

    _family = "logistic"

    def __init__(
        self,
        selection: str = "aic",
        alpha: float = 0.05,
        max_vif: float | None = 5.0,
        max_cooks_distance: float | None = 1.0,
        copies: bool = True,
    ) -> None:
        self.selection, self.alpha, self.max_vif = selection, alpha, max_vif
        self.max_cooks_distance, self.copies = max_cooks_distance, copies

    def _shares(self, coded: np.ndarray) -> np.ndarray:
        each = expit(self._pipeline.score(coded))
        return np.column_stack([1 - each, each]) if each.ndim == 1 else each / each.sum(axis=1, keepdims=True)


class NominalTree(_FamilyClassifier):
    """A pruned tree that splits a nominal column's levels into two groups."""

    _family = "tree"

    def __init__(
        self,
        leaves: int = 10,
        impurity: str = "entropy",
        min_node: float = 10,
        min_leaf: float = 5,
        min_gain: float = 0.002,
    ) -> None:
        self.leaves, self.impurity = leaves, impurity
        self.min_node, self.min_leaf, self.min_gain = min_node, min_leaf, min_gain

    def _shares(self, coded: np.ndarray) -> np.ndarray:
        state = self._pipeline.state
        return state["values"][tree.resting_nodes(state, self._pipeline.inputs(coded))]


class MixedNaiveBayes(_FamilyClassifier):
    """Naive Bayes with normal densities for numbers and frequency tables for levels."""

    _family = "naive_bayes"

    def __init__(self, laplace: float = 1.0) -> None:
        self.laplace = laplace

    def _shares(self, coded: np.ndarray) -> np.ndarray:
        return softmax(naive_bayes.log_joint(self._pipeline.state, self._pipeline.inputs(coded)), axis=1)


class MixedNeighbours(_FamilyClassifier):
    """k nearest neighbours, with numbers scaled to [0, 1] and levels either equal or not."""

    _family = "knn"

    def __init__(self, k: int = 30, votes: str = "distance", distance: str = "euclidean", impute: bool = True) -> None:
        self.k, self.votes, self.distance, self.impute = k, votes, distance, impute

    def _shares(self, coded: np.ndarray) -> np.ndarray:
        return knn.shares(self._pipeline.state, self._pipeline.inputs(coded))
