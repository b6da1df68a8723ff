"""The printed scorecard."""

from dataclasses import dataclass
from typing import cast

import numpy as np
import pandas as pd

from ...scoring import StoredModel
from ...scoring.columns import Column
from ...scoring.features import Feature
from ...scoring.outputs import BinaryOutput
from ...scoring.scorers.scorecard import (
    Characteristic,
    ScorecardState,
    bins_of,
    earns_points,
    points_table,
)
from ..bins.names import bin_names
from .evidence import as_rows, class_counts, weights_of_evidence


@dataclass(frozen=True)
class CardColumn:
    """All that a scorecard knows of one column."""

    part: Characteristic
    feature: Feature
    column: Column
    points: np.ndarray  # (bins,)

    @property
    def name(self) -> str:
        return self.feature.name

    @property
    def on_card(self) -> bool:
        return earns_points(self.part)


@dataclass(frozen=True)
class LabelledRows:
    """Rows with known outcomes, other than those that the card was fitted on."""

    coded: np.ndarray  # (rows, raw columns)
    y: np.ndarray
    weight: np.ndarray | None = None


def scorecard_of(model: StoredModel) -> tuple[ScorecardState, BinaryOutput]:
    state = model.pipeline.state
    if state["kind"] != "scorecard" or model.output["task"] != "binary":
        raise TypeError(f"a {state['kind']} model has no points")
    return cast(ScorecardState, state), model.output


def base_points(model: StoredModel) -> int:
    return points_table(*scorecard_of(model))[0]


def card_columns(model: StoredModel) -> list[CardColumn]:
    """Return an entry for each feature, whether it is on the card or not."""
    state, output = scorecard_of(model)
    _, table = points_table(state, output)
    return [
        CardColumn(part, feature, model.columns[feature.source], points)
        for part, feature, points in zip(state["parts"], model.pipeline.features, table, strict=True)
    ]


def rates(weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each bin's share and positive rate, from (bins, 2) weights. An empty bin's rate is NaN."""
    held = weights.sum(axis=1)
    return held / held.sum(), weights[:, 1] / np.where(held > 0, held, np.nan)


def points_frame(model: StoredModel, test: LabelledRows | None = None) -> pd.DataFrame:
    """Return the points table: the base, then each bin of each feature on the card.

    The base, then each bin of each column on the card. Negatives and positives are rows; the rest is weighted.
    """
    columns = card_columns(model)
    counts, weights = columns[0].part["counts"], columns[0].part["weights"]
    base = {"column": "(base)", "bin": "every row", "points": base_points(model)}
    base |= _training_statistics(counts.sum(axis=0, keepdims=True), weights.sum(axis=0, keepdims=True), np.nan)
    if test:
        base |= _test_statistics(np.zeros(len(test.y), dtype=int), 1, test) | {"test_woe": np.nan}
    tables = [pd.DataFrame(base), *(_lines(column, test) for column in columns if column.on_card)]
    return pd.concat(tables, ignore_index=True)


def _lines(column: CardColumn, test: LabelledRows | None) -> pd.DataFrame:
    part, feature = column.part, column.feature
    lines: dict[str, object] = {"column": column.name, "bin": bin_names(part, feature, column.column)}
    lines["points"] = column.points
    lines |= _training_statistics(part["counts"], part["weights"], part.get("observed_woe", part["woe"]))
    if test:
        lines |= _test_statistics(bins_of(part, feature.compute(test.coded[:, feature.source])), len(part["woe"]), test)
    return pd.DataFrame(lines)


def _training_statistics(counts: np.ndarray, weights: np.ndarray, woe: np.ndarray | float) -> dict[str, object]:
    share, bad_rate = rates(weights)
    return {"negatives": counts[:, 0], "positives": counts[:, 1], "woe": woe, "share": share, "bad_rate": bad_rate}


def _test_statistics(bins: np.ndarray, size: int, test: LabelledRows) -> dict[str, object]:
    weights = class_counts(bins, test.y, size, test.weight)
    share, bad_rate = rates(weights)
    woe = weights_of_evidence(as_rows(weights, class_counts(bins, test.y, size)))["woe"]
    return {"test_woe": np.where(share > 0, woe, np.nan), "test_share": share, "test_bad_rate": bad_rate}


def information_values(model: StoredModel) -> pd.DataFrame:
    """Return every feature's information value, and why it was kept or dropped."""
    rows = [
        {
            "column": column.name,
            "information_value": column.part["information_value"],
            "coefficient": column.part["coefficient"] + 0.0,  # turns -0.0 into 0.0
            "card": "kept" if column.on_card else "dropped",
            "why": column.part["why"],
        }
        for column in card_columns(model)
    ]
    return pd.DataFrame(rows).sort_values("information_value", ascending=False, ignore_index=True)
