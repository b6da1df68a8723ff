"""A weighted sample stands for its population, and side data reaches no model."""

from dataclasses import asdict

import numpy as np
import pytest
import statsmodels.api as sm
from benchmarks.safeguards.books import Book, goods_sampled
from benchmarks.safeguards.untracked import RIDGE, search
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import metrics

from creditlab.prepare.row_metadata import RowMetadata
from creditlab.prepare.sample import Outcome
from creditlab.scoring import scorers
from creditlab.tasks.binary import Binary
from creditlab.validation.ranking.comparison import rank
from fitting import fit, sample_of
from helpers import dataset_of, for_task

BOOK = Book(0.03)
COSTS = "data.costs.false_negative=20", "threshold=cost"


def weights(rows):
    return np.random.default_rng(5).lognormal(0, 1, rows)


def scored(task_name):
    frame, words = for_task(task_name)
    dataset = dataset_of(frame, *words)
    task, y = dataset.task, dataset.train.y
    debt = dataset.train.coded[:, 2].round(1)
    scores = {
        "binary": 6 * debt - 3,
        "multiclass": np.outer(debt, [-1, 0, 1]),
        "regression": 500 * debt,
        "survival": np.column_stack([debt, np.exp(-np.outer(debt, task.outcome.times) / 10)]),
    }[task_name]
    return task, y, task.predictions(task.fit_output(y, scores), scores)


def test_weighted_metrics_of_two_classes_are_scikit_learns():
    task, y, predictions = scored("binary")
    weight = weights(len(y))
    ours = task.evaluate(y, predictions, metadata=RowMetadata(weight=weight / weight.mean()))
    for name, (theirs, of) in {
        "roc_auc": (metrics.roc_auc_score, "rank"),
        "average_precision": (metrics.average_precision_score, "rank"),
        "brier": (metrics.brier_score_loss, "probability"),
        "log_loss": (metrics.log_loss, "probability"),
        "accuracy": (metrics.accuracy_score, "y_pred"),
        "precision": (metrics.precision_score, "y_pred"),
        "recall": (metrics.recall_score, "y_pred"),
        "f1": (metrics.f1_score, "y_pred"),
        "kappa": (metrics.cohen_kappa_score, "y_pred"),
    }.items():
        assert ours[name] == pytest.approx(theirs(y, predictions[of], sample_weight=weight), abs=1e-10), name


@pytest.mark.parametrize("task_name", ["binary", "multiclass", "regression", "survival"])
def test_every_metric_takes_a_whole_weight_as_that_many_rows(task_name):
    task, y, predictions = scored(task_name)
    weight = np.random.default_rng(2).integers(1, 4, len(y))
    rows = np.repeat(np.arange(len(y)), weight)
    weighted = task.evaluate(y, predictions, metadata=RowMetadata(weight=weight / weight.mean()))
    repeated = task.evaluate(y[rows], {name: values[rows] for name, values in predictions.items()})
    for name in task.directions:
        assert weighted[name] == pytest.approx(repeated[name], rel=1e-9), name


def test_weighted_fits_are_statsmodels():
    rng = np.random.default_rng(0)
    X, weight = rng.normal(size=(600, 2)), weights(600)
    amount = X @ [1.0, -1.5] + rng.logistic(size=600)
    design, y = sm.add_constant(X), (amount > 0).astype(int)
    logistic = sm.GLM(y, design, sm.families.Binomial(), var_weights=weight).fit()
    ours = fit("logistic", sample_of(X, y, weight=weight))
    assert_allclose(scorers.score(ours, X), design @ logistic.params, atol=1e-6)
    ours = fit("linear", sample_of(X, amount, outcome=Outcome("regression", 0), weight=weight))
    assert_allclose(scorers.score(ours, X), sm.WLS(amount, design, weight).fit().predict(), atol=1e-6)


@pytest.fixture(scope="module")
def sample():
    return goods_sampled(BOOK.sample(40_000, seed=0), 10, seed=0)


@pytest.fixture(scope="module")
def searched(sample):
    return search(sample, *RIDGE, "folds=3", *COSTS)


