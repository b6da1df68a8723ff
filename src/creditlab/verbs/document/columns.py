"""Why each column of the data is in the model, or out of it."""

from typing import Any

import pandas as pd

from ...data.schema.kinds import USED
from ...models.scorecard.card import card_columns
from ...scoring.usage import used_columns
from .data import DocumentData

_ROLES = {
    "target": "it is what the model predicts",
    "event time": "it is part of what the model predicts",
    "id": "it names the row",
    "group": "it names the customer, whose rows stay on one side of every split",
    "time": "it puts the rows in time order",
    "weight": "it says how many of the population a row stands for",
    "benchmark": "it is the score to beat, and never a predictor",
    "protected": "it is protected: kept for the audit, and never a predictor",
    "loss rate": "it serves to work out profit",
    "margin": "it serves to work out profit",
    "dropped": "the author left it out, with data.drop",
}


def column_reasons(dossier: DocumentData) -> pd.DataFrame:
    """A row for every column: those in the model by their importance, those that the search left, then the rest."""
    summary, model = dossier.summary, dossier.model
    used = {model.columns[j].name for j in used_columns(model.pipeline)}
    on_the_card = _scorecard_reasons(dossier)
    rows = []
    for column in summary.profile["columns"]:
        name = column["column"]
        if column["kind"] in USED:
            why = on_the_card.get(name) or _why_the_search(dossier, name, name in used)
        else:
            why = _ROLES.get(column["kind"]) or column["left_out_because"]
        rows.append(
            {
                "column": name,
                "in the model": "yes" if name in used else "no",
                "why": why,
                "information value": column.get("information_value"),
                "importance": summary.importance.get(name) if name in used else None,
                "offered": column["kind"] in USED,
            }
        )
    table = pd.DataFrame(sorted(rows, key=_order)).drop(columns="offered")
    return table.dropna(axis="columns", how="all")


def _order(row: dict[str, Any]) -> tuple[bool, bool, float]:
    return row["in the model"] == "no", not row["offered"], -(row["importance"] or 0)


def _scorecard_reasons(dossier: DocumentData) -> dict[str, str]:
    if dossier.model.pipeline.state["kind"] != "scorecard":
        return {}
    return {column.column.name: column.part.get("why", "") for column in card_columns(dossier.model)}


def _why_the_search(dossier: DocumentData, name: str, is_used: bool) -> str:
    summary, named = dossier.summary, dossier.origin.config.selection.columns
    features = dossier.model.pipeline.features
    is_prepared = any(dossier.model.columns[feature.source].name == name for feature in features)
    if not is_used:
        if is_prepared or not (named or summary.columns):
            return _why_unused(dossier)
        return "selection.columns leaves it out" if named else "forward selection did not choose it"
    if named:
        return "the author named it in selection.columns"
    if summary.columns:
        return "forward selection chose it, by cross-validated score"
    return "it was offered, and the fit uses it"


def _why_unused(dossier: DocumentData) -> str:
    by_family = {
        "baseline": "the baseline uses no column",
        "logistic": "stepwise selection left it out",
        "elastic_net": "the penalty shrank its coefficient to 0",
        "scorecard": "it earns no points",
        "ensemble": "no member of the blend uses it",
        **dict.fromkeys(("tree", "forest", "boosting", "additive"), "no split uses it"),
    }
    return by_family.get(dossier.summary.family, "it was offered, and the fit gives it no effect")
