"""Binary metrics under many weightings of the rows at once. `y` holds 0 and 1, and 1 is positive."""

import numpy as np

from ..prepare.row_metadata import or_ones
from .weighted import MetricValues, ratio


def confusion_counts(y: np.ndarray, y_pred: np.ndarray, weightings: np.ndarray) -> np.ndarray:
    """Return tp, fn, fp and tn, as 4 x weightings."""
    positive, flagged = y == 1, y_pred == 1
    cells = np.column_stack([positive & flagged, positive & ~flagged, ~positive & flagged, ~positive & ~flagged])
    return (weightings @ cells.astype(float)).T


def confusion_metrics(
    tp: np.ndarray, fn: np.ndarray, fp: np.ndarray, tn: np.ndarray, miss_cost: float = 1.0, alarm_cost: float = 1.0
) -> MetricValues:
    rows = tp + fn + fp + tn
    accuracy = ratio(tp + tn, rows, np.nan)
    f1 = ratio(2 * tp, 2 * tp + fp + fn)
    chance = ratio((tp + fp) * (tp + fn) + (tn + fn) * (tn + fp), rows**2)
    return {
        "accuracy": accuracy,
        "accuracy_se": np.sqrt(ratio(accuracy * (1 - accuracy), rows)),
        "precision": ratio(tp, tp + fp),
        "recall": ratio(tp, tp + fn),
        "f1": f1,
        "f1_accuracy": (f1 + accuracy) / 2,
        "fp_rate": ratio(fp, fp + tn),
        "kappa": ratio(accuracy - chance, 1 - chance),
        "negative_precision": ratio(tn, tn + fn),
        "negative_recall": ratio(tn, tn + fp),
        "negative_f1": ratio(2 * tn, 2 * tn + fp + fn),
        "cost": ratio(miss_cost * fn + alarm_cost * fp, rows, np.nan),
        "tp": tp,
        "fn": fn,
        "fp": fp,
        "tn": tn,
    }


def roc_auc(y: np.ndarray, scores: np.ndarray, weightings: np.ndarray) -> np.ndarray:
    """Return the share of (positive, negative) pairs in the right order, counting a tie as half.

    The result is NaN for a weighting that lacks one of the classes.
    """
    order = np.argsort(scores)
    positives, negatives = order[y[order] == 1], order[y[order] != 1]
    # lowest[:, k] is the weight of the k negatives with the lowest scores.
    lowest = np.zeros((len(weightings), len(negatives) + 1), order="F")
    np.cumsum(weightings[:, negatives], axis=1, out=lowest[:, 1:])
    below = lowest[:, np.searchsorted(scores[negatives], scores[positives], "left")]
    below_or_tied = lowest[:, np.searchsorted(scores[negatives], scores[positives], "right")]
    weights = weightings[:, positives]
    in_order = np.einsum("bi,bi->b", weights, below + below_or_tied) / 2
    return ratio(in_order, weights.sum(axis=1) * lowest[:, -1], np.nan)


def share_below(scores: np.ndarray, others: np.ndarray, weight: np.ndarray | None = None) -> np.ndarray:
    """Return the share of `others` below each score, counting a tie as half. `weight` weights `others`."""
    order = np.argsort(others)
    lowest = np.append(0, np.cumsum(or_ones(weight, len(others))[order]))
    below, below_or_tied = (lowest[np.searchsorted(others[order], scores, end)] for end in ("left", "right"))
    return (below + below_or_tied) / (2 * lowest[-1])


def running_counts(
    y: np.ndarray, scores: np.ndarray, weightings: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the distinct scores, highest first, and the weight of positives and of negatives at or above each."""
    order = np.argsort(-scores)
    ends = np.flatnonzero(np.append(np.diff(scores[order]) != 0, True))
    weights = weightings[:, order]
    positives = np.cumsum(weights * y[order], axis=1)[:, ends]
    return scores[order][ends], positives, np.cumsum(weights, axis=1)[:, ends] - positives


def curve_metrics(y: np.ndarray, scores: np.ndarray, weightings: np.ndarray) -> MetricValues:
    _, tp, fp = running_counts(y, scores, weightings)
    with np.errstate(invalid="ignore"):
        recall, fp_rate = tp / tp[:, -1:], fp / fp[:, -1:]
    precision = tp / np.maximum(tp + fp, 1e-300)
    return {
        "ks": np.abs(recall - fp_rate).max(axis=1),
        "average_precision": np.einsum("bi,bi->b", np.diff(recall, axis=1, prepend=0), precision),
    }


def log_losses(probability_of_truth: np.ndarray) -> np.ndarray:
    return -np.log(np.maximum(probability_of_truth, 1e-15))
