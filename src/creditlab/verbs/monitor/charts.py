"""The charts of the monitoring page."""

import pandas as pd

from ...display.charts import Axis, Figure, Reference, Series
from ...validation.monitoring import Monitoring
from ...validation.monitoring.moves import Move
from ...validation.monitoring.tables import as_ranking_metric, periods_frame, ranking_metric
from .report import MonitoringReport
from .text import period_ranges, ranking_name, row_noun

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
        Figure("Change in the score's distribution", _PERIOD, Axis("PSI", limits=_FROM_ZERO), psi),
    ]
    if approval_rates := result.approval_rates:
        approved = Series("", periods, frame["approval_rate"], "marked")
        before = Reference("at validation", y=approval_rates[0])
        figures.append(Figure("Approval rate", _PERIOD, Axis("Approved", "share"), [approved], [before]))
    if result.outcomes:
        name, ranking = ranking_name(headline), estimates("", ranking_metric(headline))
        before = Reference("at validation", y=as_ranking_metric(result.outcomes.validated, headline).value)
        figures.append(Figure(f"{name}, with its 95% interval", _PERIOD, Axis(name), [ranking], [before]))
    if "predicted" in frame:
        rates = [Series("predicted", periods, frame["predicted"], "marked")]
        if result.outcomes:
            rates.append(estimates("observed", "observed"))
        title = "Predicted and observed default rate" if result.outcomes else "Predicted default rate"
        axis = Axis("Default rate", "share", _FROM_ZERO)
        if not result.decisions:
            task = report.summary.task
            what = f"share of '{task.labels[1]}'" if task.name == "binary" else "accuracy"
            title, axis = f"Predicted and observed {what}", Axis(what[0].upper() + what[1:], "share", _FROM_ZERO)
        figures.append(Figure(title, _PERIOD, axis, rates, wide=len(figures) % 2 == 0))
    return figures


def _share_axis(result: Monitoring) -> Axis:
    return Axis(f"Share of {row_noun(result)}s", "share")


def _volume(frame: pd.DataFrame, result: Monitoring) -> Figure:
    if result.weighted:
        axis, volume = Axis("Share of the population", "share"), frame["share"]
    else:
        axis, volume = Axis(f"{row_noun(result).capitalize()}s", "count"), frame["rows"]
    return Figure("Volume", _PERIOD, axis, [Series("", frame["period"], volume, "bars")])


def move_figure(move: Move, result: Monitoring) -> Figure:
    shares = move.shares
    now = period_ranges(move.periods, result) or "now"
    series = [
        Series("in training", shares["values"], shares["before"], "bars"),
        Series(now, shares["values"], shares["now"], "bars"),
    ]
    return Figure(move.column, Axis(move.column, "text"), _share_axis(result), series, sideways=True)


def shifts_figure(report: MonitoringReport) -> Figure:
    shifts = report.diagnosis.shifts.head(_SHOWN_SHIFTS)
    bars = Series("", shifts["column"], shifts["shift"], "bars", low=shifts["shift_low"], high=shifts["shift_high"])
    axis = Axis("Change in the log odds of default" if report.result.decisions else "Change in the score")
    rows = period_ranges(report.diagnosis.periods, report.result) or "the new rows"
    note = f"The change in each feature's mean contribution to the score, from the test set to {rows}."
    return Figure(
        "Which features changed the score most", Axis("Feature", "text"), axis, [bars], note=note, sideways=True
    )


def score_figure(result: Monitoring) -> Figure:
    shares = result.score_shares
    series = [Series(name, shares["band"], shares[name], "bars") for name in ("at validation", "now")]
    bands = Axis("Band of the score at validation, lowest first", "text")
    return Figure("Distribution of the score", bands, _share_axis(result), series)


def bands_figure(bands: pd.DataFrame) -> Figure:
    predicted, gap = bands["predicted"], bands["allowed_gap"]
    series = [
        Series("predicted", bands["band"], predicted, low=(predicted - gap).clip(0), high=(predicted + gap).clip(0, 1)),
        Series("observed", bands["band"], bands["observed"], "dots"),
    ]
    return Figure(
        "Predicted and observed rate, by band of the score",
        Axis("Band of the score, lowest first", "text"),
        Axis("Rate", "share", _FROM_ZERO),
        series,
        note="An observed rate outside the shaded area fails its check.",
        wide=True,
    )
