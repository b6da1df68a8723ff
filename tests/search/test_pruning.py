"""Trials that are hopeless after a few folds."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from creditlab.search.pruning import Pruner
from creditlab.search.validator import Evaluation
from creditlab.tasks.binary import Binary
from creditlab.validation.cross_validation.out_of_fold import OutOfFold
from helpers import loans, search

# One leaf ranks nothing.
TREES = "model=tree", "space=tree_quick", "space.leaves=[1,5,6,7]"


@pytest.mark.slow
def test_a_hopeless_trial_stops_and_the_others_are_as_without_pruning():
    plain = search(loans(900), *TREES)
    pruned = search(loans(900), *TREES, "search.prune=true")
    assert [trial.params["leaves"] for trial in pruned.trials if trial.pruned] == [1]
    for ours, theirs in zip(pruned.trials, plain.trials, strict=True):
        scores = ours.evaluation.scores
        assert len(scores) == (216 if ours.pruned else 720)
        assert_array_equal(scores, theirs.evaluation.scores[: len(scores)])
        assert ("cv_roc_auc" in ours.metrics) != ours.pruned
    assert pruned.winner.number == plain.winner.number
    assert pruned.corrected.estimates == plain.corrected.estimates


@pytest.mark.parametrize("keys", [["folds=2"], ["folds=3", "data.weight=weight"]])
def test_a_trial_can_be_pruned_after_a_single_fold(keys):
    frame = loans(900).assign(weight=lambda rows: np.where(rows["default"] == "yes", 1, 2))
    frame = frame if "data.weight=weight" in keys else frame.drop(columns="weight")
    plain, pruned = (search(frame, *TREES, *keys, f"search.prune={prune}") for prune in ("false", "true"))
    [stump] = [trial for trial in pruned.trials if trial.params["leaves"] == 1]
    assert stump.pruned
    assert stump.metrics["first_folds_roc_auc"] == pytest.approx(0.5)
    assert "first_folds_log_loss" not in stump.metrics
    assert_array_equal(pruned.winner.evaluation.scores, plain.winner.evaluation.scores)


def test_a_single_fold_prunes_nothing_by_an_objective_that_needs_calibration():
    found = search(loans(900), *TREES, "folds=3", "objective=log_loss", "search.prune=true")
    assert [trial.pruned or trial.failed for trial in found.trials] == [False] * 4


def test_a_grid_runs_whole():
    assert not any(trial.pruned for trial in search(loans(900), *TREES, "search=grid", "search.prune=true").trials)


def pruner_of(y, scores, fails_later=()):
    """Candidate `{"n": n}` has the out-of-fold scores `scores[n]`, on ten folds."""
    oof = OutOfFold(Binary(labels=["no", "yes"]), y, [len(y) // 10] * 10)

    def evaluate(candidates, _, folds):
        rows = slice(oof.parts[folds[0]].start, oof.parts[folds[-1]].stop)
        return [
            Evaluation(error="late") if folds.start and one["n"] in fails_later else Evaluation(scores[one["n"]][rows])
            for one in candidates
        ]

    return Pruner(evaluate, oof, "roc_auc", 0)


def test_a_trial_that_fails_later_takes_no_other_with_it():
    rng = np.random.default_rng(0)
    y = np.arange(1_000) % 2
    scores = [y + rng.normal(0, spread, 1_000) for spread in (0.1, 1, 10)]
    evaluations = pruner_of(y, scores, fails_later=[0]).evaluate([{"n": n} for n in range(3)], [False] * 3)
    assert [(one.error, one.pruned) for one in evaluations] == [("late", False), (None, False), (None, True)]
    assert_array_equal(evaluations[1].scores, scores[1])


@pytest.mark.slow
@pytest.mark.parametrize("rate", [0.01, 0.3])
def test_of_two_equally_good_trials_one_is_rarely_stopped(rate):
    """The rule promises about 2 in 100. 6 of 100 is the 99th percentile of that."""
    stopped = 0
    for seed in range(100):
        rng = np.random.default_rng(seed)
        y = (np.arange(2_000) % round(1 / rate) == 0) * 1
        scores = y + rng.standard_t(3, (2, 2_000))
        stopped += any(one.pruned for one in pruner_of(y, scores).evaluate([{"n": 0}, {"n": 1}], [False] * 2))
    assert stopped <= 6
