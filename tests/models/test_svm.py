"""`model=svm`, against a library, a naive twin or a hand calculation."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

from creditlab.models import family_class
from creditlab.models.svm.dual_solver import solve_for_costs
from creditlab.prepare.fold import prepare_fold
from creditlab.scoring import scorers
from creditlab.scoring.features import with_indicators
from fitting import first_fold, sample_of
from helpers import setup_of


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


COSTS = [0.01, 0.26, 0.76, 1.5, 2.5, 3.76]


@pytest.mark.parametrize("gamma", [0.02, 0.24])
def test_costs_solved_together_equal_libsvms(gamma):
    setup = setup_of(None, "model=svm", "data=german")
    fold, family = prepare_fold(setup.dataset.train, setup.dataset.plan.folds[0], setup.recipe), setup.family
    train = fold.train
    rows, valid = (with_indicators(X, train.sizes) for X in (train.X, fold.X_valid))
    assert all(solve_for_costs(rbf_kernel(rows, gamma=gamma), train.y, np.outer(COSTS, train.weight)))
    states = family.fit_many(train, [family.complete({"gamma": gamma, "C": C}) for C in COSTS])
    copies = train.repeated()
    for C, state in zip(COSTS, states, strict=True):
        exact = SVC(C=C, gamma=gamma, tol=1e-8).fit(with_indicators(copies.X, train.sizes), copies.y)
        assert_allclose(scorers.score(state, fold.X_valid), exact.decision_function(valid), atol=3e-3)


def test_on_hard_rows_each_cost_is_solved_or_left_to_libsvm():
    """One positive in a hundred, repeated rows, a heavy tail, and costs too large to converge together."""
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.integers(3, size=600), rng.standard_t(2, 600).round()])
    y = (np.arange(600) < 6) * 1
    weight = np.where(y == 1, 99.0, 1.0)
    costs = [0.001, 0.1, 1.0, 10.0, 100.0, 10_000.0]
    family = family_class("svm")()
    train = replace(sample_of(X, y), balancing=weight)
    states = family.fit_many(train, [family.complete({"gamma": 0.1, "C": C}) for C in costs])
    assert solve_for_costs(rbf_kernel(X, gamma=0.1), y, np.outer(costs, weight))[-1] is None
    for C, state in zip(costs, states, strict=True):
        plain = family.fit(train, family.complete({"gamma": 0.1, "C": C}))
        assert_allclose(scorers.score(state, X), scorers.score(plain, X), atol=0.01, rtol=0.01)


def test_with_every_row_at_its_limit_weights_give_the_intercept_of_repeated_rows():
    """Balanced classes and a tiny cost leave a range of optimal intercepts, about 1.5 wide here."""
    train, family = first_fold("svm").train, family_class("svm")()
    group = [family.complete({"gamma": 0.24, "C": C}) for C in COSTS]
    copies = train.repeated()
    expected = SVC(C=COSTS[0], gamma=0.24).fit(with_indicators(copies.X, train.sizes), copies.y).intercept_[0]
    for state in (family.fit(train, group[0]), family.fit_many(train, group[:1])[0], family.fit_many(train, group)[0]):
        assert state["intercept"] == pytest.approx(expected, abs=1e-3)
