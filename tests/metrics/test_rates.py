"""Predicted against observed rates."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy.special import expit, logit
from statsmodels.stats.proportion import proportion_confint

from creditlab.config import MonitorLimits
from creditlab.metrics.rates import overall_calibration, rate_bands
from creditlab.prepare.row_metadata import RowMetadata
from creditlab.validation.monitoring.outcomes import bands_frame


def book(rows, seed, factor=1.0):
    rng = np.random.default_rng(seed)
    probability = expit(rng.normal(-4.5, 1, rows))
    return (rng.random(rows) < expit(logit(probability) + np.log(factor))) * 1, probability


def test_the_level_is_statsmodels_intercept_with_its_likelihood_ratio():
    events, probability = book(5_000, 0, factor=2)
    model = sm.GLM(events, np.ones(5_000), sm.families.Binomial(), offset=logit(probability))
    fitted, level = model.fit(tol=1e-12), overall_calibration(events, probability)
    assert level.shift == pytest.approx(fitted.params[0])
    assert (level.shift / level.error) ** 2 == pytest.approx(2 * (fitted.llf - model.loglike(np.zeros(1))))
    assert (level.predicted, level.observed) == pytest.approx((probability.sum(), events.sum()))


def test_no_event_at_all_is_judged_by_how_many_were_predicted():
    few, many = (overall_calibration(np.zeros(rows, dtype=int), np.full(rows, 0.01)) for rows in (100, 2_000))
    assert abs(few.shift / few.error) < 1.5 < 6 < abs(many.shift / many.error)


@pytest.mark.parametrize("sample", ["goods sampled", "customers repeated"])
def test_the_error_is_the_spread_over_samples(sample):
    levels = []
    for seed in range(200):
        events, probability = book(6_000, seed)
        if sample == "goods sampled":
            rows = np.flatnonzero((events == 1) | (np.arange(6_000) % 10 == 0))
            metadata = RowMetadata(weight=np.where(events[rows] == 1, 1_000.0, 10_000.0))
        else:
            rows = np.repeat(np.arange(6_000), 3)
            metadata = RowMetadata(groups=rows)
        levels.append(overall_calibration(events[rows], probability[rows], metadata))
    assert np.mean([level.error for level in levels]) == pytest.approx(np.std([one.shift for one in levels]), rel=0.15)


def test_jeffreys_p_is_where_statsmodels_interval_ends():
    low, _ = proportion_confint(12, 100, 0.1, "jeffreys")
    bands = rate_bands((np.arange(100) < 12) * 1, np.full(100, low))
    assert bands_frame(bands, MonitorLimits())["jeffreys_p"].item() == pytest.approx(0.05)
