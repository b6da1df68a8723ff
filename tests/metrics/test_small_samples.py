"""Intervals with few positives."""

import numpy as np
import pytest
from scipy.special import expit, ndtr
from statsmodels.stats.proportion import proportion_confint

from creditlab.metrics.significance import Estimate
from creditlab.metrics.small_samples import guard_share
from creditlab.tasks import Binary, Multiclass

TASK = Binary([0, 1], miss_cost=5.0)


def intervals_of(y, scores, names=None):
    return TASK.intervals(y, {"rank": scores, "probability": expit(scores), "y_pred": (scores > 0) * 1}, names)


@pytest.mark.parametrize(("hits", "rows"), [(0, 4), (3, 3), (2, 9), (1, 300)])
def test_a_share_of_few_rows_gets_wilsons_interval(hits, rows):
    small_sample_interval = guard_share(Estimate(hits / rows, hits / rows, hits / rows), rows)
    assert (small_sample_interval.low, small_sample_interval.high) == pytest.approx(
        proportion_confint(hits, rows, method="wilson"), abs=1e-12
    )


@pytest.mark.parametrize("positives", [1, 2, 5, 40])
@pytest.mark.parametrize("lead", [-30, 0, 3, 30], ids=["inverted", "noise", "good", "perfect"])
def test_no_interval_has_zero_width_or_leaves_its_range(positives, lead):
    y = (np.arange(300) < positives) * 1
    scores = np.random.default_rng(positives).normal(size=300) + lead * (y - 0.5)
    for name, estimate in intervals_of(y, scores).items():
        lowest, highest = TASK.range_of(name)
        assert lowest <= estimate.low <= estimate.value <= estimate.high <= highest, name
        assert estimate.high > estimate.low, name


def test_a_perfect_model_of_three_classes_keeps_some_doubt():
    y = np.arange(30) % 3
    shares = np.eye(3)[y] * 0.9 + 0.1 / 3
    intervals = Multiclass(list("abc")).intervals(y, {"rank": shares, "probability": shares, "y_pred": y})
    assert all(0.4 < intervals[name].low < intervals[name].high == 1 for name in ("roc_auc", "accuracy", "f1", "kappa"))


def test_one_positive_says_next_to_nothing():
    y = (np.arange(500) == 473) * 1
    auc = intervals_of(y, np.arange(500.0), ["roc_auc"])["roc_auc"]
    assert auc.value == pytest.approx(473 / 499)
    assert auc.low < 0.5


@pytest.mark.parametrize("banded", [False, True])
@pytest.mark.parametrize("lead", [0.5, 1.2, 2.5])
def test_the_interval_holds_a_known_auc_with_ten_positives_in_a_thousand(lead, banded):
    rng, y = np.random.default_rng(0), (np.arange(1000) < 10) * 1
    truth = ndtr(lead / np.sqrt(2))
    if banded:
        cuts = np.array([-np.inf, 0, 1, 2, np.inf])
        bad, good = np.diff(ndtr(cuts - lead)), np.diff(ndtr(cuts))
        truth = bad @ (np.cumsum(good) - good / 2)
    held = 0
    for _ in range(300):
        scores = rng.normal(size=1000) + lead * y
        auc = intervals_of(y, np.digitize(scores, [0, 1, 2]) * 1.0 if banded else scores, ["roc_auc"])["roc_auc"]
        held += auc.low <= truth <= auc.high
    assert held >= 270
