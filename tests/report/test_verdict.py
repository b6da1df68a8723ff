"""What the verdict claims."""

from dataclasses import replace

import numpy as np
import pytest
from benchmarks.safeguards.books import Book
from benchmarks.safeguards.untracked import RIDGE, search

from creditlab.metrics.significance import Estimate
from creditlab.report.ranking.verdict import verdict
from creditlab.validation.ranking.comparison import rank, with_test_differences


@pytest.fixture(scope="module")
def comparison():
    frame = Book(0.3).sample(1_000, 0)
    found = [search(frame, *words, "folds=5").candidate for words in (RIDGE, ("model=logistic", "search.trials=1"))]
    held_out = {one.summary.run_id: one.held_out for one in found}
    return with_test_differences(rank([one.summary for one in found]), lambda summary: held_out[summary.run_id])


def test_a_tie_comes_with_what_the_simpler_model_may_cost(comparison):
    first, second = comparison.rows[:2]
    said, contrast = verdict(comparison), comparison.against_leader[second.label]
    assert f"{comparison.leader_score.high:.3f}), adjusted for picking the best of 2" in said
    assert comparison.leader_score.value < first.performance.corrected["roc_auc"].value
    assert f"differs by {contrast.on_folds.value:+.3f} ({contrast.on_folds.low:+.3f} to" in said
    assert contrast.on_test.value == pytest.approx(
        second.performance.test["roc_auc"] - first.performance.test["roc_auc"]
    )
    assert "contradict" not in said


def test_test_rows_that_disagree_are_said_to(comparison):
    first, second, _ = comparison.rows
    upset = replace(comparison.against_leader[second.label], on_test=Estimate(0.03, 0.01, 0.05))
    contrasts = {first.label: comparison.against_leader | {second.label: upset}}
    said = verdict(replace(comparison, contrasts=contrasts))
    assert f"{second.label} did significantly better than {first.label}" in said


def test_one_model_beats_no_others(comparison):
    said = verdict(rank([comparison.leader]))
    assert "significantly better than the baseline" in said
    assert "other model" not in said


def scoring(summary, family, folds):
    """The same search as another family, with these corrected AUCs on its folds."""
    mean = float(np.mean(folds))
    performance = replace(
        summary.performance,
        folds={"roc_auc": list(folds)},
        corrected={"roc_auc": Estimate(mean, mean - 0.04, mean + 0.04)},
    )
    return replace(summary, run_id=family, label=family, family=family, performance=performance)


@pytest.mark.parametrize(
    ("lead", "leader"), [(0.0, "forest"), (0.006, "ensemble"), (0.007, "forest"), (-0.02, "ensemble")]
)
def test_a_model_takes_the_lead_from_the_blend_only_by_a_standard_error(comparison, lead, leader):
    """The gaps' deviation is 0.01, so on five folds their mean has an error of 0.01 * sqrt(1/5 + 1/4) = 0.0067."""
    blend = np.array([0.80, 0.76, 0.79, 0.82, 0.78])
    forest = blend + lead + np.array([0.01, -0.01, 0.01, -0.01, 0])
    ranked = rank([scoring(comparison.leader, "ensemble", blend), scoring(comparison.leader, "forest", forest)])
    assert ranked.leader.label == leader
    assert ("forest scores slightly better" in verdict(ranked)) == (lead == 0.006)
    assert ranked.leader_score.value <= ranked.leader.performance.corrected["roc_auc"].value
