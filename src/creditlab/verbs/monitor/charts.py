"""The charts of the monitoring page."""

import pandas as pd

from ...display.charts import Axis, Figure, Reference, Series
from ...validation.monitoring import Monitoring
from ...validation.monitoring.moves import Move
from ...validation.monitoring.tables import as_ranking_metric, periods_frame, ranking_metric
from .report import MonitoringReport
from .text import metric_name, period_ranges

_SHOWN_SHIFTS = 12
_PERIOD = Axis("Period", "text")
_FROM_ZERO = (0, None)


def trend_figures(report: MonitoringReport) -> list[Figure]:
    result, headline = report.result, report.headline
    frame = periods_frame(result, headline)
    periods = frame["period"]

    def estimates(label: str, name: str) -> Series:
        return Series(label, periods, frame[name], "marked", low=frame[f"{name}_low"], high=frame[f"{name}_high"])

    psi = [Series("PSI", periods, frame["psi"], "marked"), Series("limit", periods, frame["psi_limit"])]
    figures = [
        _volume(frame, result),
        Figure("How far the score has moved", _PERIOD, Axis("PSI", limits=_FROM_ZERO), psi),
    ]
    if result.decisions_before:
        approved = Series("", periods, frame["approval_rate"], "marked")
        before = Reference("at validation", y=result.decisions_before.approval_rate)
        figures.append(Figure("Approval rate", _PERIOD, Axis("Approved", "share"), [approved], [before]))
    if result.outcomes:
        name, ranking = metric_name(headline), estimates("", ranking_metric(headline))
        before = Reference("at validation", y=as_ranking_metric(result.outcomes.validated, headline).value)
        figures.append(Figure(f"{name}, with its 95% interval", _PERIOD, Axis(name), [ranking], [before]))
    if "predicted" in frame:
        rates = [Series("predicted", periods, frame["predicted"], "marked")]
        if result.outcomes:
            rates.append(estimates("observed", "observed"))
        title = "Predicted against observed" if result.outcomes else "Predicted rate"
        figures.append(Figure(title, _PERIOD, Axis("Rate", "share", _FROM_ZERO), rates, wide=len(figures) % 2 == 0))
    return figures


def _volume(frame: pd.DataFrame, result: Monitoring) -> Figure:
    if result.weighted:
        axis, volume = Axis("Share of the population", "share"), frame["share"]
    else:
        axis, volume = Axis("Rows", "count"), frame["rows"]
    return Figure("Volume", _PERIOD, axis, [Series("", frame["period"], volume, "bars")])


def move_figure(move: Move, result: Monitoring) -> Figure:
    shares = move.shares
    now = period_ranges(move.periods, result) or "now"
    series = [
        Series("in training", shares["values"], shares["before"], "bars"),
        Series(now, shares["values"], shares["now"], "bars"),
    ]
    return Figure(move.column, Axis(move.column, "text"), Axis("Share of rows", "share"), series, sideways=True)


def shifts_figure(report: MonitoringReport) -> Figure:
    shifts = report.diagnosis.shifts.head(_SHOWN_SHIFTS)
    bars = Series("", shifts["column"], shifts["shift"], "bars", low=shifts["shift_low"], high=shifts["shift_high"])
    if report.result.decisions:
        axis = Axis(f"Change in the log odds of '{report.summary.task.labels[1]}'")
    else:
        axis = Axis("Change in the score")
    rows = period_ranges(report.diagnosis.periods, report.result) or "These rows"
    note = f"{rows} against the test rows: the change in what each column adds to the score on average."
    return Figure("Which moves shifted the score most", Axis("Column", "text"), axis, [bars], note=note, sideways=True)


def score_figure(result: Monitoring) -> Figure:
    shares = result.score_shares
    series = [Series(name, shares["band"], shares[name], "bars") for name in ("at validation", "now")]
    bands = Axis("Band of the score at validation, lowest first", "text")
    return Figure("Where the scores fall", bands, Axis("Share of rows", "share"), series)


def bands_figure(bands: pd.DataFrame) -> Figure:
    predicted, gap = bands["predicted"], bands["allowed_gap"]
    series = [
        Series("predicted", bands["band"], predicted, low=(predicted - gap).clip(0), high=(predicted + gap).clip(0, 1)),
        Series("observed", bands["band"], bands["observed"], "dots"),
    ]
    return Figure(
        "Predicted against observed, by band",
        Axis("Band of the score, lowest first", "text"),
        Axis("Rate", "share", _FROM_ZERO),
        series,
        note="An observed rate outside the shading is past its limit.",
        wide=True,
    )
