"""`model=svm`, against a library, a naive twin or a hand calculation."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.svm import SVC

from creditlab.models import family_class
from creditlab.scoring import scorers
from creditlab.scoring.features import with_indicators
from fitting import first_fold, sample_of


class TestSvm:
    @pytest.mark.parametrize(
        ("ours", "theirs"), [("radial", "rbf"), ("linear", "linear"), ("polynomial", "poly"), ("sigmoid", "sigmoid")]
    )
    def test_kernels_equal_scikit_learns_on_repeated_rows(self, ours, theirs):
        fold, family, params = (
            first_fold("svm"),
            family_class("svm")(),
            {"gamma": 0.05, "C": 2.0, "degree": 3, "coef0": 0.3},
        )
        rows = fold.train.repeated()
        plain = SVC(kernel=theirs, **params).fit(with_indicators(rows.X, rows.sizes), rows.y)
        [state] = family.fit_many(fold.train, [family.complete(params | {"kernel": ours})])
        assert_allclose(
            scorers.score(state, fold.X_valid),
            plain.decision_function(with_indicators(fold.X_valid, rows.sizes)),
            atol=0.01,
        )

    def test_past_the_memory_budget_no_square_matrix_is_held(self):
        import tracemalloc

        X = np.random.default_rng(0).normal(size=(1500, 3))
        train, family, peaks, scores = sample_of(X, (X[:, 0] > 0) * 1), family_class("svm")(), [], []
        for family.memory_bytes in (2**30, 2**20):
            tracemalloc.start()
            [state] = family.fit_many(train, [family.complete({})])
            peaks.append(tracemalloc.get_traced_memory()[1])
            tracemalloc.stop()
            scores.append(scorers.score(state, X))
        assert peaks[0] > 8 * 1500**2 > 10 * peaks[1]
        assert_allclose(*scores, atol=5e-3)
