"""A scorecard's whole points, against the probabilities of its training rows."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.special import expit, logit

from creditlab.scoring.scorers.scorecard import extra_columns, points_table, score
from fitting import fit, sample_of

# Calibrations as (slope, intercept). They are fitted after the card is.
CALIBRATIONS = [(1, 0), (0.83, -0.2), (1.1, 0.31), (0.95, -2.4), (0.9, 0.1)]


def output_of(slope, intercept):
    return {"task": "binary", "labels": [0, 1], "slope": slope, "intercept": intercept, "shift": 0, "threshold": 0.5}


@pytest.fixture(
    scope="module", params=[(0.1, False, 20), (0.01, False, 20), (0.3, True, 20), (0.1, False, 10)], ids=str
)
def card(request):
    rate, weighted, points_to_double = request.param
    rng = np.random.default_rng(0)
    X = rng.normal(size=(6000, 8))
    X[:, 1] += 0.5 * X[:, 0]
    y = (rng.random(6000) < expit(0.4 * X.sum(axis=1) + logit(rate) - 0.5)) * 1
    X[::9, 2] = np.nan
    sample = sample_of(X, y)
    if weighted:
        sample = replace(sample, sampling_weight=np.where(y, 0.3, 1 + (X[:, 0] > 0)))
    return fit("scorecard", sample, points_to_double=points_to_double), sample


def exact_points(state, slope):
    factor = state["points_to_double"] / np.log(2)
    return [-factor * slope * part["coefficient"] * part["woe"] for part in state["parts"]]


@pytest.mark.parametrize(("slope", "intercept"), CALIBRATIONS)
def test_they_give_the_models_mean_pd(card, slope, intercept):
    state, sample = card
    points = extra_columns(state, sample.X, output_of(slope, intercept))["points"]
    from_points = 1 / (1 + 50 * 2 ** ((points - 600) / state["points_to_double"]))
    own = expit(slope * score(state, sample.X) + intercept)
    assert sample.weight @ from_points == pytest.approx(sample.weight @ own, rel=0.003)


def test_they_stay_close_and_in_order(card):
    state, _ = card
    for slope in np.linspace(0.05, 1.2, 40):
        _, table = points_table(state, output_of(slope, 0))
        for whole, exact in zip(table, exact_points(state, slope), strict=True):
            assert np.abs(whole - exact).max() < 1
            assert (whole[:, None] <= whole)[exact[:, None] <= exact].all()


def test_a_card_of_an_earlier_release_keeps_its_nearest_points(card):
    state = {name: value for name, value in card[0].items() if name != "bands"}
    _, table = points_table(state, output_of(0.9, 0))
    assert_array_equal(np.concatenate(table), np.rint(np.concatenate(exact_points(state, 0.9))))
