"""Intervals and tests between models."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri, stdtr

from .classification import share_below

Z95 = float(ndtri(0.975))


@dataclass(frozen=True)
class Estimate:
    """A value with its 95% interval."""

    value: float
    low: float
    high: float

    @property
    def error(self) -> float:
        return (self.high - self.low) / (2 * Z95)

    def named(self, name: str) -> dict[str, float]:
        """As three columns of a table, or three metrics of a run."""
        return {name: self.value, f"{name}_low": self.low, f"{name}_high": self.high}

    def __str__(self) -> str:
        return f"{self.value:.3f} [{self.low:.3f}, {self.high:.3f}]"


def _placements(y: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each positive, the share of negatives below it; for each negative, the share of positives above it."""

    return share_below(scores[y == 1], scores[y == 0]), 1 - share_below(scores[y == 0], scores[y == 1])


def _standard_error(placements: Sequence[np.ndarray]) -> float:
    return float(np.sqrt(sum(side.var(ddof=1) / len(side) for side in placements)))


def delong_interval(y: np.ndarray, scores: np.ndarray) -> Estimate:
    placements = _placements(y, scores)
    auc, reach = float(placements[0].mean()), Z95 * _standard_error(placements)
    return Estimate(auc, max(auc - reach, 0.0), min(auc + reach, 1.0))


def delong_test(y: np.ndarray, first: np.ndarray, second: np.ndarray) -> tuple[float, float]:
    """z and the two-sided p for the first AUC less the second, on the same rows."""
    gaps = [a - b for a, b in zip(_placements(y, first), _placements(y, second), strict=True)]
    z = z_score(float(gaps[0].mean()), _standard_error(gaps))
    return z, float(2 * ndtr(-abs(z)))


def z_score(difference: float, error: float) -> float:
    if error < 1e-12:
        return 0.0 if abs(difference) < 1e-12 else float(np.copysign(np.inf, difference))
    return difference / error


def corrected_t_test(differences: np.ndarray, valid_to_train: float) -> float:
    """Two-sided p for per-fold differences, allowing for overlapping training sides (Nadeau and Bengio, 2003)."""
    differences = differences[~np.isnan(differences)]
    folds = len(differences)
    if folds < 2:
        return 1.0
    t = z_score(differences.mean(), np.sqrt((1 / folds + valid_to_train) * differences.var(ddof=1)))
    return float(2 * stdtr(folds - 1, -abs(t)))


def holm(p_values: Sequence[float], tests: int | None = None) -> np.ndarray:
    """Holm's adjustment, for these p-values among `tests` in all."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    factors = (tests or len(order)) - np.arange(len(order))
    adjusted[order] = np.minimum(np.maximum.accumulate(np.asarray(p_values)[order] * factors), 1)
    return adjusted
