"""Each family against a naive twin, a library, or a table worked by hand."""

import itertools
import sqlite3
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.linear_model import ElasticNet, LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from statsmodels.duration.hazard_regression import PHReg
from statsmodels.duration.survfunc import SurvfuncRight, survdiff

from creditlab import estimators
from creditlab.errors import TrialFailed
from creditlab.models import family_class, forest
from creditlab.models.logistic.design import build_design
from creditlab.models.logistic.selection import Path, by_aic, by_p_value
from creditlab.models.scorecard.binning import weights_of_evidence
from creditlab.models.scorecard.card import points_frame, points_sql
from creditlab.models.tree.criteria import IMPURITIES, LogRank
from creditlab.models.tree.words import leaf_rules
from creditlab.prepare.fold import prepare_fold
from creditlab.prepare.learn import typical_values
from creditlab.prepare.sample import Outcome, Sample
from creditlab.scoring import StoredModel, scorers
from creditlab.scoring.features import Feature, with_indicators
from creditlab.scoring.scorers import knn, rules
from helpers import for_task, loans, search, setup_of


def sample_of(X, y, sizes=(), outcome=None, weight=None):
    X = np.asarray(X, float)
    features = [
        Feature(f"x{j}", j, f"x{j}", "nominal" if size else "number", levels=[f"L{k}" for k in range(size)])
        for j, size in itertools.zip_longest(range(X.shape[1]), sizes, fillvalue=0)
    ]
    return Sample(
        X,
        np.asarray(y),
        np.ones(len(X)) if weight is None else weight,
        np.arange(len(X)),
        features,
        outcome or Outcome(),
    )


def fit(name, train, **params):
    family = family_class(name)()
    return family.fit(train, family.complete(params))


def first_fold(name, *words, task="binary"):
    frame, needed = for_task(task)
    setup = setup_of(frame, f"model={name}", "folds=3", *needed, *words)
    return prepare_fold(setup.dataset.train, setup.search_plan.folds[0], setup.recipe)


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


class TestKnn:
    @staticmethod
    def naive(train, row, k, votes, power):
        def gap(a, b, size):
            if size:
                return float(a != b)
            known = [value for value in (a, b) if not np.isnan(value)]
            return abs(a - b) if len(known) == 2 else max(known[0], 1 - known[0]) if known else 1.0

        gaps = np.array(
            [sum(gap(*pair) ** power for pair in zip(row, other, train.sizes, strict=True)) for other in train.X]
        ).round(9)
        near = gaps <= np.sort(gaps)[min(k, len(gaps)) - 1]
        weights = 1 / np.maximum(gaps[near] ** (1 / power), 1e-9) if votes == "distance" else np.ones(near.sum())
        return weights @ train.y[near] / weights.sum()

    @given(
        st.integers(0, 10**6),
        st.integers(1, 70),
        st.sampled_from(["equal", "distance"]),
        st.sampled_from([1, 2]),
        st.booleans(),
    )
    def test_equals_a_loop_over_repeated_rows_with_ties_and_gaps(self, seed, k, votes, power, gaps):
        rng = np.random.default_rng(seed)
        X = np.column_stack([rng.integers(0, 4, 40) / 3, rng.integers(0, 3, 40), rng.integers(0, 6, 40) / 5])
        X[rng.random(X.shape) < 0.06 * gaps] = np.nan
        train = sample_of(X[:30], rng.permutation(30) % 2, [0, 3, 0], weight=rng.integers(1, 4, 30).astype(float))
        state = fit("knn", train, k=k, votes=votes, distance={1: "manhattan", 2: "euclidean"}[power])
        assert_allclose(
            knn.shares(state, X[30:])[:, 1],
            [self.naive(train.repeated(), row, k, votes, power) for row in X[30:]],
            atol=1e-7,
        )


