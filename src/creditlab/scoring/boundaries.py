"""Deciding on a probability that lies on a cut-off, or on a grade's upper limit.

The order of a sum depends on the batch, the processor and the database, and changes a probability's last digits.
A probability within that noise of a boundary counts as on it, so that every route decides alike.
"""

import math

import numpy as np

_NOISE = 1e-10  # in log-odds; far above the rounding of any family's sums, and far below any real difference in risk


def lowest_positive(threshold: float) -> float:
    """Return the lowest computed probability that is a positive decision at this cut-off."""
    return threshold - _noise_at(threshold)


def highest_in_grade(upper: float) -> float:
    """Return the highest computed probability that is in the grade with this upper limit."""
    return upper + _noise_at(upper)


def raised_to(threshold: float, probability: np.ndarray) -> np.ndarray:
    """Return the probabilities, with the cut-off in place of each that misses it only by rounding."""
    return np.maximum(probability, threshold * (probability >= lowest_positive(threshold)))


def _noise_at(probability: float) -> float:
    # Near 1, the spacing of doubles is wider than the noise in the log-odds.
    return max(_NOISE * probability * (1 - probability), 2 * math.ulp(probability))
