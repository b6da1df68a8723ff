"""Estimates with intervals, and tests of the difference between two models."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri, stdtr, stdtrit

from ..prepare.row_metadata import or_ones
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

    def error_towards(self, other: float) -> float:
        """Return the standard error on the side of `other`, since an interval may be asymmetric."""
        return (self.high - self.value if other > self.value else self.value - self.low) / Z95

    @property
    def holds_zero(self) -> bool:
        return not (self.low > 0 or self.high < 0)

    def shifted(self, amount: float) -> "Estimate":
        return Estimate(self.value + amount, self.low + amount, self.high + amount)

    def scaled(self, factor: float) -> "Estimate":
        return Estimate(factor * self.value, *sorted((factor * self.low, factor * self.high)))

    def widened(self, low: float, high: float) -> "Estimate":
        return Estimate(self.value, float(np.fmin(self.low, low)), float(np.fmax(self.high, high)))

    def within(self, low: float, high: float) -> "Estimate":
        """Return the estimate with an interval that contains its value, clipped to a metric's range."""
        ends = np.minimum(self.low, self.value), np.maximum(self.high, self.value)
        return Estimate(*np.clip([self.value, *ends], low, high).tolist())

    def named(self, name: str) -> dict[str, float]:
        """Return the value and the ends of its interval as `name`, `name_low` and `name_high`."""
        return {name: self.value, f"{name}_low": self.low, f"{name}_high": self.high}

    @property
    def decimals(self) -> int:
        """The number of decimals to show: three, or fewer if the interval is wide."""
        return 3 - sum(bool(self.high - self.low >= width) for width in (1, 10, 100))

    def __str__(self) -> str:
        return self.text()

    def text(self, signed: bool = False) -> str:
        if np.isnan(self.value):
            return "not known"
        sign = "+" if signed else ""
        value, low, high = (f"{number:{sign}z.{self.decimals}f}" for number in (self.value, self.low, self.high))
        return value if np.isnan(self.low) else f"{value} [{low}, {high}]"


UNKNOWN = Estimate(np.nan, np.nan, np.nan)


def _placements(y: np.ndarray, scores: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """Return the share of negatives below each positive, and the share of positives above each negative."""
    positive = y == 1
    placements = np.empty(len(y))
    placements[positive] = share_below(scores[positive], scores[~positive], weight[~positive])
    placements[~positive] = 1 - share_below(scores[~positive], scores[positive], weight[positive])
    return placements


def _mean_and_error(y: np.ndarray, placements: np.ndarray, weight: np.ndarray) -> tuple[float, float]:
    """Return the AUC, which is either class's mean placement, and its standard error (DeLong and others, 1988)."""
    mean = float(np.average(placements[y == 1], weights=weight[y == 1]))
    variance = 0.0
    for members in (y == 1, y != 1):
        deviations = weight[members] / weight[members].sum() * (placements[members] - mean)
        variance += deviations @ deviations * members.sum() / (members.sum() - 1)
    return mean, float(np.sqrt(variance))


def delong_interval(y: np.ndarray, scores: np.ndarray, weight: np.ndarray | None = None) -> Estimate:
    weight = or_ones(weight, len(y))
    auc, error = _mean_and_error(y, _placements(y, scores, weight), weight)
    return with_error(auc, error).within(0, 1)


def delong_difference(
    y: np.ndarray, first: np.ndarray, second: np.ndarray, weight: np.ndarray | None = None
) -> Estimate:
    """Return the first AUC minus the second, on the same rows."""
    weight = or_ones(weight, len(y))
    gap, error = _mean_and_error(y, _placements(y, first, weight) - _placements(y, second, weight), weight)
    return with_error(gap, error)


def z_score(difference: float, error: float) -> float:
    if error < 1e-12:
        return 0.0 if abs(difference) < 1e-12 else float(np.copysign(np.inf, difference))
    return difference / error


def overlap_factor(folds: int, valid_to_train: float) -> float:
    """Return the variance of a mean over folds, as a multiple of the variance between folds (Nadeau and Bengio, 2003).

    It is more than 1 / folds, because the folds' training rows overlap.
    """
    return 1 / folds + valid_to_train


def corrected_t_interval(differences: np.ndarray, valid_to_train: float) -> Estimate:
    """Return the mean of per-fold differences, with the interval of the corrected resampled t-test."""
    mean, error, folds = fold_mean_and_error(differences, valid_to_train)
    reach = stdtrit(folds - 1, 0.975) * error
    return Estimate(mean, float(mean - reach), float(mean + reach))


def corrected_t_test(differences: np.ndarray, valid_to_train: float) -> float:
    """Return the two-sided p of the corrected resampled t-test on per-fold differences."""
    mean, error, folds = fold_mean_and_error(differences, valid_to_train)
    return float(2 * stdtr(folds - 1, -abs(z_score(mean, error)))) if folds > 1 else 1.0


def fold_mean_and_error(differences: np.ndarray, valid_to_train: float) -> tuple[float, float, int]:
    """Return the mean of per-fold differences, its corrected standard error, and the number of usable folds."""
    known = differences[~np.isnan(differences)]
    if len(known) < 2:
        return float(known[0]) if len(known) else np.nan, np.nan, len(known)
    variance = overlap_factor(len(known), valid_to_train) * known.var(ddof=1)
    return float(known.mean()), float(np.sqrt(variance)), len(known)


def pooled(estimates: Sequence[Estimate]) -> Estimate:
    """Combine independent estimates of one quantity, weighted by precision. Those without an interval are ignored."""
    usable = [estimate for estimate in estimates if not np.isnan(estimate.error)]
    if not usable:
        return UNKNOWN
    precision = 1 / np.maximum([estimate.error**2 for estimate in usable], 1e-24)
    value = float(np.average([estimate.value for estimate in usable], weights=precision))
    return with_error(value, float(1 / np.sqrt(precision.sum())))


def with_error(value: float, error: float) -> Estimate:
    return Estimate(value, value - Z95 * error, value + Z95 * error)


def holm(p_values: Sequence[float]) -> np.ndarray:
    """Adjust p-values for multiple testing by Holm's method."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    factors = len(order) - np.arange(len(order))
    adjusted[order] = np.minimum(np.maximum.accumulate(np.asarray(p_values)[order] * factors), 1)
    return adjusted
