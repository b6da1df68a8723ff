"""A monitoring result as data frames of plain numbers."""

from dataclasses import asdict
from typing import Any

import pandas as pd

from ...metrics.significance import UNKNOWN, Estimate
from .diagnosis import Diagnosis
from .results import Monitoring, Period


def ranking_metric(headline: str) -> str:
    """Lenders follow an AUC as a Gini."""
    return "gini" if headline == "roc_auc" else headline


def as_ranking_metric(estimate: Estimate, headline: str) -> Estimate:
    return estimate.scaled(2).shifted(-1) if headline == "roc_auc" else estimate


def periods_frame(result: Monitoring, headline: str) -> pd.DataFrame:
    """A row for each period. A figure that needs outcomes is blank while the period awaits them."""
    return pd.DataFrame([_period_row(period, headline) for period in result.periods])


def _period_row(period: Period, headline: str) -> dict[str, Any]:
    psi, outcomes = period.stability[0], period.outcomes
    row = {"period": period.name, "rows": period.rows, "share": period.share, "psi": psi.value, "psi_limit": psi.limit}
    if period.decisions:
        row["approval_rate"] = period.decisions.approval_rate
    row["with_outcome"] = period.with_outcome
    row |= as_ranking_metric(outcomes.performance if outcomes else UNKNOWN, headline).named(ranking_metric(headline))
    if outcomes and outcomes.rates:
        row |= {"predicted": outcomes.rates.predicted, **outcomes.rates.observed.named("observed")}
    elif period.decisions:
        row |= {"predicted": period.decisions.predicted, **UNKNOWN.named("observed")}
    return row | {"result": period.result}


def readings_frame(result: Monitoring) -> pd.DataFrame:
    return pd.DataFrame([asdict(reading) | {"failed": reading.failed} for reading in result.readings])


def moves_frame(diagnosis: Diagnosis) -> pd.DataFrame:
    """The shares before and now of every column that moved."""
    rows = [(move.column, *row) for move in diagnosis.moves for row in move.shares.itertuples(index=False)]
    return pd.DataFrame(rows, columns=["column", "values", "before", "now"])
