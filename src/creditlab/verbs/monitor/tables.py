"""The tables of a monitoring result, as people read them."""

from collections.abc import Iterable

import pandas as pd

from ...display.blocks import Table
from ...display.formats import cell_text, count_text, metric_name, p_text, share_text
from ...metrics.significance import Estimate
from ...validation.monitoring import CheckCode, CheckResult, Monitoring
from ...validation.monitoring.tables import periods_frame, ranking_metric
from .text import check_name, period_ranges, ranking_name, row_noun

_SHARE_CHECKS = (
    CheckCode.MISSING_CHANGE,
    CheckCode.UNSEEN_SHARE,
    CheckCode.OUT_OF_RANGE,
    CheckCode.RATE_GAP,
    CheckCode.LEVEL_GAP,
)
_BRIEF_ROWS = 12
_HEADINGS = {
    "approval_rate": "approved",
    "gini": "Gini",
    "jeffreys_p": "Jeffreys p",
    "observed_positives": "observed",
    "predicted_positives": "predicted",
    "psi": "score PSI",
    "upper": "up to",
}


def _readable(
    frame: pd.DataFrame, shares: Iterable[str], counts: Iterable[str] = ("rows",), **names: str
) -> pd.DataFrame:
    """Write the given columns as percentages and counts, and give every column its heading. `names` adds headings."""
    writers = dict.fromkeys(shares, share_text) | dict.fromkeys(counts, count_text)
    texts = frame.assign(**{name: frame[name].map(write) for name, write in writers.items() if name in frame})
    return texts.rename(columns=lambda name: (_HEADINGS | names).get(name, name.replace("_", " ")))


def periods_table(result: Monitoring, headline: str) -> Table:
    frame, metric = periods_frame(result, headline), ranking_metric(headline)
    estimates = map(Estimate, frame[metric], frame[f"{metric}_low"], frame[f"{metric}_high"])
    frame[metric] = ["" if pd.isna(estimate.value) else str(estimate) for estimate in estimates]
    shown = ["period", "rows", "psi", "approval_rate", "with_outcome", metric, "predicted", "observed"]
    shown += ["predicted_mean", "observed_mean", "result"]
    if result.weighted:
        shown.insert(2, "share")
    shares = ["share", "approval_rate", "with_outcome", "predicted", "observed"]
    headings = {"rows": f"{row_noun(result)}s", metric: ranking_name(headline)}
    return Table(_readable(frame.filter(shown), shares, **headings))


def failures_table(result: Monitoring) -> Table:
    """Return a row for each check that failed anywhere, with its values where it was furthest over its limit."""
    grouped: dict[tuple[str, CheckCode], list[CheckResult]] = {}
    for failure in result.failures:
        grouped.setdefault((failure.subject, failure.check), []).append(failure)
    rows = []
    for (subject, code), failures in grouped.items():
        worst = max(failures, key=lambda failure: failure.value - failure.limit)
        write = share_text if code in _SHARE_CHECKS else cell_text
        name = metric_name(subject) if code == CheckCode.PERFORMANCE_DROP else subject
        row = {"subject": name, "check": check_name(code), "value": write(worst.value), "limit": write(worst.limit)}
        if result.periods:
            overall = "overall" if failures[0].period is None else ""
            periods = period_ranges((failure.period for failure in failures), result)
            row |= {"worst in": worst.period or "overall", "failed in": ", ".join(filter(None, [overall, periods]))}
        rows.append(row)
    return Table(pd.DataFrame(rows), brief_rows=_BRIEF_ROWS)


def stability_table(result: Monitoring) -> Table:
    failed = [
        ", ".join(check_name(one.check) for one in result.stability if one.subject == name and one.failed)
        for name in result.columns["column"]
    ]
    shares = ["missing_before", "missing_now", "unseen_levels", "out_of_range"]
    headings = {"column": "feature", "psi": "PSI", "psi_limit": "PSI limit", "past_limit": "failed"}
    headings["unseen_levels"] = check_name(CheckCode.UNSEEN_SHARE)
    return Table(_readable(result.columns.assign(past_limit=failed), shares, **headings))


def moves_table(moves: pd.DataFrame) -> Table:
    return Table(_readable(moves, ["before", "now"], column="feature", before="in training"))


def groups_table(result: Monitoring) -> Table:
    return Table(_readable(result.groups, ["approved"], rows="applicants", now="impact ratio now"))


def rates_table(rates: pd.DataFrame) -> pd.DataFrame:
    """Write the predicted and observed rates of score bands or of grades as text."""
    shares = ["upper", "share", "predicted", "observed", "allowed_gap"]
    return _readable(rates.assign(jeffreys_p=rates["jeffreys_p"].map(p_text)), shares)


def history_table(history: pd.DataFrame) -> pd.DataFrame:
    """Write the earlier runs that `monitoring_history` returns as text, without the columns that are empty."""
    filled = history.drop(columns="run_id").dropna(axis="columns", how="all")
    return _readable(filled, ["approval_rate"], ["rows", "predicted_positives", "observed_positives"])
