"""The solver for more columns than rows, against scikit-learn's coordinate descent."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import ElasticNet, Ridge

from creditlab.models.elastic_net.solvers import Solution, penalised_least_squares


@pytest.mark.parametrize(("l1_ratio", "positive"), [(0, False), (0.05, False), (0.8, False), (1, False), (0.5, True)])
def test_it_agrees_with_scikit_learn(l1_ratio, positive):
    rng = np.random.default_rng(0)
    X, weight = rng.normal(size=(30, 90)), rng.uniform(0.5, 2, 30)
    y = X[:, 0] - X[:, 1] + rng.normal(size=30)
    start = Solution(np.zeros(90))
    ours = penalised_least_squares(X, y, weight, penalty=0.05, l1_ratio=l1_ratio, start=start, positive=positive)
    net = ElasticNet(0.05, l1_ratio=l1_ratio, positive=positive, tol=1e-13, max_iter=10**6)
    theirs = (net if l1_ratio else Ridge(0.05 * weight.sum())).fit(X, y, sample_weight=weight)
    assert ours.converged
    assert_allclose([*ours.coefficients, ours.intercept], [*theirs.coef_, theirs.intercept_], atol=1e-6)
