"""Reject inference, against hand calculations and the known results of the literature."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from benchmarks.safeguards.untracked import search
from scipy.special import expit
from sklearn.metrics import brier_score_loss, roc_auc_score

from creditlab.data.dataset import load_dataset
from creditlab.errors import UserError
from creditlab.prepare.fold import prepare_sample
from creditlab.prepare.inference import inferred_risk, reweighted
from creditlab.search.setup import set_up
from helpers import config_of

DECLINED = "data.declined=status = 'declined'"
LOGISTIC = ("model=logistic", "folds=3", "search.trials=1", "balance=none", "prepare.copies=false")


@cache
def door(rate=0.15, rows=6_000, noise=1.0):
    """Two features give the risk. The old policy declined by the first, with some noise."""
    rng = np.random.default_rng(0)
    a, b = rng.uniform(-2, 2, (2, rows))
    bad = rng.random(rows) < expit(np.log(rate / (1 - rate)) + 0.8 * a + 0.5 * b)
    is_declined = a + noise * rng.normal(size=rows) > 0.7
    status = np.where(is_declined, "declined", "booked")
    return pd.DataFrame({"a": a, "b": b, "status": status, "bad": np.where(is_declined, np.nan, bad)})


def setup_with(frame, *words):
    config = config_of("data=file", "data.target=bad", "data.positive=1", DECLINED, *LOGISTIC, *words)
    return set_up(config, load_dataset(config, frame))


def logit_of(X, y, weight=None):
    return sm.GLM(y, sm.add_constant(X), sm.families.Binomial(), freq_weights=weight).fit()


@pytest.mark.parametrize(("rate", "rows"), [(0.15, 6_000), (0.01, 30_000)])
def test_fuzzy_inference_at_equal_odds_gives_the_model_of_the_accepted(rate, rows):
    setup = setup_with(door(rate, rows), "inference=fuzzy", "inference.odds=1")
    sample = prepare_sample(setup.dataset.train, setup.recipe)
    real = sample.origin >= 0
    assert (~real).sum() == 2 * len(setup.dataset.train.declined.weight)
    expected = logit_of(sample.X[real], sample.y[real]).params
    np.testing.assert_allclose(logit_of(sample.X, sample.y, sample.weight).params, expected, atol=1e-4)


def test_fuzzy_and_parcelling_multiply_the_odds_of_a_hand_calculation():
    setup = setup_with(door(), "inference=fuzzy", "inference.odds=3")
    train = setup.dataset.train
    fit = logit_of(train.coded, train.y)
    own, theirs = (fit.predict(sm.add_constant(rows)) for rows in (train.coded, train.declined.coded))
    np.testing.assert_allclose(inferred_risk(train, setup.recipe), 3 * theirs / (1 + 2 * theirs), atol=0.003)

    edges = np.quantile(own, np.arange(1, 10) / 10)
    rates = pd.Series(train.y).groupby(np.searchsorted(edges, own)).mean().to_numpy()[np.searchsorted(edges, theirs)]
    parcelling = replace(setup.recipe, inference=replace(setup.recipe.inference, method="parcelling"))
    # A row at the edge of a band may fall on either side.
    assert np.isclose(inferred_risk(train, parcelling), 3 * rates / (1 + 2 * rates), atol=0.005).mean() > 0.98


def test_reweighting_makes_the_accepted_look_like_all_applicants():
    setup = setup_with(door().drop(columns="b"), "inference=reweighting")
    train = reweighted(setup.dataset.train, setup.recipe)
    assert train.coded[:, 0].mean() < -0.35
    assert np.average(train.coded[:, 0], weights=train.weight) == pytest.approx(door()["a"].mean(), abs=0.04)


def test_reweighting_is_refused_where_nobody_was_accepted():
    with pytest.raises(UserError, match="accepted rows in every band"):
        setup_with(door(noise=0.0).drop(columns="b"), "inference=reweighting")


def test_no_fold_learns_from_later_declined_applicants():
    frame = door().assign(day=pd.date_range("2020-01-01", periods=6_000, freq="6h"), a=np.linspace(-2, 2, 6_000))
    dataset = setup_with(frame, "data.time=day", "inference=fuzzy").dataset
    for fold in dataset.plan.folds:
        train = dataset.train.take(fold.train)
        assert len(train.declined.weight) > 50
        assert train.declined.coded[:, 0].max() <= train.coded[:, 0].max() + 0.003  # rows of the same day


def test_calibration_keeps_the_inference_and_metrics_count_only_real_outcomes():
    plain, inferred = (
        search(door(), DECLINED, *LOGISTIC, *words).candidate for words in ([], ["inference=fuzzy", "inference.odds=4"])
    )
    declined = door()[door()["status"] == "declined"]
    apparent = plain.model.predict(door())["probability"]
    assumed = apparent.mask(door()["status"] == "declined", 4 * apparent / (1 + 3 * apparent))
    served = inferred.model.predict(door())["probability"]
    assert served.mean() == pytest.approx(assumed.mean(), abs=0.01)
    assert served[declined.index].mean() > 1.5 * apparent[declined.index].mean()

    test = inferred.held_out
    assert len(test.y) + len(inferred.validated.y) == door()["bad"].notna().sum()
    np.testing.assert_array_equal(test.y, plain.held_out.y)
    reported = inferred.summary.performance.test
    assert reported["roc_auc"] == pytest.approx(roc_auc_score(test.y, test.predicted["probability"]))
    assert reported["brier"] < brier_score_loss(test.y, test.predicted["probability"])
    assert inferred.validated.predictions["probability"].mean() == pytest.approx(inferred.validated.y.mean(), abs=0.003)


def test_an_outcome_that_was_written_for_the_declined_is_never_used():
    filled = door().fillna({"bad": 1.0})
    first, second = (search(rows, DECLINED, *LOGISTIC, "inference=fuzzy").candidate for rows in (door(), filled))
    pd.testing.assert_frame_equal(first.model.predict(door()), second.model.predict(door()))


@pytest.mark.parametrize("family", ["scorecard", "additive", "boosting", "forest", "tree", "knn", "svm", "naive_bayes"])
def test_every_kind_of_model_raises_the_risk_of_the_declined(family):
    rows = door(rows=2_000)
    keys = DECLINED, f"model={family}", "folds=2", "search.trials=1"
    plain, inferred = (
        search(rows, *keys, *words).candidate.model.predict(rows[rows["bad"].isna()])["probability"].mean()
        for words in ([], ["inference=parcelling", "inference.odds=4"])
    )
    assert inferred > 1.3 * plain


@pytest.mark.parametrize("mark", [np.nan, 0.0])
def test_a_column_that_the_decision_set_is_left_out(mark):
    lent = np.where(door()["bad"].isna(), mark, np.random.default_rng(1).integers(1, 90, 6_000) * 100.0)
    assert [one.name for one in setup_with(door().assign(lent=lent)).dataset.train.columns] == ["a", "b"]


def test_inference_without_declined_applicants_is_refused():
    with pytest.raises(UserError, match=r"needs data\.rejects"):
        config_of("inference=fuzzy")
