"""Our own models as scikit-learn classifiers, for use without the platform.

`X` is a data frame or an array. Columns of a numeric type are numbers, and all others are nominal. Probabilities are
the estimator's own: nothing is balanced, and nothing is calibrated.
"""

import warnings
from collections.abc import Mapping
from typing import Any, ClassVar, Self, cast

import numpy as np
import pandas as pd
from scipy.sparse import issparse
from scipy.special import expit, softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_consistent_length, check_is_fitted, validate_data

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

_NO_POOLING = 10**6  # more levels than a column may have


class _FamilyClassifier(ClassifierMixin, BaseEstimator):
    """Checks the input and fits a family. A subclass names the family and turns its state into probabilities."""

    _family: ClassVar[str]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.categorical = True
        tags.input_tags.string = True
        return tags

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn from `X` (rows x columns), the class labels `y` (rows) and optional weights (rows).

        A row of weight 3 counts as three rows.
        """
        frame = _as_frame(X, self, flat_is_column=True)
        if frame.empty:
            raise ValueError(f"X is empty: its shape is {frame.shape}.")
        # Given a nullable series, scikit-learn would turn its labels into floats.
        y = validate_data(self, y=y.to_numpy() if isinstance(y, pd.Series) else y)
        check_consistent_length(frame, y)
        check_classification_targets(y)
        weight = None if sample_weight is None else _checked_weights(sample_weight, len(frame))
        classes, codes = np.unique(y, return_inverse=True)
        if len(classes) < 2:
            raise ValueError("y has one class only.")

        named = frame.rename(columns=str)
        columns = [_learn_column(name, cells) for name, cells in named.items()]
        coded, _ = read_columns(columns, named)
        outcome = Outcome("binary" if len(classes) == 2 else "multiclass", len(classes))
        rows = Rows(coded, codes, columns, outcome, weight)
        self._pipeline = self._fit_pipeline(rows if weight is None else rows.take(np.flatnonzero(weight)))
        self._columns = columns
        self.classes_ = classes
        self.n_features_in_ = len(columns)
        if all(isinstance(name, str) for name in frame.columns):
            self.feature_names_in_ = np.asarray(frame.columns, dtype=object)
        elif hasattr(self, "feature_names_in_"):
            del self.feature_names_in_
        for warning in self._pipeline.state.get("warnings", ()):
            warnings.warn(warning, stacklevel=2)
        return self

    def _fit_pipeline(self, rows: Rows) -> Pipeline:
        family = make_family(ModelConfig(self._family), rows.outcome.task)
        params = self.get_params()
        prepare = PrepareConfig(
            impute=params.pop("impute", "auto"),
            missing_level=False,
            missing_indicator=False,
            copies=params.pop("copies", False),
            min_level_rows=1,
            max_levels=_NO_POOLING,
            clip=False,
        )
        sample = prepare_sample(rows, settle(family.needs, prepare, BalanceConfig("none"), seed=0))
        try:
            return Pipeline(sample.features, family.fit(sample, family.complete(params)))
        except TrialFailed as error:
            raise ValueError(str(error)) from None

    def predict_proba(self, X: Any) -> np.ndarray:
        """Probabilities, rows x classes, in the order of `classes_`.

        A frame's columns are matched by name, in any order, and extra ones are ignored. An array's go by position.
        """
        check_is_fitted(self)
        frame = X.rename(columns=str) if isinstance(X, pd.DataFrame) else self._with_fitted_names(X)
        coded, _ = read_columns(self._columns, frame)
        return self._shares(coded)

    def predict(self, X: Any) -> np.ndarray:
        """Each row's likeliest class."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    def _with_fitted_names(self, X: Any) -> pd.DataFrame:
        names = [column.name for column in self._columns]
        if _has_column_names(X):
            return pd.DataFrame(X, columns=names)
        frame = _as_frame(X, self, flat_is_column=len(names) == 1)
        if frame.shape[1] != len(names):
            raise ValueError(
                f"X has {frame.shape[1]} features, but {type(self).__name__} is expecting {len(names)} features "
                "as input."
            )
        return frame.set_axis(names, axis=1)

    def _shares(self, coded: np.ndarray) -> np.ndarray:
        """Probabilities (rows x classes) for read columns (rows x columns)."""
        raise NotImplementedError


def _has_column_names(X: Any) -> bool:
    """Whether pandas finds names in `X`: a series, a mapping of columns, a list of records or a record array."""
    if isinstance(X, np.ndarray):
        return X.dtype.names is not None
    if isinstance(X, list):
        return all(isinstance(row, Mapping | pd.Series) for row in X)
    return isinstance(X, pd.DataFrame | pd.Series | Mapping) and not issparse(X)


