"""The charts of a model's performance. A search stores their points, and their words are always taken from here."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..display.charts import Axis, Figure, Series, thinned_series
from ..metrics.classification import running_counts
from ..metrics.rates import rate_bands
from ..prepare.row_metadata import RowMetadata, or_ones

_UNIT_SQUARE = (0, 1, 0, 1)
# Cut-offs lie closer together near 0, where those of a portfolio with few defaults are.
_CUTS = np.linspace(0, 1, 201) ** 2
_CUT_OFF = Axis("Cut-off (probability of default)", "share")
_EMPTY_CHARTS = {
    "roc": Figure(
        "ROC curve",
        Axis("False positive rate", "share"),
        Axis("True positive rate", "share"),
        [],
        note="Each point is one cut-off. A higher curve is better, and the dotted line is random guessing.",
        diagonal=True,
    ),
    "precision_recall": Figure(
        "Precision and recall", Axis("Recall", "share"), Axis("Precision", "share"), [], note="Higher is better."
    ),
    "calibration": Figure(
        "Calibration",
        Axis("Predicted default rate", "share"),
        Axis("Observed default rate", "share"),
        [],
        note="Applicants in up to ten score bands. On the dotted line, the predicted default rate is right.",
        diagonal=True,
    ),
    "gains": Figure(
        "Cumulative gains",
        Axis("Share of applicants, riskiest first", "share"),
        Axis("Share of defaults", "share"),
        [],
        note="The share of all defaults found among the riskiest applicants. The dotted line is random guessing.",
        diagonal=True,
    ),
    "cost": Figure(
        "Cost by cut-off",
        _CUT_OFF,
        Axis("Mean cost per applicant"),
        [],
        note="The costs are those of data.costs. Without it, each error costs 1, which is no guide to a cut-off.",
    ),
    "profit": Figure(
        "Profit by cut-off",
        _CUT_OFF,
        Axis("Profit per applicant"),
        [],
        note="From the exposure, margin and loss rate of each approved applicant. Higher is better.",
    ),
    "approval": Figure("Approval rate by cut-off", _CUT_OFF, Axis("Approval rate", "share"), []),
    "predicted_against_actual": Figure(
        "Predicted against actual",
        Axis("Actual"),
        Axis("Predicted"),
        [],
        note="A sample of the rows. On the dotted line, the prediction equals the actual value.",
        diagonal=True,
    ),
    "mean_by_band": Figure(
        "Predicted and observed mean",
        Axis("Predicted mean", "share"),
        Axis("Observed mean", "share"),
        [],
        note="Rows in up to ten bands of the prediction. On the dotted line, the predicted mean is right.",
        diagonal=True,
    ),
    "incidence": Figure(
        "Observed defaults by predicted risk",
        Axis("Time"),
        Axis("Share that has defaulted", "share"),
        [],
        note="The Aalen-Johansen estimate, in which a loan that left in another way cannot default.",
    ),
    "survival": Figure(
        "Observed survival by predicted risk", Axis("Time"), Axis("Share without the event", "share"), []
    ),
}


def chart(name: str, series: Sequence[Series], limits: Sequence[float] | None = None) -> Figure:
    """Return the chart of this name with these series. `limits` are its left, right, bottom and top."""
    empty = _EMPTY_CHARTS[name]
    left, right, bottom, top = limits or (None, None, None, None)
    x, y = replace(empty.x, limits=(left, right)), replace(empty.y, limits=(bottom, top))
    return replace(empty, name=name, x=x, y=y, series=series)


def with_class_name(figure: Figure, positive: object) -> Figure:
    """Reword a two-class chart for a positive class that is not a default."""
    name = f"'{positive}'"
    words = {
        "calibration": (
            f"Predicted rate of {name}",
            f"Observed rate of {name}",
            "Rows in up to ten score bands. On the dotted line, the predicted rate is right.",
        ),
        "gains": (
            f"Share of rows, likeliest {name} first",
            f"Share of all {name}",
            f"The share of all {name} found among the likeliest rows. The dotted line is random guessing.",
        ),
        "cost": (f"Cut-off (probability of {name})", "Mean cost per row", figure.note),
    }
    if figure.name not in words:
        return figure
    x, y, note = words[figure.name]
    return replace(figure, x=replace(figure.x, label=x), y=replace(figure.y, label=y), note=note)


def _counts_above(y: np.ndarray, scores: np.ndarray, weight: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
    """Return the weight of true and of false positives as the cut-off falls, starting from none."""
    _, tp, fp = running_counts(y, scores, or_ones(weight, len(y))[None])
    return np.append(0, tp), np.append(0, fp)


def roc_chart(curves: Mapping[Any, tuple[np.ndarray, np.ndarray]], weight: np.ndarray | None) -> Figure:
    """Return one ROC curve for each of `curves`, which maps a label to its outcomes and scores."""
    counts = {label: _counts_above(y, scores, weight) for label, (y, scores) in curves.items()}
    series = [thinned_series(label, fp / (fp[-1] or 1), tp / (tp[-1] or 1)) for label, (tp, fp) in counts.items()]
    return chart("roc", series, _UNIT_SQUARE)


def precision_recall_chart(y: np.ndarray, scores: np.ndarray, weight: np.ndarray) -> Figure:
    tp, fp = _counts_above(y, scores, weight)
    precision = tp[1:] / (tp + fp)[1:]
    # There is no precision before the first row is predicted positive, so the curve starts flat.
    curve = thinned_series("", tp / (tp[-1] or 1), np.append(precision[0], precision))
    return chart("precision_recall", [curve], _UNIT_SQUARE)


def calibration_chart(y: np.ndarray, probability: np.ndarray, metadata: RowMetadata) -> Figure:
    bands = rate_bands(y, probability, metadata)
    top = min(1.1 * float(max(bands.predicted.max(), bands.observed.max())), 1.0)
    return chart("calibration", [thinned_series("", bands.predicted, bands.observed, "marked")], (0, top, 0, top))


def gains_chart(y: np.ndarray, scores: np.ndarray, weight: np.ndarray) -> Figure:
    tp, fp = _counts_above(y, scores, weight)
    return chart("gains", [thinned_series("", (tp + fp) / weight.sum(), tp / (tp[-1] or 1))], _UNIT_SQUARE)


def cost_chart(
    y: np.ndarray, probability: np.ndarray, weight: np.ndarray, miss_cost: float, alarm_cost: float
) -> Figure:
    if_all_declined = alarm_cost * np.average(y == 0, weights=weight)
    cost = if_all_declined + _mean_if_approved(np.where(y == 1, miss_cost, -alarm_cost), probability, weight)
    return chart("cost", [thinned_series("", _CUTS, cost)])


def profit_chart(earnings: np.ndarray, probability: np.ndarray, weight: np.ndarray) -> Figure:
    """Return the profit per applicant at each cut-off. `earnings` is what each applicant earns if approved."""
    return chart("profit", [thinned_series("", _CUTS, _mean_if_approved(earnings, probability, weight))])


def approval_chart(probability: np.ndarray, weight: np.ndarray) -> Figure:
    return chart("approval", [thinned_series("", _CUTS, _mean_if_approved(1.0, probability, weight))], _UNIT_SQUARE)


def _mean_if_approved(amounts: np.ndarray | float, probability: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """Return at each cut-off the mean of `amounts` over all rows, where a declined row counts as 0."""
    first_cut_above = np.searchsorted(_CUTS, probability, side="right")
    return np.bincount(first_cut_above, amounts * weight / weight.sum(), len(_CUTS) + 1).cumsum()[:-1]
