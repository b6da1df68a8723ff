"""Workers change no number, and may die."""

from dataclasses import asdict

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from creditlab.execution.local import LocalExecutor
from helpers import loans, search


def test_one_worker_gives_the_numbers_of_two(tmp_path):
    one, two = (
        search(loans(), "model=svm", "folds=4", "search.trials=14", executor=LocalExecutor(n, tmp_path)) for n in (1, 2)
    )
    assert [trial.params for trial in one.trials] == [trial.params for trial in two.trials]
    assert_array_equal(one.trial_scores.scores, two.trial_scores.scores)
    np.testing.assert_equal(asdict(one.corrected), asdict(two.corrected))


@pytest.mark.slow
def test_only_a_candidate_that_fails_alone_is_recorded_as_failed(tmp_path, monkeypatch):
    from creditlab.models.sklearn_family import SklearnFamily

    monkeypatch.setenv("DIED_ONCE", str(tmp_path / "died"))
    # One unit for all, as where candidates share work.
    monkeypatch.setattr(SklearnFamily, "share_key", lambda self, params: params["C"] == 4)
    words = "model=baseline", "model.estimator=treacherous.Treacherous", "space.C=[1,2,3,4,5]", "search=grid", "folds=2"
    found = search(loans(), *words, "search.trial_timeout=2", executor=LocalExecutor(1, tmp_path))
    assert {trial.params["C"]: trial.evaluation.error for trial in found.trials} == {
        1: None,
        2: "RuntimeError: no luck",
        3: "its worker died",
        4: "it passed search.trial_timeout=2.0 s",
        5: None,
    }
