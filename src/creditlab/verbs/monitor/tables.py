"""The tables of a monitoring result, as people read them."""

from typing import Any

import pandas as pd

from ...display.blocks import NumberCell, Table
from ...display.charts import Kind
from ...display.formats import metric_name, number_text
from ...metrics.significance import Estimate
from ...validation.monitoring import SCORE, CheckCode, CheckResult, Monitoring
from ...validation.monitoring.diagnosis import Diagnosis
from ...validation.monitoring.results import OutcomeChecks
from ...validation.monitoring.tables import as_ranking_metric, in_ranking_units, moves_frame, ranking_metric
from .names import (
    WHOLE_FILE,
    basis,
    check_name,
    level_name,
    period_ranges,
    reasons,
    row_noun,
    subject_name,
)
from .report import MonitoringReport

_NUMBER_CHECKS = (CheckCode.PSI, CheckCode.PERFORMANCE_DROP, CheckCode.ODDS_RATIO)  # the others measure shares
_BRIEF_ROWS = 12
_SHARES = (
    *("share", "approval_rate", "approved", "with_outcome", "predicted", "observed", "allowed_gap"),
    *("before", "now", "missing_before", "missing_now", "unseen_levels", "out_of_range"),
)
_KINDS: dict[str, Kind] = {
    **dict.fromkeys(_SHARES, "share"),
    **dict.fromkeys(("rows", "predicted_positives", "observed_positives"), "count"),
    "jeffreys_p": "p",
    "t_test_p": "p",
}
_HEADINGS = {
    "approval_rate": "approved",
    "column": "feature",
    "jeffreys_p": "Jeffreys p",
    "observed_positives": "observed",
    "predicted_positives": "predicted",
    "psi": "score PSI",
    "t_test_p": "paired t-test p",
}


def _table(frame: pd.DataFrame, title: str, brief_rows: int | None = None, **headings: str) -> Table:
    """Give each column its usual kind and heading, unless `headings` has another."""
    names = {name: (_HEADINGS | headings).get(name) or metric_name(name) for name in frame.columns}
    return Table(frame, title, kinds=_KINDS, headings=names, brief_rows=brief_rows)


def periods_table(report: MonitoringReport) -> Table:
    """Return a row for each period, then for the latest periods together, and last for the whole file."""
    result, rows = report.result, []
    for period in result.periods:
        row = {"period": period.name, "result": period.result, "rows": period.rows, "share": period.share}
        row |= {"psi": period.stability[0].value, "with_outcome": period.with_outcome}
        if period.decisions:
            row |= {"approval_rate": period.decisions.approval_rate, "predicted": period.decisions.predicted}
        rows.append(row | _outcome_cells(report, period.outcomes) | {"reason": reasons(report, period.failures)})
    for latest in result.latest:
        checks = latest.outcomes.readings
        cells = _outcome_cells(report, latest.outcomes, {one.check for one in checks})
        row = {"period": latest.name, "rows": latest.rows, **cells, **_result_cells(report, checks)}
        if row["result"] == "passed" and len(checks) == 1:
            row["result"] = f"{subject_name(report, checks[0])} passed"
        rows.append(row)
    row = {"period": WHOLE_FILE, "rows": result.rows, "psi": result.stability[0].value}
    row |= {"approval_rate": result.decisions.approval_rate} if result.decisions else {}
    whole = [one for one in result.readings if one.period is None]
    row |= _outcome_cells(report, result.outcomes) | _result_cells(report, whole)
    if row["result"] == "passed" and (result.too_few_rows or not result.outcomes or result.outcomes.not_judged):
        row["result"] = "too few rows" if result.too_few_rows else "passed in part"
    rows.append(row)

    shown = ["period", "result", "rows", *(["share"] if result.weighted else []), "psi", "approval_rate"]
    shown += ["with_outcome"] if any(period.with_outcome < 1 for period in result.periods) else []
    shown += [ranking_metric(report.headline), "predicted", "observed", "predicted_mean", "observed_mean"]
    frame = pd.DataFrame(rows).filter(shown + (["reason"] if result.failures else [])).dropna(axis=1, how="all")
    unit = "events in 1,000 rows" if report.summary.task.name == "survival" else level_name(report)
    headings = {f"{side}_mean": f"{side} {unit}" for side in ("predicted", "observed")}
    return _table(frame, "Results by period", None, rows=f"{row_noun(result)}s", **headings)