class TestLogistic:
    def test_separation_is_named_and_held_finite(self):
        frame = loans()
        y = frame.pop("default")
        frame["tell"] = np.where((y == "yes") & (np.arange(400) % 4 == 0), "x", "a")
        with pytest.warns(UserWarning, match="'tell=x' separates.*weak prior"):
            model = estimators.StepwiseLogistic().fit(frame, y)
        assert 0.9 < model.predict_proba(frame[frame["tell"] == "x"])[:, 1].mean() < 0.999

    def test_complete_separation_by_a_number(self):
        x = np.linspace(-1, 1, 60)
        state = fit("logistic", sample_of(x[:, None], (x > 0) * 1))
        assert state["converged"]
        assert "'x0' separates" in state["warnings"][0]

    def test_an_aliased_column_is_named_and_changes_nothing(self):
        frame = loans().drop(columns="age")
        y, model = frame.pop("default"), estimators.StepwiseLogistic(copies=False)
        twice = frame.assign(cents=frame["income"] * 100)
        with pytest.warns(UserWarning, match="'cents' is aliased"):
            assert_allclose(
                clone(model).fit(twice, y).predict_proba(twice), model.fit(frame, y).predict_proba(frame), atol=1e-9
            )

    @pytest.mark.parametrize("data", ["german", "australian"])
    def test_screening_moves_finds_the_path_that_fitting_all_finds(self, data):
        from helpers import shared

        shared("crx.data")
        setup = setup_of(None, "model=logistic", f"data={data}")
        design = build_design(prepare_fold(setup.dataset.train, setup.search_plan.folds[0], setup.recipe).train)
        screened, exhaustive = Path(design), Path(design)
        by_aic(screened)
        by_aic(exhaustive, slack=1e9)
        assert len(screened.steps) > 3
        assert [step["step"] for step in screened.steps] == [step["step"] for step in exhaustive.steps]

    def test_p_value_selection_keeps_the_true_terms(self):
        path = Path(design := build_design(first_fold("logistic", "prepare.copies=false", "balance=none").train))
        by_p_value(path, 0.01)
        assert {"debt"} <= {design.term_names[term] for term in path.fit.terms} <= {"debt", "income", "home"}

    def test_vif_drops_one_of_two_near_twins(self):
        rng = np.random.default_rng(0)
        x = rng.normal(size=(300, 2))
        train = sample_of(
            np.column_stack([x, x[:, 0] + rng.normal(0, 0.1, 300)]), (x.sum(axis=1) + rng.logistic(size=300) > 0) * 1
        )
        state = fit("logistic", train, selection="none")
        assert [step["reason"] for step in state["steps"]] == ["start", "vif"]
        assert 1 in state["terms"]

    def test_an_influential_row_is_dropped_and_the_model_refitted(self):
        rng = np.random.default_rng(0)
        x = rng.normal(size=200)
        y = (2 * x + rng.logistic(size=200) > 0) * 1
        state = fit("logistic", sample_of(np.append(x, 12)[:, None], np.append(y, 0)))
        assert state["dropped_rows"].tolist() == [200]
        assert_allclose(
            state["coefficients"], LogisticRegression(C=np.inf, tol=1e-10).fit(x[:, None], y).coef_[0], atol=1e-5
        )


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
            sample_of(X, y, outcome=Outcome("any", classes), weight=weight),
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
        state = fit("tree", sample_of(x[:, None], y, [7], Outcome("any", classes)), max_depth=1)

        def deviance(labels):
            counts = np.bincount(labels)
            return -2 * sum(count * np.log(count / len(labels)) for count in counts if count)

        sides = [np.isin(x, left) for size in range(1, 4) for left in itertools.combinations(range(7), size)]
        assert state["path"][0][1] == pytest.approx(min(deviance(y[side]) + deviance(y[~side]) for side in sides))

    @pytest.mark.parametrize("classes", [2, 3])
    def test_five_hundred_levels(self, classes):
        x = np.arange(10_000) % 500
        state = fit("tree", sample_of(x[:, None], x % classes, [500], Outcome("any", classes)))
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


