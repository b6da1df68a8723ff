"""Each column's contribution to a score."""

from dataclasses import replace

import numpy as np
import pytest

from creditlab.scoring import scorers
from fitting import first_fold, fit


@pytest.mark.parametrize("name", ["logistic", "elastic_net", "naive_bayes", "scorecard", "boosting"])
def test_exact_reasons_add_up_to_the_score(name):
    fold = first_fold(name)
    state = fit(name, replace(fold.train))
    scores = scorers.score(state, fold.X_valid)
    log_odds = np.sinh(scores) if name == "naive_bayes" else scores
    assert log_odds.std() > 0.5
    assert np.ptp(log_odds - scorers.scorer_for(state).contributions(state, fold.X_valid).sum(axis=1)) < 1e-8
