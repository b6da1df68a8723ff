"""A points scorecard."""

from typing import Any

import numpy as np
import pandas as pd

from ..models.scorecard.card import information_values, points_frame
from .binned import BinnedClassifier


class Scorecard(BinnedClassifier):
    """Optimal bins, their weights of evidence, and a logistic model on those, scaled to whole points.

    It takes two classes. The second of `classes_` is called bad, and more points make it less likely. Weights are
    sampling weights: they set shares and rates, but whether a bin is too small depends on its number of rows.

    Parameters
    ----------
    penalty : float, default=0.003
        The strength of the penalty on the coefficients.
    max_bins : int, default=6
        The largest number of bins of a feature, besides those for missing values and special codes.
    min_bin_share : float, default=0.05
        The smallest share of the rows in a bin.
    max_columns : int or None, default=None
        The largest number of features on the card. With None, a feature after the 15th must add clearly more.
    special_codes : list, dict or None, default=None
        Numbers that get a bin each: for every feature, or as a list for each feature's name.
    bins : str or None, default=None
        The path of a file of bins to keep, as `creditlab bins` writes it.
    base_score : float, default=600
        The points at which the odds are `base_odds`.
    base_odds : float, default=50
        The odds of good to bad at `base_score`.
    points_to_double : float, default=20
        The number of points that doubles those odds.

    Attributes
    ----------
    points_ : DataFrame
        The base points, and then each bin of each feature on the card.
    information_values_ : DataFrame
        Each feature's information value, and why it was kept or dropped.
    classes_ : ndarray of shape (2,)
        The class labels, sorted.
    n_features_in_ : int
        The number of features seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        The names of those features. It is defined only if all of them are strings.
    """

    _family = "scorecard"

    def __init__(
        self,
        *,
        penalty: float = 0.003,
        max_bins: int = 6,
        min_bin_share: float = 0.05,
        max_columns: int | None = None,
        special_codes: list[float] | dict[str, list[float]] | None = None,
        bins: str | None = None,
        base_score: float = 600,
        base_odds: float = 50,
        points_to_double: float = 20,
    ) -> None:
        self.penalty = penalty
        self.max_bins = max_bins
        self.min_bin_share = min_bin_share
        self.max_columns = max_columns
        self.special_codes = special_codes
        self.bins = bins
        self.base_score = base_score
        self.base_odds = base_odds
        self.points_to_double = points_to_double

    @property
    def points_(self) -> pd.DataFrame:
        return points_frame(self._as_stored())

    @property
    def information_values_(self) -> pd.DataFrame:
        return information_values(self._as_stored())

    def predict_points(self, X: Any) -> np.ndarray:
        """Predict each row's points: the base points, plus one line of `points_` for each feature.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
            The rows to score. A data frame's columns are matched by name, and an array's by position.

        Returns
        -------
        points : ndarray of shape (n_samples,)
            Whole numbers. More points make the second of `classes_` less likely.
        """
        coded = self._read(X)
        return self._as_stored().outputs(coded, self._pipeline.score(coded))["points"]