def test_cox_equals_statsmodels():
    train = first_fold("cox", task="survival").train
    design, state = with_indicators(train.X, train.sizes), fit("cox", train, penalty=0)
    theirs = PHReg(train.y[:, 0], design, train.y[:, 1], ties="breslow").fit()
    assert_allclose(state["coefficients"], theirs.params, atol=1e-5)
    # statsmodels gives the hazard just before each event time.
    times, hazard, _ = theirs.baseline_cumulative_hazard[0]
    ours = scorers.score(state | {"times": times[:-1]}, train.X[:5])[:, 1:]
    assert_allclose(ours, np.exp(-np.outer(np.exp(design[:5] @ theirs.params), hazard[1:])), atol=1e-5)


def test_elastic_net_equals_scikit_learns():
    train = first_fold("elastic_net").train
    design = with_indicators(train.X, train.sizes, drop_first=False)
    theirs = LogisticRegression(
        C=1 / (0.02 * train.weight.sum()), l1_ratio=0.6, solver="saga", tol=1e-9, max_iter=50_000, random_state=0
    )
    theirs.fit(design, train.y, sample_weight=train.weight)
    assert_allclose(fit("elastic_net", train, penalty=0.02, l1_ratio=0.6)["coefficients"], theirs.coef_[0], atol=1e-3)

    train = first_fold("elastic_net", task="regression").train
    theirs = ElasticNet(0.02, l1_ratio=0.6, tol=1e-10, max_iter=50_000).fit(
        with_indicators(train.X, train.sizes, False), train.y / train.y.std()
    )
    assert_allclose(
        fit("elastic_net", train, penalty=0.02, l1_ratio=0.6)["coefficients"] / train.y.std(), theirs.coef_, atol=1e-4
    )


def test_a_flattened_forest_equals_scikit_learns():
    from sklearn.ensemble import RandomForestClassifier

    fold = first_fold("forest")
    train, rows = fold.train, with_indicators(fold.X_valid, fold.train.sizes, False)
    theirs = RandomForestClassifier(20, criterion="entropy", max_features=0.2, min_samples_leaf=3, random_state=0)
    theirs.fit(with_indicators(train.X, train.sizes, False), train.y, sample_weight=train.weight)
    assert_allclose(
        forest.tree_values(fit("forest", train, trees=20), rows).mean(axis=1), theirs.predict_proba(rows), atol=1e-12
    )


class TestBoosting:
    def test_a_monotone_column_never_goes_the_other_way(self):
        train, rises = first_fold("boosting").train, {}
        rows = np.repeat(train.X[:1], 60, axis=0)
        rows[:, 1] = np.arange(18, 78)
        for name, monotone in (("free", None), ("falling", {"age": -1})):
            rises[name] = np.diff(scorers.score(fit("boosting", train, trees=100, monotone=monotone), rows)).max()
        assert rises["free"] > 0 >= rises["falling"]

    def test_early_stopping_shortens_and_is_shared_like_a_plain_fit(self):
        fold, family = first_fold("boosting"), family_class("boosting")()
        group = [family.complete({"trees": trees, "early_stopping": 0.2, "learning_rate": 0.2}) for trees in (5, 500)]
        states = family.fit_many(fold.train, group)
        assert states[1]["trees"] < 200
        for state, params in zip(states, group, strict=True):
            assert_array_equal(
                scorers.score(state, fold.X_valid), scorers.score(family.fit(fold.train, params), fold.X_valid)
            )


