"""The charts that set the rows of a ranking against each other."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ...display.charts import Axis, Figure, Series
from ...display.formats import metric_name
from ...metrics.charts import Chart, Line
from ...metrics.significance import Estimate
from ...models import BASELINE, FAMILIES
from ...validation.ranking.comparison import Comparison
from ...validation.ranking.rows import RankingRow

_MOST_POINTS = 120
_LEAST_RECALL = 0.05  # below it, precision rests on a few rows and would stretch the axis
_NEARLY_ALL = 0.995  # of the rows; no cut-off that approves more is shown
# What a stored chart's x and y are, where they are no plain numbers.
_OF_SHARES = ("roc", "precision_recall", "calibration", "gains", "approval")
_NOTES = {
    "roc": "The positives caught against the negatives wrongly caught, as the cut-off moves. Higher is better.",
    "precision_recall": f"From a recall of {_LEAST_RECALL:.0%}. Higher is better.",
    "calibration": "Rows in up to ten bands of the score. On the dotted line, predictions came true.",
    "gains": "The share of positives among the rows with the highest scores. The dotted line is chance.",
    "cost": "By data.costs, or else with every mistake costing 1.",
    "predicted_against_actual": "A sample of the rows. On the dotted line, predictions came true.",
}


def best_readable(comparison: Comparison) -> RankingRow | None:
    return next((row for row in comparison.models if row.family in FAMILIES and FAMILIES[row.family].readable), None)


def featured(comparison: Comparison) -> list[str]:
    """The labels that charts show at first: the leader, the best model that a person can read, and the benchmarks."""
    leader = next(row for row in comparison.rows if row.summary)
    rows = [leader, best_readable(comparison), *(row for row in comparison.rows if row.benchmark)]
    return list(dict.fromkeys(row.label for row in rows if row))


def charted_rows(comparison: Comparison) -> list[RankingRow]:
    """The featured first. Every chart keeps this order, and with it each row's colour."""
    first = featured(comparison)
    by_label = {row.label: row for row in comparison.rows}
    others = [row for row in comparison.rows if row.label not in first and row.family != BASELINE]
    return [*(by_label[label] for label in first), *others]


def ranking_figure(comparison: Comparison) -> Figure:
    metric = comparison.metric
    labels = [row.label for row in comparison.rows]

    def dots(name: str, estimates: list[Estimate]) -> Series:
        low, high = [one.low for one in estimates], [one.high for one in estimates]
        return Series(name, labels, [one.value for one in estimates], "dots", low, high)

    series = [
        dots("cross-validated and corrected", [row.performance.corrected[metric] for row in comparison.rows]),
        dots("on the test rows", [row.performance.test_intervals[metric] for row in comparison.rows]),
    ]
    y = Axis(f"{metric_name(metric)} ({'higher' if comparison.direction > 0 else 'lower'} is better)")
    return Figure("Each score with its 95% interval", Axis("Model", "text"), y, series, sideways=True, wide=True)


def performance_figures(rows: Sequence[RankingRow], shown: Sequence[str]) -> list[Figure]:
    """On the test rows. Charts of one line a model are laid over each other; of the others, the `shown` are given."""
    by_label = {row.label: [Chart.from_dict(plain) for plain in row.charts] for row in rows}
    by_label = {label: charts for label, charts in by_label.items() if charts}
    last_cut_off = _last_cut_off([by_label[label] for label in shown if label in by_label])
    figures = []
    for alike in zip(*by_label.values(), strict=True):
        charts = dict(zip(by_label, alike, strict=True))
        if any(line.label for chart in alike for line in chart.lines):
            figures += [_alone(chart, f"{label}: {chart.title}") for label, chart in charts.items() if label in shown]
        else:
            figures.append(_together(charts, shown, last_cut_off))
    return figures


def figures_of_several_lines(row: RankingRow) -> list[Figure]:
    """Those of a row's charts that cannot be laid over other rows'."""
    charts = map(Chart.from_dict, row.charts)
    return [_alone(chart, chart.title) for chart in charts if any(line.label for line in chart.lines)]


def _last_cut_off(charts_of_rows: list[list[Chart]]) -> float:
    lines = [chart.lines[0] for charts in charts_of_rows for chart in charts if chart.name == "approval"]
    return max((np.interp(_NEARLY_ALL, line.y, line.x) for line in lines), default=1.0)


def _together(charts: Mapping[str, Chart], shown: Sequence[str], last_cut_off: float) -> Figure:
    first = next(iter(charts.values()))
    x_ranges = {"precision_recall": (_LEAST_RECALL, 1), "cost": (0, last_cut_off), "approval": (0, last_cut_off)}
    x_range = x_ranges.get(first.name, (-np.inf, np.inf))
    series = [
        replace(_series(chart.lines[0], *x_range), label=label, shown=label in shown) for label, chart in charts.items()
    ]
    return _figure(first, first.title, series)


def _alone(chart: Chart, title: str) -> Figure:
    return _figure(chart, title, [_series(line) for line in chart.lines])


def _series(line: Line, lowest: float = -np.inf, highest: float = np.inf) -> Series:
    x, y = np.array(line.x), np.array(line.y)
    kept = np.flatnonzero((x >= lowest) & (x <= highest))
    if line.style == "line" and len(kept) > _MOST_POINTS:
        kept = kept[np.linspace(0, len(kept) - 1, _MOST_POINTS).round().astype(int)]
    return Series(line.label, x[kept], y[kept], line.style)


def _figure(chart: Chart, title: str, series: list[Series]) -> Figure:
    """Shares start at 0 and end where the lines on show do, which suits a book with few defaults."""
    x, y = Axis(chart.x_label), Axis(chart.y_label)
    if chart.name in _OF_SHARES:
        x, y = Axis(chart.x_label, "share", (0, None)), Axis(chart.y_label, "share", (0, None))
    elif chart.name == "cost":
        x = Axis(chart.x_label, "share", (0, None))
    elif chart.name == "survival":
        y = Axis(chart.y_label, "share")
    return Figure(title, x, y, series, note=_NOTES.get(chart.name, ""), diagonal=chart.diagonal)
