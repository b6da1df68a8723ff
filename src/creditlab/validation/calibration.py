"""Whether probabilities are at the right level, for the gate and for monitoring alike."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from ..metrics.rates import Level, book_level
from ..prepare.row_metadata import RowMetadata

LEAST_EVENTS = 10  # with fewer, both predicted and seen, even odds that are off by a factor of three go unnoticed
_MOST_LEARNT_ERROR = 0.12  # that of some 70 positives; a model that had fewer is not excused for being further off


@dataclass(frozen=True)
class LevelCheck:
    level: Level
    factor: float  # by which the odds are off, either way; 1 is exactly right
    allowed: float
    enough_events: bool

    @property
    def failed(self) -> bool:
        return self.factor > self.allowed


def count_of_events(predicted: float) -> str:
    """Write a predicted number of events, with a decimal only where it is small."""
    return f"{predicted:.1f}" if predicted < LEAST_EVENTS else f"{predicted:,.0f}"


def check_level(
    pairs: tuple[np.ndarray, np.ndarray], metadata: RowMetadata, *, tolerance: float, alpha: float, learnt_error: float
) -> LevelCheck:
    """The whole book's odds may be off by the factor `tolerance`, or by what chance allows if that is more.

    Chance lies in these rows, and in those that the model learnt its level from: `learnt_error`, in log-odds.
    """
    events, probability = pairs
    level = book_level(events, probability, metadata)
    by_chance = -ndtri(alpha / 2) * math.hypot(level.error, learnt_error)
    rarer_outcome = min(max(level.predicted, level.observed), len(events) - min(probability.sum(), events.sum()))
    return LevelCheck(
        level=level,
        factor=math.exp(abs(level.shift)),
        allowed=max(tolerance, math.exp(min(by_chance, 50))),
        enough_events=rarer_outcome >= LEAST_EVENTS,
    )


def learnt_error(test_pairs: tuple[np.ndarray, np.ndarray], metadata: RowMetadata, train_to_test: float) -> float:
    """The standard error of a model's level: that of its test rows, at the size of its training rows."""
    events, probability = test_pairs
    level = book_level(events, probability, metadata)
    # At the test rows' own level, so that a model that is far off gains no allowance from being so.
    odds = np.exp(level.shift) * probability / np.maximum(1 - probability, 1e-12)
    return min(book_level(events, odds / (1 + odds), metadata).error / math.sqrt(train_to_test), _MOST_LEARNT_ERROR)
