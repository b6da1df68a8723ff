"""Column selection, samples and failures in a whole search."""

import pytest
from numpy.testing import assert_array_equal

from creditlab.errors import SearchFailed
from helpers import loans, search


@pytest.mark.slow
@pytest.mark.parametrize("model", ["naive_bayes", "knn", "tree"])
def test_forward_selection_finds_the_informative_column_first(model):
    found = search(loans(600), f"model={model}", "selection.enabled=true", "folds=3", "search.trials=2")
    assert found.columns[0].startswith("debt")
    assert {feature.term for feature in found.pipeline.features} == set(found.columns)
    assert found.column_steps[len(found.columns) - 1]["value"] == pytest.approx(
        max(step["value"] for step in found.column_steps)
    )


def test_with_a_sample_the_winner_is_validated_again_at_full_size():
    words = "model=svm", "folds=3", "search.trials=9"
    sampled = search(loans(900), *words, "search.sample=150", "search.validation_sample=300")
    plain = search(
        loans(900),
        *words,
        "search.trials=1",
        *(f"model.params.{name}={value}" for name, value in sampled.winner.params.items()),
    )
    assert_array_equal(sampled.winner.evaluation.scores, plain.winner.evaluation.scores)
    assert sampled.corrected.estimates["roc_auc"].value < sampled.winner.metrics["cv_roc_auc"]
    assert "sample of 150" in sampled.notes[0]


def test_if_every_trial_fails_the_search_says_why():
    with pytest.raises(SearchFailed, match=r"All 2 trials failed.*C=-1 is not valid"):
        search(loans(), "model=svm", "space=svm_german", "space.C=[-1]", "space.gamma=[0.1,0.2]", "folds=3")
