"""A monitoring result's tables, as people read them."""

from collections.abc import Iterable

import pandas as pd

from ...display.formats import count_text, p_text, share_text
from ...metrics.significance import Estimate
from ...validation.monitoring import CheckResult, Monitoring
from ...validation.monitoring.tables import periods_frame, ranking_metric
from .text import metric_name, period_ranges

_CHECKS = {
    "psi": "PSI",
    "missing_change": "change in the share of blanks",
    "unseen_share": "share of new levels",
    "out_of_range": "share outside the training range",
    "performance_drop": "drop from the validated figure",
    "odds_ratio": "factor by which the odds are off",
    "rate_gap": "gap between predicted and observed",
}


def as_shares(table: pd.DataFrame, names: Iterable[str]) -> pd.DataFrame:
    """With those of these columns that it has as percentages, and spaces in every name."""
    shares = {name: table[name].map(share_text) for name in names if name in table}
    return table.assign(**shares).rename(columns=lambda name: name.replace("_", " "))


def periods_table(result: Monitoring, headline: str) -> pd.DataFrame:
    frame, metric = periods_frame(result, headline), ranking_metric(headline)
    estimates = map(Estimate, frame[metric], frame[f"{metric}_low"], frame[f"{metric}_high"])
    frame[metric] = ["" if pd.isna(estimate.value) else str(estimate) for estimate in estimates]
    frame["rows"] = frame["rows"].map(count_text)
    shown = ["period", "rows", "psi", "approval_rate", "with_outcome", metric, "predicted", "observed", "result"]
    if result.weighted:
        shown.insert(2, "share")
    titles = {"psi": "score PSI", "approval_rate": "approved", metric: metric_name(headline)}
    table = frame.filter(shown).rename(columns=titles)
    return as_shares(table, ["share", "approved", "with_outcome", "predicted", "observed"])


def failures_table(result: Monitoring) -> pd.DataFrame:
    """A row for each reading that failed anywhere, with its figures where it was furthest past its limit."""
    alike: dict[tuple[str, str], list[CheckResult]] = {}
    for reading in result.failures:
        alike.setdefault((reading.subject, reading.check), []).append(reading)
    rows = []
    for (subject, check), readings in alike.items():
        worst = max(readings, key=lambda reading: reading.value - reading.limit)
        row = {"subject": subject, "reading": _CHECKS[check], "value": worst.value, "limit": worst.limit}
        if result.periods:
            overall = "overall" if readings[0].period is None else ""
            periods = period_ranges((reading.period for reading in readings), result)
            row |= {"worst": worst.period or "overall", "failed": ", ".join(filter(None, [overall, periods]))}
        rows.append(row)
    return pd.DataFrame(rows)


def stability_table(result: Monitoring) -> pd.DataFrame:
    table = result.columns.assign(past_limit=result.columns["past_limit"].str.replace("_", " "))
    table = as_shares(table, ["missing_before", "missing_now", "unseen_levels", "out_of_range"])
    return table.rename(columns={"psi": "PSI", "psi limit": "PSI limit"})


def rates_table(rates: pd.DataFrame) -> pd.DataFrame:
    """Of bands or of grades."""
    texts = rates.assign(rows=rates["rows"].map(count_text), jeffreys_p=rates["jeffreys_p"].map(p_text))
    table = as_shares(texts, ["upper", "share", "predicted", "observed", "allowed_gap"])
    return table.rename(columns={"upper": "up to", "jeffreys p": "Jeffreys p"})


def history_table(history: pd.DataFrame) -> pd.DataFrame:
    """From `monitoring_history`."""
    counts = {name: history[name].map(count_text) for name in ("rows", "predicted_positives", "observed_positives")}
    table = history.assign(**counts).drop(columns=["run_id", *history.columns[history.isna().all()]])
    titles = {
        "psi": "score PSI",
        "approval_rate": "approved",
        "gini": "Gini",
        "predicted_positives": "predicted",
        "observed_positives": "observed",
    }
    return as_shares(table.rename(columns=titles), ["approved"])
