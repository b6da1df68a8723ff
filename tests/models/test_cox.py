"""`model=cox`, against a library, a naive twin or a hand calculation."""

import numpy as np
from numpy.testing import assert_allclose
from statsmodels.duration.hazard_regression import PHReg

from creditlab.scoring import scorers
from creditlab.scoring.features import with_indicators
from fitting import first_fold, fit


def test_cox_equals_statsmodels():
    train = first_fold("cox", task="survival").train
    design, state = with_indicators(train.X, train.sizes), fit("cox", train, penalty=0)
    theirs = PHReg(train.y[:, 0], design, train.y[:, 1], ties="breslow").fit()
    assert_allclose(state["coefficients"], theirs.params, atol=1e-5)
    # statsmodels gives the hazard just before each event time.
    times, hazard, _ = theirs.baseline_cumulative_hazard[0]
    ours = scorers.score(state | {"times": times[:-1]}, train.X[:5])[:, 1:]
    assert_allclose(ours, np.exp(-np.outer(np.exp(design[:5] @ theirs.params), hazard[1:])), atol=1e-5)
