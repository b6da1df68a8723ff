"""Two-class metrics under many weightings of the rows at once.

`weightings` (answers x rows) has one line of row weights for each answer: ones for a test set, masks for folds,
counts for bootstrap draws.
"""

import numpy as np

MetricValues = dict[str, np.ndarray]


def ratio(top: np.ndarray, bottom: np.ndarray, otherwise: float = 0.0) -> np.ndarray:
    return np.divide(top, bottom, out=np.full(np.shape(top), otherwise), where=np.asarray(bottom) > 0)


def mean(values: np.ndarray, weightings: np.ndarray) -> np.ndarray:
    return ratio(weightings @ values, weightings.sum(axis=1), np.nan)


def confusion_counts(y: np.ndarray, y_pred: np.ndarray, weightings: np.ndarray) -> np.ndarray:
    """tp, fn, fp and tn."""
    return (weightings @ ((3 - 2 * y - y_pred)[:, None] == np.arange(4)).astype(float)).T


def confusion_metrics(
    tp: np.ndarray, fn: np.ndarray, fp: np.ndarray, tn: np.ndarray, miss_cost: float = 1.0, alarm_cost: float = 1.0
) -> MetricValues:
    rows = tp + fn + fp + tn
    accuracy, f1 = ratio(tp + tn, rows, np.nan), ratio(2 * tp, 2 * tp + fp + fn)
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
    """The share of (positive, negative) pairs in the right order; a tie counts half. NaN without both classes."""
    order = np.argsort(scores)
    positive = y[order] == 1
    positives, negatives = order[positive], order[~positive]
    below = np.zeros((len(weightings), len(negatives) + 1), order="F")
    np.cumsum(weightings[:, negatives], axis=1, out=below[:, 1:])
    ranked, own, weights = scores[negatives], scores[positives], weightings[:, positives]
    beaten = below[:, np.searchsorted(ranked, own, "left")] + below[:, np.searchsorted(ranked, own, "right")]
    return ratio(np.einsum("bi,bi->b", weights, beaten) / 2, weights.sum(axis=1) * below[:, -1], np.nan)


def share_below(scores: np.ndarray, others: np.ndarray) -> np.ndarray:
    """For each score, the share of `others` below it; a tie counts half."""
    ranked = np.sort(others)
    return (np.searchsorted(ranked, scores, "left") + np.searchsorted(ranked, scores, "right")) / (2 * len(others))


def running_counts(
    y: np.ndarray, scores: np.ndarray, weightings: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The distinct scores, highest first, and the positives and negatives at or above each."""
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
