"""A family as a scikit-learn classifier."""

import warnings
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_random_state, get_tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from ..config import BalanceConfig, ModelConfig, PrepareConfig
from ..errors import TrialFailed, UserError
from ..models import make_family
from ..models.family import Family, Params
from ..prepare.fold import prepare_sample
from ..prepare.recipe import resolve_recipe
from ..prepare.sample import CodedRows, Outcome
from ..scoring.columns import read_columns
from ..scoring.pipeline import Pipeline
from .inputs import as_frame, checked_weights, has_column_names, learn_column

_NO_POOLING = 10**6  # more categories than a column may have


class FamilyClassifier(ClassifierMixin, BaseEstimator):
    """Checks the input and fits a family. A subclass names the family and turns its state into probabilities."""

    _family: ClassVar[str]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.categorical = True
        tags.input_tags.string = True
        return tags

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit the model.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
            The features. Columns of a numeric type are numeric, and all others categorical. Values may be missing.
        y : array-like of shape (n_samples,)
            The class labels.
        sample_weight : array-like of shape (n_samples,) or None, default=None
            Non-negative weights. A row of weight 3 counts as three rows, unless the estimator says otherwise.

        Returns
        -------
        self : object
            The fitted estimator.
        """
        frame = as_frame(X, self, flat_is_column=True)
        if frame.empty:
            raise ValueError(f"X is empty: its shape is {frame.shape}.")
        # Given a nullable series, scikit-learn would turn its labels into floats.
        y = validate_data(self, y=y.to_numpy() if isinstance(y, pd.Series) else y)
        check_consistent_length(frame, y)
        check_classification_targets(y)
        weight = None if sample_weight is None else checked_weights(sample_weight, len(frame))
        classes, codes = np.unique(y, return_inverse=True)
        if len(classes) < 2:
            raise ValueError("y has only one class. At least two are needed.")
        if len(classes) > 2 and not get_tags(self).classifier_tags.multi_class:
            raise ValueError(f"Only binary classification is supported. y has {len(classes)} classes.")

        named = frame.rename(columns=str)
        columns = [learn_column(name, cells) for name, cells in named.items()]
        coded, _ = read_columns(columns, named)
        outcome = Outcome("binary" if len(classes) == 2 else "multiclass", len(classes))
        rows = CodedRows(coded, codes, columns, outcome, weight)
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

    def _fit_pipeline(self, rows: CodedRows) -> Pipeline:
        family = make_family(ModelConfig(self._family), rows.outcome.task)
        params = self.get_params()
        seed = _seed(params.pop("random_state", 0))
        prepare = PrepareConfig(
            impute=params.pop("impute", "auto"),
            missing_level=False,
            missing_indicator=False,
            copies=params.pop("copies", False),
            min_level_rows=1,
            max_levels=_NO_POOLING,
            clip=False,
        )
        try:
            self._set_up(family, params, rows)
            sample = prepare_sample(rows, resolve_recipe(family.needs, prepare, BalanceConfig("none"), seed))
            return Pipeline(sample.features, family.fit(sample, family.complete(params)))
        except (TrialFailed, UserError) as error:
            raise ValueError(str(error)) from None

    def _set_up(self, family: Family, params: Params, rows: CodedRows) -> None:
        """Check hyperparameters that name columns, and read any files that they name. By default there are none."""

    def predict_proba(self, X: Any) -> np.ndarray:
        """Predict class probabilities.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
            The rows to score. A data frame's columns are matched by name, and an array's by position.
            Extra columns of a data frame are ignored.

        Returns
        -------
        probabilities : ndarray of shape (n_samples, n_classes)
            The probability of each class, in the order of `classes_`.
        """
        return self._shares(self._read(X))

    def _read(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        frame = X.rename(columns=str) if isinstance(X, pd.DataFrame) else self._with_fitted_names(X)
        return read_columns(self._columns, frame)[0]

    def predict(self, X: Any) -> np.ndarray:
        """Predict the most likely class of each row.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
            The rows to score. A data frame's columns are matched by name, and an array's by position.

        Returns
        -------
        labels : ndarray of shape (n_samples,)
            The predicted labels, from `classes_`.
        """
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    def _with_fitted_names(self, X: Any) -> pd.DataFrame:
        names = [column.name for column in self._columns]
        if has_column_names(X):
            return pd.DataFrame(X, columns=names)
        frame = as_frame(X, self, flat_is_column=len(names) == 1)
        if frame.shape[1] != len(names):
            raise ValueError(
                f"X has {frame.shape[1]} features, but {type(self).__name__} is expecting {len(names)} features "
                "as input."
            )
        return frame.set_axis(names, axis=1)

    def _shares(self, coded: np.ndarray) -> np.ndarray:
        """Return probabilities (rows x classes) for read columns (rows x columns)."""
        raise NotImplementedError


def _seed(random_state: Any) -> int:
    return random_state if isinstance(random_state, int) else int(check_random_state(random_state).randint(2**31 - 1))
