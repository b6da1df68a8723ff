"""`model=tree`, against a library, a naive twin or a hand calculation."""

import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from statsmodels.duration.survfunc import SurvfuncRight, survdiff

from creditlab.models.tree.criteria import IMPURITIES, LogRank
from creditlab.models.tree.words import leaf_rules
from creditlab.prepare.sample import Outcome
from creditlab.scoring import scorers
from fitting import first_fold, fit, sample_of
from helpers import search


class TestTree:
    @pytest.mark.parametrize("impurity", IMPURITIES)
    @given(st.lists(st.integers(0, 50), min_size=2, max_size=6).filter(any), st.integers(2, 9), st.randoms())
    def test_impurity_depends_on_shares_alone_in_any_order_and_is_zero_when_pure(
        self, impurity, counts, factor, random
    ):
        from creditlab.models.tree.criteria import Impurity

        def per_row(values):
            criterion = Impurity(sample_of([[0]], [0], outcome=Outcome("multiclass", len(values))), impurity)
            return criterion.cost(np.array(values, float)) / sum(values)

        assert per_row([factor * count for count in counts]) == pytest.approx(per_row(counts))
        assert per_row(random.sample(counts, len(counts))) == pytest.approx(per_row(counts))
        assert (per_row(counts) == 0) == (np.count_nonzero(counts) == 1)

    @pytest.mark.parametrize(("classes", "impurity"), [(2, "gini"), (3, "entropy"), (0, "entropy")])
    def test_equals_scikit_learns_on_numbers(self, classes, impurity):
        rng = np.random.default_rng(3)
        X = rng.normal(size=(600, 4)).astype(np.float32).astype(float)
        amount = X[:, 0] + X[:, 1] * X[:, 2] + rng.normal(size=600)
        y = np.searchsorted(np.quantile(amount, np.arange(1, classes) / classes), amount) if classes else amount
        weight = rng.uniform(0.5, 1.5, size=600)  # with equal weights splits tie, and scikit-learn then draws lots
        state = fit(
            "tree",
            sample_of(X, y, outcome=Outcome("multiclass" if classes else "regression", classes), weight=weight),
            leaves=99,
            impurity=impurity,
            min_leaf=20,
            min_gain=0,
            max_depth=3,
        )
        limits = {"min_weight_fraction_leaf": 20 / weight.sum(), "max_depth": 3}
        theirs = (
            DecisionTreeClassifier(criterion=impurity, **limits).fit(X, y, weight).predict_proba(X)
            if classes
            else DecisionTreeRegressor(**limits).fit(X, y, weight).predict(X)[:, None]
        )
        assert_allclose(state["values"][scorers.tree.resting_nodes(state, X)], theirs, atol=1e-9)

    @pytest.mark.parametrize("classes", [2, 3])
    def test_the_partition_of_levels_is_the_best_of_all(self, classes):
        rng = np.random.default_rng(0)
        x = rng.integers(0, 7, 500)
        y = np.array([rng.choice(classes, p=shares) for shares in rng.dirichlet(np.ones(classes), 7)[x]])
        state = fit(
            "tree",
            sample_of(x[:, None], y, [7], Outcome("multiclass" if classes else "regression", classes)),
            max_depth=1,
        )

        def deviance(labels):
            counts = np.bincount(labels)
            return -2 * sum(count * np.log(count / len(labels)) for count in counts if count)

        sides = [np.isin(x, left) for size in range(1, 4) for left in itertools.combinations(range(7), size)]
        assert state["path"][0][1] == pytest.approx(min(deviance(y[side]) + deviance(y[~side]) for side in sides))

    @pytest.mark.parametrize("classes", [2, 3])
    def test_five_hundred_levels(self, classes):
        x = np.arange(10_000) % 500
        state = fit(
            "tree",
            sample_of(x[:, None], x % classes, [500], Outcome("multiclass" if classes else "regression", classes)),
        )
        assert state["path"][0] == [classes, pytest.approx(0, abs=1e-6)]

    def test_shrinkage_by_hand(self):
        # The root has 20 rows and a share of 0.5, so shrinkage 20 halves the step to each pure leaf.
        state = fit("tree", sample_of(np.arange(20)[:, None], np.arange(20) // 10), shrinkage=20)
        assert state["values"][:, 1].tolist() == [0.5, 0.25, 0.75]

    def test_rules_are_in_the_users_units(self):
        frame = pd.DataFrame({"amount ($)": np.arange(200) * 10.0 + 0.25, "default": np.arange(200) >= 150})
        found = search(
            frame, "model=tree", "prepare.transform=yeo_johnson", "model.params.leaves=2", "folds=3", "search.trials=1"
        )
        name, sign, cut = next(iter(leaf_rules(found.pipeline.state, found.pipeline.features).values())).rsplit(" ", 2)
        assert (name, sign) == ("amount ($)", "<")
        assert 1450 < float(cut) < 1550

    def test_survival_splits_and_leaves_equal_statsmodels(self):
        train = first_fold("tree", task="survival").train
        (time, event), state = train.y.T, fit("tree", train, leaves=2)
        left = scorers.tree.resting_nodes(state, train.X) == 1
        sums = LogRank(train).sums(np.arange(len(time)), left * 1, 2)
        assert LogRank(train).gain(sums[0], sums.sum(axis=0)) == pytest.approx(survdiff(time, event, left)[0])
        curve = SurvfuncRight(time[left], event[left])
        assert_allclose(
            state["values"][1][np.searchsorted(state["knots"], curve.surv_times)], curve.surv_prob, atol=1e-12
        )
