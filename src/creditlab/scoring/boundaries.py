"""Deciding on a probability that lies on a cut-off, or on a grade's upper limit.

The order of a sum depends on the batch, the processor and the database, and changes a probability's last digits.
A probability within that noise of a boundary counts as on it, so that every route decides alike.
"""

from typing import TypeVar

import numpy as np

_NOISE = 1e-10  # in log-odds; far above the rounding of any family's sums, and far below any real difference in risk
_SPACING = 2.0**-52  # of doubles; near 1, it is wider than the noise in the log-odds

Probability = TypeVar("Probability", float, np.ndarray)


def lowest_positive(threshold: Probability) -> Probability:
    """Return the lowest computed probability that is a positive decision at this cut-off."""
    return threshold - _noise_at(threshold)


def highest_in_grade(upper: float) -> float:
    """Return the highest computed probability that is in the grade with this upper limit."""
    return upper + _noise_at(upper)


def clearly_above(probability: Probability) -> Probability:
    """Return a higher probability, so far from this one that a cut-off near their middle decides them differently."""
    return probability + 8 * _noise_at(probability)


def raised_to(threshold: float, probability: np.ndarray) -> np.ndarray:
    """Return the probabilities, with the cut-off in place of each that misses it only by rounding."""
    return np.maximum(probability, threshold * (probability >= lowest_positive(threshold)))


def _noise_at(probability: Probability) -> Probability:
    return probability * (_NOISE * (1 - probability) + _SPACING)