def _as_frame(X: Any, estimator: BaseEstimator, *, flat_is_column: bool) -> pd.DataFrame:
    """`X` with each column's own type kept, or scikit-learn's error for input that is sparse, complex or no table."""
    if _has_column_names(X):
        return pd.DataFrame(X)
    array = check_array(
        X,
        dtype=None,
        ensure_all_finite=False,
        ensure_2d=not flat_is_column,
        ensure_min_samples=0,
        estimator=estimator,
        input_name="X",
    )
    # The checked array has lost any mask, and holds only text if lists held both numbers and text.
    return pd.DataFrame(X if isinstance(X, list | tuple | np.ndarray) else array)


def _checked_weights(sample_weight: Any, rows: int) -> np.ndarray:
    weight = check_array(sample_weight, ensure_2d=False, dtype=np.float64, input_name="sample_weight")
    if weight.shape != (rows,):
        raise ValueError(f"sample_weight has the shape {weight.shape}, but X has {rows} rows. Give one weight a row.")
    if (weight < 0).any() or not weight.any():
        raise ValueError("sample_weight must hold no negative weight, and at least one weight above zero.")
    return weight


def _learn_column(name: str, cells: pd.Series) -> Column:
    if pd.api.types.is_any_real_numeric_dtype(cells):
        return Column(name, nominal=False)
    return learn_levels(name, cells, missing=[])


class StepwiseLogistic(_FamilyClassifier):
    """Logistic regression with stepwise selection of whole terms, a VIF filter and Cook's distance.

    With more than two classes, one model is fitted for each class against the rest.

    Parameters
    ----------
    selection : {"aic", "p_value", "none"}, default="aic"
        What decides whether a term enters or leaves; "none" keeps all.
    alpha : float, default=0.05
        The significance level for `selection="p_value"`.
    max_vif : float or None, default=5.0
        The worst term is dropped while a term's GVIF^(1/df) is above this. None drops none.
    max_cooks_distance : float or None, default=1.0
        Rows with a larger Cook's distance are dropped, and the model is fitted again. None drops none.
    copies : bool, default=True
        Whether a Yeo-Johnson copy of each numeric column is offered as a further term.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The class labels, sorted.
    n_features_in_ : int
        The number of columns seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, where all of them are strings.
    """

    _family = "logistic"

    def __init__(
        self,
        selection: str = "aic",
        alpha: float = 0.05,
        max_vif: float | None = 5.0,
        max_cooks_distance: float | None = 1.0,
        copies: bool = True,
    ) -> None:
        self.selection = selection
        self.alpha = alpha
        self.max_vif = max_vif
        self.max_cooks_distance = max_cooks_distance
        self.copies = copies

    def _shares(self, coded: np.ndarray) -> np.ndarray:
        each = expit(self._pipeline.score(coded))
        if each.ndim == 1:
            return np.column_stack([1 - each, each])
        return each / each.sum(axis=1, keepdims=True)


class NominalTree(_FamilyClassifier):
    """A pruned tree that splits a nominal column's levels into two groups.

    Parameters
    ----------
    leaves : int, default=10
        Pruning keeps the smallest subtree with at least this many leaves, or else the whole tree.
    impurity : {"entropy", "gini", "error"}, default="entropy"
        What a split lowers.
    min_node : float, default=10
        The least weight of rows in a node that is split.
    min_leaf : float, default=5
        The least weight of rows in a leaf.
    min_gain : float, default=0.002
        The least fall in impurity for which a split is made, as a share of the impurity at the root.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The class labels, sorted.
    n_features_in_ : int
        The number of columns seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, where all of them are strings.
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


class MixedNaiveBayes(_FamilyClassifier):
    """Naive Bayes with normal densities for numbers and frequency tables for levels.

    Parameters
    ----------
    laplace : float, default=1.0
        Added to the count of every level in every class.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The class labels, sorted.
    n_features_in_ : int
        The number of columns seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, where all of them are strings.
    """

    _family = "naive_bayes"

    def __init__(self, laplace: float = 1.0) -> None:
        self.laplace = laplace

    def _shares(self, coded: np.ndarray) -> np.ndarray:
        state = cast(naive_bayes.NaiveBayesState, self._pipeline.state)
        return softmax(naive_bayes.log_joint(state, self._pipeline.inputs(coded)), axis=1)


class MixedNeighbours(_FamilyClassifier):
    """k nearest neighbours, with numbers scaled to [0, 1] and levels either equal or not.

    Parameters
    ----------
    k : int, default=30
        The number of neighbours. Every row tied with the k-th votes too.
    votes : {"distance", "equal"}, default="distance"
        Whether a vote is weighted by 1 / distance.
    distance : {"euclidean", "manhattan"}, default="euclidean"
        How the columns' differences add up.
    impute : bool, default=True
        Whether gaps are filled. If not, a missing value is as far away as it could be.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The class labels, sorted.
    n_features_in_ : int
        The number of columns seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, where all of them are strings.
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
