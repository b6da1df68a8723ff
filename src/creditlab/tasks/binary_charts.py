"""The charts of a two-class model on rows that it never met."""

import numpy as np

from ..metrics.charts import UNIT_SQUARE, Chart, counts_above, line
from ..metrics.rates import rate_bands
from ..prepare.row_metadata import RowMetadata

# Cut-offs lie closer together near 0, where those of a book with few defaults are.
_CUTS = np.linspace(0, 1, 201) ** 2


def precision_recall_chart(y: np.ndarray, scores: np.ndarray, weight: np.ndarray) -> Chart:
    tp, fp = counts_above(y, scores, weight)
    precision = tp[1:] / (tp + fp)[1:]
    # Before any row is called positive there is no precision, so the curve starts level.
    curve = line("", tp / (tp[-1] or 1), np.append(precision[0], precision))
    return Chart("precision_recall", "Precision and recall", "Recall", "Precision", [curve], limits=UNIT_SQUARE)


def calibration_chart(y: np.ndarray, probability: np.ndarray, metadata: RowMetadata) -> Chart:
    bands = rate_bands(y, probability, metadata)
    return rates_chart("calibration", "Calibration", bands.predicted, bands.observed)


def rates_chart(name: str, title: str, predicted: np.ndarray, observed: np.ndarray) -> Chart:
    top = min(1.1 * float(max(predicted.max(), observed.max())), 1.0)
    lines = [line("", predicted, observed, "marked")]
    return Chart(name, title, "Predicted rate", "Observed rate", lines, diagonal=True, limits=(0, top, 0, top))


def gains_chart(y: np.ndarray, scores: np.ndarray, weight: np.ndarray) -> Chart:
    tp, fp = counts_above(y, scores, weight)
    lines = [line("", (tp + fp) / weight.sum(), tp / (tp[-1] or 1))]
    x_label = "Share of rows, highest score first"
    return Chart("gains", "Cumulative gains", x_label, "Share of positives", lines, diagonal=True, limits=UNIT_SQUARE)


def cut_off_charts(
    y: np.ndarray, probability: np.ndarray, weight: np.ndarray, miss_cost: float, alarm_cost: float
) -> list[Chart]:
    share = weight / weight.sum()
    first_cut_above = np.searchsorted(_CUTS, probability, side="right")
    positives_below, negatives_below = (
        np.bincount(first_cut_above, share * (y == label), len(_CUTS) + 1).cumsum()[:-1] for label in (1, 0)
    )
    cost = miss_cost * positives_below + alarm_cost * (share[y == 0].sum() - negatives_below)
    approval = positives_below + negatives_below
    x_label = "Cut-off probability"
    return [
        Chart("cost", "Cost against the cut-off", x_label, "Mean cost a row", [line("", _CUTS, cost)]),
        Chart(
            "approval",
            "Approval rate against the cut-off",
            x_label,
            "Share of rows below the cut-off",
            [line("", _CUTS, approval)],
            limits=UNIT_SQUARE,
        ),
    ]
