"""How far probabilities are from what happened, and how far chance alone would put them.

`events` holds 0 and 1. Rates speak of the population, so they are weighted; chance goes by the rows.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit

from ..prepare.row_metadata import NO_METADATA, RowMetadata, or_ones
from ..prepare.weighted import quantiles

_MOST_SHIFT = 10.0  # in log-odds; it stands for an infinite one, as where nothing happened


def score_bands(probability: np.ndarray, bands: int = 10, weight: np.ndarray | None = None) -> np.ndarray:
    """Each row's band, from 0, of about equal weight; equal probabilities share one."""
    edges = quantiles(probability, np.arange(1, bands) / bands + 1e-12, weight)
    return np.unique(np.searchsorted(edges, probability, side="right"), return_inverse=True)[1]


@dataclass(frozen=True)
class Bands:
    """Bands of the score, lowest first. Each array has one entry a band."""

    rows: np.ndarray
    share: np.ndarray  # of the population
    predicted: np.ndarray  # the mean probability
    observed: np.ndarray  # the rate
    effective_rows: np.ndarray  # so many independent, unweighted rows would give the rate as exactly

    @property
    def error(self) -> float:
        """The mean gap between the two rates."""
        return float(self.share @ np.abs(self.observed - self.predicted))

    def error_by_chance(self, alpha: float) -> float:
        """The 1 - alpha quantile of `error` where the probabilities are exactly right."""
        sizes = np.maximum(np.rint(self.effective_rows), 1).astype(int)
        rates = np.random.default_rng(0).binomial(sizes, self.predicted.clip(0, 1), size=(10_000, len(sizes))) / sizes
        return float(np.quantile(np.abs(rates - self.predicted) @ self.share, 1 - alpha))


def rate_bands(
    events: np.ndarray, probability: np.ndarray, metadata: RowMetadata = NO_METADATA, band: np.ndarray | None = None
) -> Bands:
    """`band` gives each row's, from 0 and with none empty, in place of ten of equal weight."""
    weight = or_ones(metadata.weight, len(events))
    if band is None:
        band = score_bands(probability, weight=metadata.weight)
    totals = np.bincount(band, weight)
    predicted = np.bincount(band, weight * probability) / totals
    return Bands(
        rows=np.bincount(band),
        share=totals / totals.sum(),
        predicted=predicted,
        observed=np.bincount(band, weight * events) / totals,
        effective_rows=totals / _weight_per_row(events, probability, metadata, predicted),
    )


@dataclass(frozen=True)
class Level:
    """The whole book's outcomes against its probabilities."""

    predicted: float  # the sum of the probabilities
    observed: float  # the number of events; with weights, in units of an event's mean weight
    shift: float  # added to every log-odds, it would make the two equal
    error: float  # the standard error of `shift`

    @property
    def odds_ratio(self) -> float:
        return float(np.exp(self.shift))


def book_level(events: np.ndarray, probability: np.ndarray, metadata: RowMetadata = NO_METADATA) -> Level:
    """The standard error is the one that the likelihood-ratio test implies, which holds with few events or none."""
    weight = or_ones(metadata.weight, len(events))
    log_odds = logit(np.clip(probability, 1e-12, 1 - 1e-12))
    observed = weight @ events

    def excess(shift: float) -> float:
        return weight @ expit(log_odds + shift) - observed

    def log_likelihood(shift: float) -> float:
        return weight @ (events * (log_odds + shift) - np.logaddexp(0, log_odds + shift))

    if excess(-_MOST_SHIFT) * excess(_MOST_SHIFT) < 0:
        shift = brentq(excess, -_MOST_SHIFT, _MOST_SHIFT)
    else:
        shift = -np.copysign(_MOST_SHIFT, excess(0))
    fitted = expit(log_odds + shift / 2)
    curvature = weight * fitted * (1 - fitted)
    row = np.average(_weight_per_row(events, probability, metadata, fitted), weights=curvature)
    statistic = 2 * (log_likelihood(shift) - log_likelihood(0)) / row
    error = abs(shift) / np.sqrt(statistic) if statistic > 1e-6 else np.sqrt(row / curvature.sum())
    unit = weight[events == 1].mean() if events.any() else weight.mean()
    return Level(float(weight @ probability / unit), float(observed / unit), float(shift), float(error))


def _weight_per_row(events: np.ndarray, probability: np.ndarray, metadata: RowMetadata, rate: np.ndarray) -> np.ndarray:
    """How much weight tells as much of a rate near `rate` as one independent row does: 1 in a plain sample.

    A low rate varies with the rows of events, and a high one with the others, so each class's weights count by that.
    Customers with several rows raise it by as much as their residuals go together.
    """
    weight = or_ones(metadata.weight, len(events))
    of_others, of_events = (
        np.average(weight[events == k], weights=weight[events == k]) if (events == k).any() else weight.mean()
        for k in (0, 1)
    )
    together = 1.0
    if metadata.groups is not None:
        residuals = weight * (events - probability)
        residuals -= weight * residuals.sum() / weight.sum()
        by_customer = np.bincount(np.unique(metadata.groups, return_inverse=True)[1], residuals)
        together = max(float(by_customer @ by_customer / (residuals @ residuals + 1e-300)), 1.0)
    return together * ((1 - rate) * of_events + rate * of_others)
