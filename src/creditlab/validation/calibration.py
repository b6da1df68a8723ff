"""The check of overall calibration, which the gate and monitoring share."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from ..metrics.rates import OverallCalibration, overall_calibration
from ..prepare.row_metadata import RowMetadata

LEAST_EVENTS = 10  # with fewer, both predicted and observed, even odds that are wrong by a factor of 3 would pass
_WIDEST_LIMIT = 3  # a check that would pass odds that are wrong by this factor has judged nothing
_MOST_INTERCEPT_ERROR = 0.12  # the error with about 70 positives; training on fewer earns no wider limit


@dataclass(frozen=True)
class CalibrationCheck:
    """The overall calibration of some rows, with its limit."""

    level: OverallCalibration
    factor: float  # by which the odds are wrong, in either direction; 1 is exactly right
    allowed: float
    enough_events: bool

    @property
    def failed(self) -> bool:
        return self.factor > self.allowed


def count_of_events(predicted: float) -> str:
    """Write a predicted number of events, with a decimal only where it is small."""
    return f"{predicted:.1f}" if predicted < LEAST_EVENTS else f"{predicted:,.0f}"


def check_calibration(
    pairs: tuple[np.ndarray, np.ndarray], metadata: RowMetadata, *, tolerance: float, alpha: float, model_error: float
) -> CalibrationCheck:
    """Check that the overall odds are right to within the factor `tolerance`, or the sampling error if that is larger.

    The sampling error combines that of these rows with `model_error`, which is the standard error of the model's own
    intercept, in log-odds.
    """
    events, probability = pairs
    level = overall_calibration(events, probability, metadata)
    by_chance = -ndtri(alpha / 2) * math.hypot(level.error, model_error)
    rarer_outcome = min(max(level.predicted, level.observed), len(events) - min(probability.sum(), events.sum()))
    allowed = max(tolerance, math.exp(min(by_chance, 50)))
    return CalibrationCheck(
        level=level,
        factor=math.exp(abs(level.shift)),
        allowed=allowed,
        enough_events=rarer_outcome >= LEAST_EVENTS and allowed <= max(_WIDEST_LIMIT, tolerance),
    )


def intercept_error(test_pairs: tuple[np.ndarray, np.ndarray], metadata: RowMetadata, train_to_test: float) -> float:
    """Estimate the standard error of a model's intercept from its test set, scaled to the size of its training set."""
    events, probability = test_pairs
    level = overall_calibration(events, probability, metadata)
    # Measured after shifting to the test set's rate, so that bad calibration does not widen the limit.
    odds = np.exp(level.shift) * probability / np.maximum(1 - probability, 1e-12)
    return min(
        overall_calibration(events, odds / (1 + odds), metadata).error / math.sqrt(train_to_test), _MOST_INTERCEPT_ERROR
    )