class TestRules:
    # Positives: (0,0,0) three times and (0,1,0) once. Negatives: (1,1,1) three times and (1,1,0) once.
    TABLE = sample_of([[0, 0, 0]] * 3 + [[0, 1, 0]] + [[1, 1, 1]] * 3 + [[1, 1, 0]], [1] * 4 + [0] * 4, [2, 2, 2])

    def test_a_table_worked_by_hand(self):
        state = fit("rules", self.TABLE, min_support=0.8, **{"weight.x0": 3})
        # Only {x0=L0, x2=L0} and {x0=L1, x1=L1} reach that support, and neither mentions the third column.
        assert [rules.rule_text(state, pattern, 0) for pattern in state["patterns"]] == [
            "x1=L1 => x0=L1",
            "x2=L0 => x0=L0",
        ]
        rows = np.array([[0, 0, 0], [1, 1, 0], [0, 1, 1]], float)
        assert [distances.tolist() for distances, _ in rules.nearest_rules(state, rows)] == [[5, 1, 4], [1, 4, 2]]
        assert scorers.score(state, rows).tolist() == [4, -3, 2]
        assert (scorers.score(state | {"decision": "limit", "limit": 1}, rows) >= 0).tolist() == [True, False, False]
        told = rules.explain(state | {"limit": 1}, rows, {"labels": ["no", "yes"]})
        assert told["differs_yes"].tolist() == ["x1", "x0; x1", "x1; x2"]
        assert told["outlier_no"].tolist() == [True, False, True]

    @given(st.integers(0, 10**6), st.sampled_from([0.1, 0.2]), st.sampled_from([0.4, 0.6]), st.sampled_from([2, 3]))
    def test_distance_equals_a_loop_over_every_association_rule(self, seed, support, confidence, length):
        from mlxtend.frequent_patterns import apriori, association_rules

        rng = np.random.default_rng(seed)
        X, y, weights = (rng.random((80, 4)) < 0.3) * 1.0, np.arange(80) % 2, rng.integers(0, 4, 4)
        params = {f"weight.x{j}": int(weight) for j, weight in enumerate(weights)}
        state = fit(
            "rules",
            sample_of(X, y, [2] * 4),
            min_support=support,
            min_confidence=confidence,
            min_length=length,
            **params,
        )
        for label, (distances, _) in enumerate(rules.nearest_rules(state, X[:10])):
            items = pd.DataFrame({f"{j}={v:.0f}": X[y == label, j] == v for j in range(4) for v in (0, 1)})
            found = association_rules(apriori(items, support, use_colnames=True), min_threshold=confidence - 1e-12)
            sets = [
                a | c for a, c in zip(found["antecedents"], found["consequents"], strict=True) if len(a | c) >= length
            ]
            naive = [
                min(sum(w for j, w in enumerate(weights) if f"{j}={row[j]:.0f}" not in rule) for rule in sets)
                for row in X[:10]
            ]
            assert distances.tolist() == naive

    def test_sibsp_1_is_not_sibsp_10(self):
        state = fit("rules", sample_of([[1, 0]] * 5 + [[0, 1]] * 5, [1] * 5 + [0] * 5, [0, 2]))
        assert rules.nearest_rules(state, np.array([[1.0, 0], [10.0, 0]]))[1][0].tolist() == [0, 1]

    def test_no_rules_and_too_many_are_failures_with_a_cause(self):
        with pytest.raises(TrialFailed, match="negative class has no rules"):
            fit("rules", self.TABLE, min_support=0.8, min_length=3)
        with pytest.raises(TrialFailed, match="more than max_rules=2000"):
            fit("rules", sample_of(np.zeros((20, 40)), np.arange(20) % 2, [2] * 40), max_rules=2000)


