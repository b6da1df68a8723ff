"""The predicted and observed default rates of a binary model on one sample."""

from dataclasses import dataclass

import numpy as np

from ...metrics.rates import Bands, rate_bands
from ...metrics.significance import Estimate
from ...scoring.policy import Policy
from .rows import ScoredRows


@dataclass(frozen=True)
class SampleRates:
    rows: str  # the name of the sample
    count: int
    positives: int  # an unweighted count
    predicted: float  # the population's mean probability
    observed: Estimate
    bands: Bands


def sample_rates(rows: ScoredRows, policy: Policy) -> SampleRates:
    probability = rows.probability(policy)
    return SampleRates(
        rows=rows.name,
        count=len(rows.y),
        positives=int(rows.y.sum()),
        predicted=float(np.average(probability, weights=rows.weight)),
        observed=rows.share(rows.y, np.ones(len(rows.y), dtype=bool)),
        bands=rate_bands(rows.y, probability, rows.metadata),
    )
