"""An additive model with a few pairs."""

from typing import Any

import pandas as pd

from ..models.additive.printed import PrintedModel
from .binned import BinnedClassifier


class AdditiveModel(BinnedClassifier):
    """An intercept, a table for each feature and a table for each of a few pairs, from boosted trees of depth two.

    It takes two classes. The tables add up to the log-odds of the second of `classes_`. Weights are sampling
    weights: they set shares and rates, but the sizes of bags and leaves are counted in rows.

    Parameters
    ----------
    pairs : int, default=40
        The largest number of pairs of features that get a table. 0 gives none.
    monotone : dict or None, default=None
        For a feature's name, 1 if the log-odds may only rise with it, and -1 if they may only fall.
    special_codes : list, dict or None, default=None
        Numbers that get a bin each: for every feature, or as a list for each feature's name.
    max_bins : int, default=64
        The largest number of bins of a feature.
    learning_rate : float, default=0.1
        How much of each tree is added.
    trees : int, default=2000
        The largest number of trees of a bag. Each bag stops early, based on the rows that it holds out.
    min_leaf : int or None, default=None
        The smallest number of rows in a leaf. None chooses it by the number of rows.
    l2 : float, default=1.0
        The L2 penalty on the leaves' values.
    bags : int, default=5
        How many models are averaged, each fitted without its own part of the rows.
    random_state : int, RandomState or None, default=0
        The seed for assigning rows to bags and sampling features.

    Attributes
    ----------
    shapes_ : DataFrame
        The intercept, and then what each bin of each feature adds.
    pairs_ : DataFrame
        What each cell of each pair adds. It is empty if no pair was kept.
    classes_ : ndarray of shape (2,)
        The class labels, sorted.
    n_features_in_ : int
        The number of features seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        The names of those features. It is defined only if all of them are strings.
    """

    _family = "additive"

    def __init__(
        self,
        *,
        pairs: int = 40,
        monotone: dict[str, int] | None = None,
        special_codes: list[float] | dict[str, list[float]] | None = None,
        max_bins: int = 64,
        learning_rate: float = 0.1,
        trees: int = 2000,
        min_leaf: int | None = None,
        l2: float = 1.0,
        bags: int = 5,
        random_state: Any = 0,
    ) -> None:
        self.pairs = pairs
        self.monotone = monotone
        self.special_codes = special_codes
        self.max_bins = max_bins
        self.learning_rate = learning_rate
        self.trees = trees
        self.min_leaf = min_leaf
        self.l2 = l2
        self.bags = bags
        self.random_state = random_state

    @property
    def shapes_(self) -> pd.DataFrame:
        return PrintedModel(self._as_stored()).shapes_frame()

    @property
    def pairs_(self) -> pd.DataFrame:
        printed = PrintedModel(self._as_stored())
        return printed.pairs_frame() if printed.pairs else pd.DataFrame()
