"""Partial dependence (Friedman, 2001). A missing value and each special code are tried apart from the others."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...data.checks.binned_codes import bins_of_column
from ...data.checks.extremes import likely_codes
from ...models.common.rare_categories import common_categories
from ...prepare.row_metadata import or_ones
from ...prepare.weighted import quantiles
from ...scoring import StoredModel
from ..evidence import HoldoutSet
from .importance import evenly_by_weight

ROWS = 50  # scored at each value of a feature
# The tails are tried closely, since that is often where the risk is.
_QUANTILES = np.array([0.005, 0.02, 0.05, *np.linspace(0.1, 0.9, 9), 0.95, 0.98, 0.995])
_MOST_CATEGORIES = 30


@dataclass(frozen=True)
class Effect:
    """The mean prediction for a set of rows, when one column is set to a value and the others stay as they are."""

    column: str
    ordered: bool  # the values rise, as numbers or as ordered categories
    values: list[float] | list[str]
    means: pd.DataFrame  # a line for each value, and a column for each output, such as each class's probability
    at_codes: pd.DataFrame  # the same for each special code, which is the index
    if_blank: pd.Series  # the means when the feature is missing
    as_they_are: pd.Series  # the means with the feature unchanged
    has_blanks: bool  # in the test set


class Effects:
    """Computes the partial dependence of one model's features on its test set, with the model's policy."""

    def __init__(self, model: StoredModel, test: HoldoutSet) -> None:
        self._model = model
        self._coded = model.read(test.frame)
        self._weight = or_ones(test.metadata.weight, len(test.y))
        # Rows are sampled evenly over the scores, so that their mean is close to that of the whole test set.
        by_score = np.argsort(_outputs(test.predicted).iloc[:, 0].to_numpy(), kind="stable")
        self.positions = by_score[evenly_by_weight(self._weight[by_score], ROWS)]
        self._rows = self._coded[self.positions]
        self._as_they_are = self._predicted(self._rows).mean()
        self._columns = {model.columns[j].name: j for j in model.used}
        self._means: dict[tuple[int, bytes], pd.DataFrame] = {}

    def __contains__(self, column: str) -> bool:
        return column in self._columns

    def for_column(self, name: str, like: Effect | None = None) -> Effect:
        """Return a column's effect. With `like`, it is tried at the values of another model's effect."""
        position = self._columns[name]
        column = self._model.columns[position]
        if column.nominal:
            tried, codes = self._categories_to_try(position, like), []
        elif like and like.ordered and not any(isinstance(value, str) for value in like.values):
            tried, codes = np.array(like.values), list(like.at_codes.index)
        else:
            tried, codes = self._numbers_to_try(position)
        means = self._means_at(position, np.array([*tried, *codes, np.nan]))
        features = [feature for feature in self._model.pipeline.features if feature.source == position]
        return Effect(
            column=name,
            ordered=not column.nominal or any(feature.ordered or feature.ranks for feature in features),
            values=[column.levels[int(code)] for code in tried] if column.nominal else tried.tolist(),
            means=means.iloc[: len(tried)],
            at_codes=means.iloc[len(tried) : -1].set_axis(codes),
            if_blank=means.iloc[-1],
            as_they_are=self._as_they_are,
            has_blanks=bool(np.isnan(self._coded[:, position]).any()),
        )

    def _means_at(self, position: int, settings: np.ndarray) -> pd.DataFrame:
        """Return the mean prediction at each setting of a column. A page asks twice for most of them."""
        key = position, settings.tobytes()
        if key not in self._means:
            rows = np.tile(self._rows, (len(settings), 1))
            rows[:, position] = np.repeat(settings, ROWS)
            self._means[key] = self._predicted(rows).groupby(np.arange(len(rows)) // ROWS).mean()
        return self._means[key]

    def _known(self, position: int) -> tuple[np.ndarray, np.ndarray]:
        """Return a column's values that are not missing, and their weights."""
        known = ~np.isnan(self._coded[:, position])
        return self._coded[known, position], self._weight[known]

    def _categories_to_try(self, position: int, like: Effect | None) -> np.ndarray:
        """Return the codes of the most common categories, in their own order. A rare one is never named."""
        column = self._model.columns[position]
        values, weight = self._known(position)
        held = np.bincount(values.astype(int), weight, len(column.levels))[: len(column.levels)]
        named = like.values if like else common_categories(self._model, column)
        by_weight = np.argsort(-held, kind="stable")
        return np.sort(by_weight[np.isin(column.levels, named)[by_weight]][:_MOST_CATEGORIES])

    def _numbers_to_try(self, position: int) -> tuple[np.ndarray, list[float]]:
        """Return ordinary values in rising order, with one in each bin of a scorecard, and the special codes."""
        values, weight = self._known(position)
        all_bins = [bins for bins in bins_of_column(self._model.pipeline, position) if bins and "edges" in bins]
        codes = {float(code) for found in likely_codes(values) for code in found}
        codes |= {float(code) for bins in all_bins for code in bins["special"]}
        is_ordinary = ~np.isin(values, list(codes))
        values, weight = values[is_ordinary], weight[is_ordinary]
        tried = distinct = np.unique(values)
        if len(distinct) > len(_QUANTILES):
            tried = np.unique(quantiles(values, _QUANTILES, weight))
            if 2 * len(tried) < len(_QUANTILES):  # where nearly all rows share one value, the others matter
                tried = np.union1d(tried, quantiles(distinct, _QUANTILES))
        if all_bins and self._model.pipeline.state["kind"] == "scorecard":
            bin_of = np.searchsorted(all_bins[0]["edges"], distinct, side="right")
            missed = np.setdiff1d(bin_of, bin_of[np.isin(distinct, tried)])
            tried = np.union1d(tried, [distinct[bin_of == one][(bin_of == one).sum() // 2] for one in missed])
        return _rounded(tried, codes), sorted(codes)

    def _predicted(self, coded: np.ndarray) -> pd.DataFrame:
        return _outputs(pd.DataFrame(self._model.outputs(coded, self._model.pipeline.score(coded))))


def _rounded(values: np.ndarray, codes: set[float]) -> np.ndarray:
    """Round to four significant digits, or as many as keep the values apart, so that a page names what was scored."""
    for digits in range(4, 16):
        rounded = [float(f"{value:.{digits}g}") for value in values]
        if len(set(rounded) - codes) == len(values):
            return np.array(rounded)
    return values


def _outputs(predicted: pd.DataFrame) -> pd.DataFrame:
    """Select the outputs of `predict` that can be averaged."""
    by_class = predicted.filter(regex="^probability_")
    if by_class.shape[1]:
        return by_class
    # Unlike the risk, the chance of default by the last time also follows the age and any competing exit.
    names = "probability", *predicted.filter(regex="^default_").columns[-1:], "risk", "prediction"
    return predicted[[next(name for name in names if name in predicted)]]
