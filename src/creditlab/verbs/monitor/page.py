"""A monitoring result as one page."""

from datetime import UTC, datetime

from ...display.html.page import render
from ...report.policy import back_test_blocks
from .advice import advice
from .charts import bands_figure, move_figure, score_figure, shifts_figure, trend_figures
from .report import MonitoringReport
from .tables import as_shares, failures_table, history_table, periods_table, rates_table, stability_table
from .text import answers, monitoring_verdict, yes_or_no


def monitoring_page(report: MonitoringReport) -> str:
    result = report.result
    bands = result.outcomes.bands if result.outcomes else None
    grades = result.outcomes.grades if result.outcomes else None
    shifts = [shifts_figure(report)] if len(report.diagnosis.shifts) else []
    return render(
        "monitoring.html",
        report=report,
        result=result,
        today=datetime.now(UTC).date(),
        yes_or_no=yes_or_no(report),
        verdict=monitoring_verdict(result),
        by_question=answers(report),
        steps=advice(report),
        failures=failures_table(result),
        periods=periods_table(result, report.headline) if result.periods else None,
        trends=trend_figures(report) if result.periods else [],
        moves=[move_figure(move, result) for move in report.diagnosis.moves],
        score_figures=[score_figure(result), *shifts],
        stability=stability_table(result),
        bands=None if bands is None else rates_table(bands),
        band_figures=[] if bands is None else [bands_figure(bands)],
        grades=list(back_test_blocks(grades)),
        groups=as_shares(result.groups, ["approved"]),
        history=history_table(report.history) if len(report.history) else None,
    )