def _outcome_cells(
    report: MonitoringReport, outcomes: OutcomeChecks | None, checked: set[CheckCode] | None = None
) -> dict[str, Any]:
    """Return the performance and the level, or only those that were `checked`."""
    cells: dict[str, Any] = {}
    if outcomes and (checked is None or CheckCode.PERFORMANCE_DROP in checked):
        cells[ranking_metric(report.headline)] = as_ranking_metric(outcomes.performance, report.headline)
    if outcomes and (checked is None or outcomes.level_check in checked):
        observed, predicted = outcomes.mean_outcomes
        if outcomes.rates:
            return cells | {"predicted": predicted, "observed": observed}
        for side, mean in (("predicted", predicted), ("observed", observed)):
            # These have the unit and the digits of `level_text`, which the sentences use.
            is_rate = report.summary.task.name == "survival"
            text = f"{1000 * mean:,.1f}" if is_rate else number_text(mean)
            cells[f"{side}_mean"] = NumberCell(1000 * mean if is_rate else mean, text=text)
    return cells


def _result_cells(report: MonitoringReport, checks: list[CheckResult]) -> dict[str, str]:
    failures = [one for one in checks if one.failed]
    return {"result": "FAILED" if failures else "passed", "reason": reasons(report, failures)}


def failures_table(report: MonitoringReport) -> Table:
    """Return a row for each check that failed anywhere, with the values that the findings cite, or else its worst."""
    result = report.result
    grouped: dict[tuple[str, CheckCode], list[CheckResult]] = {}
    for failure in report.ordered_failures:
        grouped.setdefault((failure.subject, failure.check), []).append(failure)
    cited = [problem.episode.evidence for problem in report.diagnosis.problems]
    rows = []
    for (_, code), failures in grouped.items():
        shown = next((one for one in failures if one in cited), max(failures, key=lambda one: one.excess))
        row: dict[str, Any] = {"subject": subject_name(report, shown), "check": check_name(code)}
        for name, value in (("value", shown.value), ("limit", shown.limit)):
            value = in_ranking_units(value, report.headline) if code == CheckCode.PERFORMANCE_DROP else value
            row[name] = NumberCell(value, "number" if code in _NUMBER_CHECKS else "share")
        if result.periods:
            row |= {"measured in": shown.period or WHOLE_FILE, "failed in": _where_failed(failures, result)}
        rows.append(row)
    return Table(pd.DataFrame(rows), "Checks over their limits", brief_rows=_BRIEF_ROWS)


def _where_failed(failures: list[CheckResult], result: Monitoring) -> str:
    names = {one.period for one in failures}
    alone = period_ranges(names, result)
    together = [f"{latest.name} together" for latest in result.latest if latest.name in names and latest.name != alone]
    return "; ".join(filter(None, [alone, *together, WHOLE_FILE if None in names else ""]))


def stability_table(result: Monitoring) -> Table:
    failed = [
        ", ".join(check_name(one.check) for one in result.stability if one.subject == name and one.failed)
        for name in result.columns["column"]
    ]
    frame = result.columns.assign(past_limit=failed).replace({"column": {SCORE: "the score"}})
    headings = {"psi": "PSI", "psi_limit": "PSI limit", "past_limit": "failed", "missing_before": "missing in training"}
    headings["unseen_levels"] = check_name(CheckCode.UNSEEN_SHARE)
    return _table(frame, f"Stability in {WHOLE_FILE}", None, **headings)


def moves_table(diagnosis: Diagnosis, result: Monitoring) -> Table:
    frame = moves_frame(diagnosis)
    if result.periods:
        frame["measured in"] = frame["column"].map({one.column: basis(one.periods, result) for one in diagnosis.moves})
    return _table(frame, "Shares in training and now", before="in training")


def shifts_table(report: MonitoringReport) -> Table:
    diagnosis = report.diagnosis
    effects = [Estimate(*ends) for ends in diagnosis.shifts[["shift", "shift_low", "shift_high"]].to_numpy().tolist()]
    unit = "log odds of default" if report.result.decisions else "score"
    heading = f"change in the {unit} in {basis(diagnosis.periods, report.result)}"
    frame = pd.DataFrame({"feature": diagnosis.shifts["column"], heading: effects})
    return Table(frame, "Effects on the score", kinds={heading: "difference"})


def groups_table(result: Monitoring) -> Table:
    frame = result.groups.rename(columns={"now": "impact ratio now"})
    return _table(frame, "Impact ratios", column="column", rows="applicants")


def bands_table(bands: pd.DataFrame) -> Table:
    return _table(bands, f"Score bands in {WHOLE_FILE}")


def history_block(history: pd.DataFrame) -> Table:
    """Return the earlier runs that `monitoring_history` gives, without the columns that are empty."""
    filled = history.drop(columns="run_id").replace({"reason": {"": None}}).dropna(axis="columns", how="all")
    numbers = {"version": pd.to_numeric(filled["version"]).astype("Int64")} if "version" in filled else {}
    order = list(dict.fromkeys(["when", "result", *filled.columns]))
    return _table(filled.assign(**numbers)[order], "Monitoring runs")
