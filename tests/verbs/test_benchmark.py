"""Beating the present score, and searches that differ in their columns."""

import numpy as np
import pytest
from benchmarks.safeguards.books import Book
from benchmarks.safeguards.untracked import RIDGE, search
from sklearn.metrics import roc_auc_score

from creditlab.report.ranking.verdict import unbeaten_benchmarks
from creditlab.validation.ranking.comparison import rank
from helpers import loans

pytestmark = pytest.mark.slow

BOOK = Book(0.1)


def against(present):
    frame = BOOK.sample(4_000, seed=0)
    frame["present"] = present(frame)
    return frame, search(frame, *RIDGE, "folds=5", "data.benchmark=present")


def test_a_model_beats_a_score_that_knows_less():
    frame, searched = against(lambda rows: (650 - 40 * rows["home"].ne("own") - 5 * rows["arrears"]).round())
    summary = searched.candidate.summary
    [benchmark] = summary.benchmarks
    test = frame.iloc[searched.candidate.identity.test_rows]
    assert benchmark.performance.test["roc_auc"] == pytest.approx(roc_auc_score(test["bad"], -test["present"]))
    assert benchmark.scale.slope < 0
    assert unbeaten_benchmarks(rank([summary])) == []
    assert not searched.gates()["benchmark"].refuses


def test_no_model_beats_the_true_risk():
    _, searched = against(BOOK.risk)
    assert unbeaten_benchmarks(rank([searched.candidate.summary])) == ["present"]
    assert searched.gates()["benchmark"].refuses


def test_grades_and_blanks_are_scored_by_their_training_rates():
    def grades(rows):
        return np.where(rows["bureau"] > 1.5, None, np.where(rows["bureau"] > 0, "A", "B"))

    frame, searched = against(grades)
    test = frame.iloc[searched.candidate.identity.test_rows]
    by_hand = roc_auc_score(test["bad"], test["present"].map({"B": 0, "A": 1}).fillna(2))
    [benchmark] = searched.candidate.summary.benchmarks
    assert benchmark.performance.test["roc_auc"] == pytest.approx(by_hand)
    assert "Missing values" in benchmark.note


@pytest.fixture(scope="module")
def experiments(new_folder):
    """Two searches that differ in their columns, and then one on another split."""
    folder = new_folder()
    frame = loans()
    frame.assign(present=frame["income"].rank()).to_csv(folder.path / "loans.csv", index=False)
    words = "data.benchmark=present", "search.trials=1"
    folder.run("model=naive_bayes", *words)
    folder.run("model=naive_bayes", "data.drop=debt", *words)
    folder.call("compare", "loans", "--against", "naive_bayes (2)", "-o", "ranking.csv")
    folder.call("compare", "loans", "--models", "naive_bayes (2)", "-o", "narrow.csv")
    folder.run("model=baseline", "seed=5")
    return folder


def test_searches_that_differ_in_their_columns_share_a_ranking(experiments):
    ranking = experiments.csv("ranking.csv").set_index("label")
    assert set(ranking.index) == {"naive_bayes", "naive_bayes (2)", "present", "baseline"}
    gain = ranking["cv_corrected_roc_auc"]["naive_bayes"] - ranking["cv_corrected_roc_auc"]["naive_bayes (2)"]
    assert ranking["cv_difference_from_naive_bayes (2)"]["naive_bayes"] == pytest.approx(gain)
    assert ranking["test_difference_from_present_low"]["naive_bayes"] > 0
    assert set(experiments.csv("narrow.csv")["model"]) == {"naive_bayes", "benchmark", "baseline"}
    assert len(experiments.csv("narrow.csv")) == 3


def test_a_side_experiment_hides_no_search(experiments):
    experiments.call("predict", "loans", "loans.csv", "--model", "naive_bayes", "-o", "scored.csv")
    scored = experiments.csv("scored.csv")
    assert roc_auc_score(loans()["default"] == "yes", scored["probability"]) > 0.8
    assert "is a benchmark" in experiments.call("promote", "loans", "--model", "present", status=2).err