class TestScorecard:
    NAME, LEVELS = 'it\'s "a"; DROP TABLE', np.array(["O'Brien", "ÉTÉ", "a, b", "x--y"])

    @pytest.fixture(scope="class")
    @classmethod
    def card(cls):
        frame = loans(1500)
        frame[cls.NAME] = cls.LEVELS[
            frame.pop("home").map({"own": 0, "rent": 1, "family": 2}) + (np.arange(1500) % 2) * (frame["debt"] > 0.9)
        ]
        frame.loc[frame["default"].eq("yes") & (np.arange(1500) % 9 == 0), "income"] = -7
        words = "model=scorecard", "folds=3", "search.trials=1", "model.params.special_codes=[-7]"
        found, dataset = search(frame, *words), setup_of(frame, *words).dataset
        frame.loc[:5, cls.NAME] = ["never seen", None, " o'brien ", "été", "NA", "ÉTÉ"]
        return StoredModel(
            dataset.train.columns, typical_values(dataset.train), found.pipeline, found.winner.cv.output
        ), frame

    def test_the_printed_table_adds_up_to_the_points(self, card):
        model, frame = card
        table = points_frame(model)

        def holds(words, value):
            if pd.isna(value) or isinstance(value, str):
                return ("(missing)" if pd.isna(value) else value) in words.split(" | ")
            if value == -7 or words.startswith(("special", "(missing)")):
                return words == f"special code {value:g}"
            low, _, high = words.removeprefix(">= ").replace(" to ", "").replace("any value", "").partition("< ")
            return float(low or "-inf") <= value < float(high or "inf")

        rows = frame.iloc[6:206]
        by_hand = [
            table["points"][0]
            + sum(line.points for line in table[1:].itertuples() if holds(line.bin, row[line.column]))
            for _, row in rows.iterrows()
        ]
        assert model.predict(rows)["points"].tolist() == by_hand

    def test_sql_gives_the_same_points(self, card):
        model, frame = card
        with sqlite3.connect(":memory:") as database:
            frame.to_sql("applicants", database, index=False)
            assert (
                pd.read_sql(points_sql(model), database)["points"].tolist() == model.predict(frame)["points"].tolist()
            )

    def test_points_follow_the_stated_odds_and_bins_are_monotone(self, card):
        model, frame = card
        scored = model.predict(frame)
        assert_allclose(scored["points"], 600 + 20 * np.log2((1 / scored["probability"] - 1) / 50), atol=0.5 * 6)
        table = points_frame(model).set_index("column")
        assert len(debt := table.loc["debt", "points"][:-1]) > 2
        assert debt.is_monotonic_decreasing
        special = table.loc["income"].set_index("bin").loc["special code -7"]
        assert (special["negatives"], np.isfinite(special["woe"])) == (0, True)

    def test_weights_of_evidence_by_hand(self):
        found = weights_of_evidence(np.array([[60, 10], [40, 20], [0, 10], [0, 0]]))
        assert_allclose(found["woe"], np.log([0.6 / 0.25, 0.4 / 0.5, 0.005 / 0.2625, 1]))


def test_ann_marks_a_fit_that_did_not_converge():
    train = first_fold("ann").train
    with pytest.warns(Warning, match="converge"):
        assert not fit("ann", train, max_iterations=2)["converged"]
    assert fit("ann", train)["converged"]


@pytest.mark.parametrize("name", ["logistic", "elastic_net", "naive_bayes", "scorecard", "boosting"])
def test_exact_reasons_add_up_to_the_score(name):
    fold = first_fold(name)
    state = fit(name, replace(fold.train))
    scores = scorers.score(state, fold.X_valid)
    log_odds = np.sinh(scores) if name == "naive_bayes" else scores
    assert log_odds.std() > 0.5
    assert np.ptp(log_odds - scorers.of(state).contributions(state, fold.X_valid).sum(axis=1)) < 1e-8


@pytest.mark.parametrize("name", estimators.__all__)
def test_estimators_work_inside_scikit_learn(name):
    frame = loans()
    y, estimator = frame.pop("default"), getattr(estimators, name)()
    assert cross_val_score(estimator, frame, y, cv=3, scoring="roc_auc").mean() > 0.68
    assert set(estimator.fit(frame[["debt", "income"]].to_numpy(), y).predict([[0.9, 9000], [0.01, 90_000]])) == {
        "yes",
        "no",
    }
