"""The charts of a two-class model on rows that it never met."""

import numpy as np

from ..metrics.calibration import score_bands
from ..metrics.charts import UNIT_SQUARE, Chart, counts_above, line


def precision_recall_chart(y: np.ndarray, scores: np.ndarray) -> Chart:
    tp, fp = counts_above(y, scores)
    precision = tp[1:] / (tp + fp)[1:]
    # Before any row is called positive there is no precision, so the curve starts level.
    curve = line("", tp / max(tp[-1], 1), np.append(precision[0], precision))
    return Chart("precision_recall", "Precision and recall", "Recall", "Precision", [curve], limits=UNIT_SQUARE)


def calibration_chart(y: np.ndarray, probability: np.ndarray) -> Chart:
    band = score_bands(probability)
    predicted, observed = (np.bincount(band, values) / np.bincount(band) for values in (probability, y))
    lines = [line("", predicted, observed, "marked")]
    return Chart(
        "calibration", "Calibration", "Predicted rate", "Observed rate", lines, diagonal=True, limits=UNIT_SQUARE
    )


def gains_chart(y: np.ndarray, scores: np.ndarray) -> Chart:
    tp, fp = counts_above(y, scores)
    lines = [line("", (tp + fp) / len(y), tp / max(tp[-1], 1))]
    x_label = "Share of rows, highest score first"
    return Chart("gains", "Cumulative gains", x_label, "Share of positives", lines, diagonal=True, limits=UNIT_SQUARE)


def cut_off_charts(y: np.ndarray, probability: np.ndarray, miss_cost: float, alarm_cost: float) -> list[Chart]:
    cuts = np.linspace(0, 1, 101)
    positives_below, negatives_below = (np.searchsorted(np.sort(probability[y == label]), cuts) for label in (1, 0))
    cost = (miss_cost * positives_below + alarm_cost * ((y == 0).sum() - negatives_below)) / len(y)
    approval = (positives_below + negatives_below) / len(y)
    x_label = "Cut-off probability"
    return [
        Chart("cost", "Cost against the cut-off", x_label, "Mean cost a row", [line("", cuts, cost)]),
        Chart(
            "approval",
            "Approval rate against the cut-off",
            x_label,
            "Share of rows below the cut-off",
            [line("", cuts, approval)],
            limits=UNIT_SQUARE,
        ),
    ]
