"""Partial dependence (Friedman, 2001), in which "missing" is treated as one more value of a feature."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...prepare.row_metadata import or_ones
from ...prepare.weighted import quantiles
from ...scoring import StoredModel
from ...scoring.outputs import output_columns
from ..evidence import HoldoutSet
from .importance import evenly_by_weight

ROWS = 50  # scored at each value of a feature
_QUANTILES = np.linspace(0.05, 0.95, 7)  # the quantiles at which a numeric feature is tried
_MOST_VALUES = 8


@dataclass(frozen=True)
class Effect:
    """The mean prediction for a set of rows, when one column is set to a value and the others stay as they are."""

    column: str
    ordered: bool  # the values rise, as numbers or as ordered categories
    values: list[float] | list[str]
    means: pd.DataFrame  # a line for each value, and a column for each output, such as each class's probability
    if_blank: pd.Series  # the means when the feature is missing
    as_they_are: pd.Series  # the means with the feature unchanged
    blank_share: float  # the share of missing values in the test set


class Effects:
    """Computes the partial dependence of one model's features on its test set."""

    def __init__(self, model: StoredModel, test: HoldoutSet) -> None:
        self._model = model
        self._coded = model.read(test.frame)
        self._weight = or_ones(test.metadata.weight, len(test.y))
        # Rows are sampled evenly over the scores, so that their mean is close to that of the whole test set.
        by_score = np.argsort(_outputs(test.predicted).iloc[:, 0].to_numpy(), kind="stable")
        self._rows = self._coded[by_score[evenly_by_weight(self._weight[by_score], ROWS)]]
        self._as_they_are = self._predicted(self._rows).mean()
        self._positions = {model.columns[j].name: j for j in model.used}

    def __contains__(self, column: str) -> bool:
        return column in self._positions

    def for_column(self, name: str) -> Effect:
        position = self._positions[name]
        column = self._model.columns[position]
        codes = self._codes_to_try(position)
        rows = np.tile(self._rows, (len(codes) + 1, 1))
        rows[:, position] = np.repeat([*codes, np.nan], ROWS)
        means = self._predicted(rows).groupby(np.arange(len(rows)) // ROWS).mean()
        features = [feature for feature in self._model.pipeline.features if feature.source == position]
        return Effect(
            column=name,
            ordered=not column.nominal or any(feature.ordered or feature.ranks for feature in features),
            values=[column.levels[int(code)] for code in codes] if column.nominal else codes.tolist(),
            means=means.iloc[:-1],
            if_blank=means.iloc[-1],
            as_they_are=self._as_they_are,
            blank_share=float(np.average(np.isnan(self._coded[:, position]), weights=self._weight)),
        )

    def _codes_to_try(self, position: int) -> np.ndarray:
        """Return the values to try in rising order: the most common categories, all of a few numbers, or quantiles."""
        column = self._model.columns[position]
        known = ~np.isnan(self._coded[:, position])
        values, weight = self._coded[known, position], self._weight[known]
        if column.nominal:
            held = np.bincount(values.astype(int), weight, len(column.levels))[: len(column.levels)]
            return np.sort(np.argsort(-held, kind="stable")[:_MOST_VALUES])
        distinct = np.unique(values)
        if len(distinct) <= _MOST_VALUES:
            return distinct
        spread = np.unique(quantiles(values, _QUANTILES, weight))
        # Where nearly all rows share one value, it is the others that matter.
        return spread if len(spread) > 2 else np.union1d(spread, quantiles(distinct, _QUANTILES))

    def _predicted(self, coded: np.ndarray) -> pd.DataFrame:
        return _outputs(pd.DataFrame(output_columns(self._model.output, self._model.pipeline.score(coded))))


def _outputs(predicted: pd.DataFrame) -> pd.DataFrame:
    """Select the outputs of `predict` that can be averaged."""
    by_class = predicted.filter(regex="^probability_")
    if by_class.shape[1]:
        return by_class
    return predicted[[next(name for name in ("probability", "risk", "prediction") if name in predicted)]]
