"""The section on why each column of the data is in the model, or out of it."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from ....data.schema.kinds import USED
from ....display.blocks import Block, Table, Text
from ....display.formats import metric_name
from ....errors import listing
from ....models.scorecard.card import card_columns
from ....report.model.data import correlation_blocks
from ....report.row_names import importance_note
from ....scoring.columns import raw_names
from ..data import DocumentData

_MOST_NAMED = 8
_ROLES = {
    "target": "it is what the model predicts",
    "event time": "it is part of what the model predicts",
    "id": "it identifies the row",
    "group": "it identifies the customer, whose rows stay on the same side of every split",
    "fold": "it gives the folds of the cross-validation",
    "time": "it puts the rows in time order",
    "weight": "it is the sampling weight",
    "benchmark": "it is the score to beat, and never a feature",
    "protected": "it is protected, and used only to measure fairness",
    "loss rate": "it is used only to work out profit",
    "margin": "it is used only to work out profit",
    "dropped": "the author left it out, with data.drop",
}
_UNUSED_BY_FAMILY = {
    "baseline": "the baseline uses no features",
    "logistic": "stepwise selection left it out",
    "elastic_net": "the penalty shrank its coefficient to 0",
    "scorecard": "it earns no points",
    "ensemble": "no member of the blend uses it",
    **dict.fromkeys(("tree", "forest", "boosting", "additive"), "no split uses it"),
}


def feature_blocks(data: DocumentData) -> Iterator[Block]:
    """Yield the reason for every column, and the strongest correlations."""
    table, used, offered = column_reasons(data), data.details.used_features, data.summary.offered_columns
    unused = [f"'{name}'" for name in offered if name not in used]
    left_out = f" It leaves out {listing(unused, _MOST_NAMED)}." if unused else ""
    yield Text(f"The model uses {len(used)} of the {len(offered)} available features.{left_out}")
    yield Table(table)
    if "information value" in table:
        yield Text("The information value is from the data checks, which use their own bins and not a model's.", "note")
    if "importance" in table:
        metric = metric_name(data.summary.task.headline)
        said = f"Importance is how much worse the {metric} is when the feature is shuffled."
        yield Text(f"{said} {importance_note(data.summary)}", "note")
    yield from correlation_blocks(data.summary)


def column_reasons(data: DocumentData) -> pd.DataFrame:
    """Return a row for every column: the model's features by importance, then unused features, then the rest."""
    summary, used = data.summary, data.details.used_features
    on_the_card = _scorecard_reasons(data)
    rows = []
    for column in summary.profile["columns"]:
        name = column["column"]
        if column["kind"] in USED:
            why = on_the_card.get(name) or _search_reason(data, name, name in used)
        else:
            why = _ROLES.get(column["kind"]) or column["left_out_because"]
        if fed := [f"'{one.name}'" for one in data.model.derived if name in raw_names([one])]:
            why = f"{why}; it feeds {listing(fed)}"
        rows.append(
            {
                "column": name,
                "in the model": "yes" if name in used else "no",
                "why": why,
                "information value": column.get("information_value"),
                "importance": data.details.importance.get(name) if name in used else None,
                "offered": column["kind"] in USED,
            }
        )

    def order(row: dict[str, Any]) -> tuple[bool, bool, float]:
        return row["column"] not in used, not row["offered"], -(row["importance"] or 0)

    return pd.DataFrame(sorted(rows, key=order)).drop(columns="offered").dropna(axis="columns", how="all")


def _scorecard_reasons(data: DocumentData) -> dict[str, str]:
    if data.model.pipeline.state["kind"] != "scorecard":
        return {}
    return {column.column.name: column.part.get("why", "") for column in card_columns(data.model)}


def _search_reason(data: DocumentData, name: str, is_used: bool) -> str:
    summary, named = data.summary, data.origin.config.selection.columns
    if is_used:
        if named:
            return "the author named it in selection.columns"
        return "forward selection chose it, by cross-validation" if summary.columns else "the fitted model uses it"
    is_prepared = any(data.model.columns[feature.source].name == name for feature in data.model.pipeline.features)
    if is_prepared or not (named or summary.columns):
        return _UNUSED_BY_FAMILY.get(summary.family, "it has no effect in the fitted model")
    return "selection.columns leaves it out" if named else "forward selection did not choose it"
