"""An additive model's tables on the scale that users get: calibrated log-odds, or the target's own units."""

from dataclasses import dataclass
from typing import cast

import numpy as np
import pandas as pd

from ...scoring import StoredModel
from ...scoring.outputs import log_odds
from ...scoring.scorers.additive import AdditiveState, Pair, Shape, used_features
from ...scoring.scorers.scorecard import Bins
from ..bins.names import bin_names
from .tables import effect_size


@dataclass(frozen=True)
class NamedBins:
    column: str
    bins: Bins
    names: list[str]


@dataclass(frozen=True)
class PrintedTable:
    """A column's table or a pair's. Its arrays have one axis for each of `axes`."""

    axes: list[NamedBins]
    scores: np.ndarray
    rows: np.ndarray
    shares: np.ndarray
    size: float  # the standard deviation of what it adds

    def lines(self) -> pd.DataFrame:
        cells = pd.MultiIndex.from_product([axis.names for axis in self.axes])
        lines: dict[str, object] = {}
        for position, (prefix, axis) in enumerate(zip(("", "second_"), self.axes, strict=False)):
            lines |= {f"{prefix}column": axis.column, f"{prefix}bin": cells.get_level_values(position)}
        numbers = {"score": self.scores.ravel(), "rows": self.rows.ravel(), "share": self.shares.ravel()}
        return pd.DataFrame(lines | numbers)


class PrintedModel:
    """An additive model's tables for display. `shapes` and `pairs` are each sorted by size, largest first."""

    def __init__(self, model: StoredModel) -> None:
        self._model = model
        state = cast(AdditiveState, model.pipeline.state)
        self._rows = int(state["shapes"][0]["rows"].sum())
        self._slope = 1.0
        self.intercept = state["intercept"]
        if model.output["task"] == "binary":
            self._slope = model.output["slope"]
            self.intercept = float(log_odds(model.output, np.asarray(state["intercept"])))
        shapes = [self._table(state["shapes"][j], {j: state["shapes"][j]}) for j in sorted(used_features(state))]
        pairs = [self._table(pair, dict(zip(pair["features"], pair["bins"], strict=True))) for pair in state["pairs"]]
        self.shapes = sorted(shapes, key=lambda table: -table.size)
        self.pairs = sorted(pairs, key=lambda table: -table.size)

    def shapes_frame(self) -> pd.DataFrame:
        first = {"column": "(intercept)", "bin": "every row", "score": self.intercept, "rows": self._rows, "share": 1.0}
        return pd.concat([pd.DataFrame([first]), *(shape.lines() for shape in self.shapes)], ignore_index=True)

    def pairs_frame(self) -> pd.DataFrame:
        return pd.concat([pair.lines() for pair in self.pairs], ignore_index=True)

    def _table(self, table: Shape | Pair, bins_by_feature: dict[int, Bins]) -> PrintedTable:
        axes = []
        for j, bins in bins_by_feature.items():
            feature = self._model.pipeline.features[j]
            axes.append(NamedBins(feature.name, bins, bin_names(bins, feature, self._model.columns[feature.source])))
        size = abs(self._slope) * effect_size(table)
        return PrintedTable(axes, self._slope * table["values"], table["rows"], table["shares"], size)
