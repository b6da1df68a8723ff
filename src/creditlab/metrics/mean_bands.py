"""Predicted against observed means of a fraction, with the paired t-test of their difference."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr, stdtrit

from ..prepare.row_metadata import NO_METADATA, RowMetadata, or_ones
from .rates import score_bands
from .shares import mean_among
from .small_samples import effective_rows
from .weighted import ratio

_LEAST_ROWS = 30  # of a band, for its mean to be about normal


@dataclass(frozen=True)
class MeanBands:
    """Bands of the prediction, lowest first. Each array has one entry for each band."""

    rows: np.ndarray
    share: np.ndarray  # of the population
    predicted: np.ndarray
    observed: np.ndarray
    error: np.ndarray  # the standard error of their difference, from the band's own rows
    freedom: np.ndarray
    # At least the error that the spread of all rows implies. A band that happens to have no loss has none of its own.
    cautious_error: np.ndarray

    def p_values(self, cautious: bool = False) -> np.ndarray:
        """Return the two-sided p-value of each band's paired t-test."""
        error = np.maximum(self.cautious_error if cautious else self.error, 1e-12)
        return 2 * stdtr(self.freedom, -np.abs(self.predicted - self.observed) / error)

    def reach(self, alpha: float) -> np.ndarray:
        """Return the gap that sampling error exceeds, in either direction, with the chance `alpha`."""
        return -stdtrit(self.freedom, alpha / 2) * self.cautious_error


def prediction_bands(predicted: np.ndarray, weight: np.ndarray | None) -> np.ndarray:
    """Return each row's band: tenths of the prediction, or fewer parts where the rows are few."""
    return score_bands(predicted, int(np.clip(len(predicted) // _LEAST_ROWS, 1, 10)), weight)


def mean_bands(
    observed: np.ndarray, predicted: np.ndarray, metadata: RowMetadata = NO_METADATA, band: np.ndarray | None = None
) -> MeanBands:
    """Compute the means in `prediction_bands`, or in the given `band` of each row (from 0, with none empty)."""
    weight = or_ones(metadata.weight, len(observed))
    band = prediction_bands(predicted, metadata.weight) if band is None else band
    totals = np.bincount(band, weight)
    expected, actual = (np.bincount(band, weight * values) / totals for values in (predicted, observed))
    members = [band == number for number in range(len(totals))]
    sizes = np.array([effective_rows(one, metadata) for one in members])
    freedom = np.maximum(sizes - 1, 1)
    error = np.array([mean_among(observed - predicted, one, metadata).error for one in members])
    error *= np.sqrt(sizes / freedom)
    # The variance of a fraction is about proportional to m (1 - m), where m is its mean.
    variance = expected * (1 - expected)
    dispersion = ratio(totals @ (error**2 * sizes), totals @ variance)
    cautious = np.maximum(error, np.sqrt(dispersion * variance / sizes))
    return MeanBands(np.bincount(band), totals / totals.sum(), expected, actual, error, freedom, cautious)