@pytest.mark.parametrize("by", ["weight", "base rate"])
def test_goods_drawn_one_in_ten_give_the_populations_figures(sample, searched, by):
    if by == "base rate":
        searched = search(sample.drop(columns="weight"), *RIDGE, "folds=3", *COSTS, "data.base_rate=0.03")
    everyone = BOOK.sample(100_000, seed=1)
    risk, said = BOOK.risk(everyone), searched.candidate.model.predict(everyone)
    probability = said["probability"].to_numpy()
    approved = probability < 1 / 21
    truth = {
        "cost": np.where(approved, 20 * risk, 1 - risk).mean(),
        "brier": (risk * (1 - probability) ** 2 + (1 - risk) * probability**2).mean(),
    }
    for name, value in truth.items():
        estimate = searched.candidate.summary.performance.test_intervals[name]
        assert abs(estimate.value - value) < 3 * estimate.error < 0.5 * value, name
    assert probability.mean() == pytest.approx(0.03, abs=0.003)

    test = searched.candidate.held_out
    approval = np.average(test.predictions["y_pred"] == 0, weights=test.metadata.weight)
    assert abs(approval - approved.mean()) < 3 * np.sqrt(approval * (1 - approval) / (test.y == 0).sum())
    assert (test.predictions["y_pred"] == 0).mean() < approved.mean() - 0.05  # which the unweighted rows would say

    monitored = searched.monitor(everyone[:20_000])
    assert monitored.passed
    assert max(reading.value for reading in monitored.readings if reading.check.endswith("psi")) < 0.03


def test_a_thousand_times_every_weight_changes_nothing(sample, searched):
    heavier = search(sample.assign(weight=1_000 * sample["weight"]), *RIDGE, "folds=3", *COSTS)
    assert_array_equal(heavier.scores(sample), searched.scores(sample))
    ours, theirs = (asdict(one.candidate.summary.performance) for one in (searched, heavier))
    for figures in (ours, theirs):
        del figures["test"]["fit_seconds"], figures["test"]["predict_seconds"]
    assert ours == theirs


def test_intervals_come_from_the_rows_and_not_from_the_weights_sum():
    task, y, predictions = scored("binary")
    plain = task.intervals(y, predictions)["roc_auc"]
    weight = np.where(y == 1, 1.0, 10.0)
    weighted = task.intervals(y, predictions, metadata=RowMetadata(weight=weight / weight.mean()))["roc_auc"]
    assert weighted.error == pytest.approx(plain.error)


def test_a_base_rate_ranks_by_the_populations_cost(sample):
    frame, words = sample.drop(columns="weight"), (*RIDGE, "folds=3", *COSTS, "data.base_rate=0.03")
    whole, poor = search(frame, *words), search(frame, *words, "data.drop=[bureau,ratio]")
    rows = rank([poor.candidate.summary, whole.candidate.summary], "cost").rows
    assert [row.summary for row in rows] == [whole.candidate.summary, poor.candidate.summary, None]


def test_changing_a_side_column_changes_no_score():
    frame = Book(0.2).sample(600, seed=0)
    words = *RIDGE, "folds=3", "data.benchmark=bureau", "data.protected=[home]"
    leaking = frame.assign(bureau=frame["bad"] + frame["ratio"], home=np.where(frame["bad"] == 1, "rent", "own"))
    first, second = search(frame, *words), search(leaking, *words)
    assert_array_equal(first.scores(frame), second.scores(frame.drop(columns=["bureau", "home"])))


def test_profit_is_the_mean_for_an_applicant():
    metadata = RowMetadata(
        weight=np.array([2, 1, 0.5, 0.5]), gain=np.array([10, 20, 30, 40]), loss=np.array([50, 60, 70, 80])
    )
    task = Binary(labels=["no", "yes"], threshold="profit").with_training_rows(
        np.arange(len(metadata.gain)) % 2, metadata
    )
    decided = {"y_pred": np.array([0, 0, 1, 1])}
    assert task.evaluate(np.array([0, 1, 0, 1]), decided, ["profit"], metadata)["profit"] == (2 * 10 - 60) / 4
    assert task.break_even == pytest.approx(75 / (75 + 235))
