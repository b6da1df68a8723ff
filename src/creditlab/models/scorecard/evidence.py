"""Weights of evidence. Counts are (bins, 2): negatives, then positives."""

from collections.abc import Sequence

import numpy as np
from scipy.special import xlogy

from ...scoring.scorers.scorecard import Evidence, Placement

_SMOOTHING = 0.5  # added to both counts of a bin that holds one class only
_DOUBT = 1.96  # standard errors


def class_counts(bins: np.ndarray, y: np.ndarray, size: int, weight: np.ndarray | None = None) -> np.ndarray:
    return np.bincount(bins * 2 + y, weight, minlength=2 * size).reshape(size, 2)


def as_rows(weights: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Return weighted counts, with each class scaled to its number of rows, so that smoothing adds half a real row."""
    return weights * rows.sum(axis=0) / np.maximum(weights.sum(axis=0), 1e-300)


def deviance(counts: np.ndarray) -> np.ndarray:
    """Return the deviance of each bin's rows, given the bin's own rate. The classes are the last axis."""
    rows = counts.sum(axis=-1)
    return 2 * (xlogy(rows, rows) - xlogy(counts, counts).sum(axis=-1))


def bin_evidence(counts: np.ndarray, totals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each bin's weight of evidence and its part of the information value. The classes are the last axis."""
    one_class = (counts == 0).any(axis=-1, keepdims=True)
    shares = np.where(one_class, counts + _SMOOTHING, counts) / totals
    woe = np.where(counts.any(axis=-1), np.log(shares[..., 0] / shares[..., 1]), 0.0)
    return woe, (shares[..., 0] - shares[..., 1]) * woe


def weights_of_evidence(counts: np.ndarray) -> Evidence:
    """Return each bin's weight of evidence, which is 0 for an empty bin, and the information value."""
    woe, information = bin_evidence(counts, counts.sum(axis=0))
    return {"woe": woe, "information_value": float(information.sum())}


def placed_evidence(
    weights: np.ndarray, rows: np.ndarray, placements: Sequence[Placement], min_rows: float
) -> Evidence:
    """Return the evidence of a feature whose last bins have `placements`.

    One of those that stands on its own with under `min_rows` gets the weight nearest to 0 that its rows allow.
    """
    counts = as_rows(weights, rows)
    placed = dict(enumerate(placements, start=len(rows) - len(placements)))
    joins = np.arange(len(rows))
    for position, placement in placed.items():
        if isinstance(placement, int):
            joins[position] = placement
    woe = weights_of_evidence(_joined(counts, joins))["woe"][joins]
    for position, placement in placed.items():
        if placement == "own" and rows[position].sum() < min_rows:
            doubt = _DOUBT * np.sqrt((1 / (rows[position] + _SMOOTHING)).sum())
            woe[position] -= np.clip(woe[position], -doubt, doubt)
    neutral = [position for position, placement in placed.items() if placement == "neutral"]
    worst = [position for position, placement in placed.items() if placement == "worst"]
    woe[neutral + worst] = 0
    joins[worst] = joins[woe.argmin()]
    woe[worst] = woe.min()
    _, information = bin_evidence(_joined(counts, joins), counts.sum(axis=0))
    return {"woe": woe, "information_value": float(np.delete(information, neutral).sum())}


def _joined(counts: np.ndarray, joins: np.ndarray) -> np.ndarray:
    joined = np.zeros(counts.shape)
    np.add.at(joined, joins, counts)
    return joined
