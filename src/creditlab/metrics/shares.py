"""Weighted means and shares with their intervals, and the rows that are approved at a given approval rate."""

import numpy as np

from ..prepare.row_metadata import RowMetadata, or_ones
from .significance import UNKNOWN, Estimate, with_error
from .small_samples import effective_rows, wilson_interval
from .weighted import ratio


def mean_among(values: np.ndarray, members: np.ndarray, metadata: RowMetadata) -> Estimate:
    """Return the mean over the rows in the mask `members`. The interval treats a customer's rows as one cluster."""
    weight = or_ones(metadata.weight, len(values))[members]
    mean = float(np.average(values[members], weights=weight))
    deviations = weight / weight.sum() * (values[members] - mean)
    if metadata.groups is not None:
        deviations = np.bincount(np.unique(metadata.groups[members], return_inverse=True)[1], deviations)
    return with_error(mean, float(np.linalg.norm(deviations)))


def share_among(events: np.ndarray, members: np.ndarray, metadata: RowMetadata) -> Estimate:
    """Return the share of events among `members`, with Wilson's interval.

    The interval uses the number of unweighted rows that would give the same variance (Korn and Graubard, 1998).
    """
    if not members.any():
        return UNKNOWN
    mean = mean_among(events, members, metadata)
    rows = mean.value * (1 - mean.value) / mean.error**2 if mean.error > 1e-12 else effective_rows(members, metadata)
    return wilson_interval(mean.value, rows)


def approved_at(rate: float, risk: np.ndarray, weight: np.ndarray | None) -> np.ndarray:
    """Return how much of each row is approved, from 0 to 1, at the approval rate `rate`. Tied rows get equal parts."""
    positions = np.unique(risk, return_inverse=True)[1]
    shares = np.bincount(positions, weight) / or_ones(weight, len(risk)).sum()
    safer = np.cumsum(shares) - shares
    return ratio((rate - safer).round(12), shares.round(12)).clip(0, 1)[positions]
