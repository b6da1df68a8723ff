"""Preparation, balancing, measures, calibration and splits."""

from typing import ClassVar

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from imblearn.over_sampling import RandomOverSampler
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from scipy.special import expit, logit
from sklearn import metrics
from sklearn.model_selection import train_test_split

from creditlab.config import BALANCES, BalanceConfig
from creditlab.metrics.bootstrap import draw
from creditlab.metrics.calibration import calibration_error, fit_sigmoid
from creditlab.metrics.significance import corrected_t_test, holm
from creditlab.metrics.survival import concordance, integrated_brier_losses
from creditlab.prepare.fold import prepare_fold, prepare_sample
from creditlab.prepare.recipe import Recipe
from creditlab.prepare.sample import Outcome, Rows
from creditlab.scoring.columns import Column
from creditlab.scoring.features import compute_features
from creditlab.scoring.outputs import output_columns
from creditlab.tasks import Binary, Multiclass, Regression
from creditlab.validation.out_of_fold import OutOfFold
from helpers import dataset_of, loans, noise, search, setup_of

NAN = np.nan
ONE_TRIAL = ("selection.enabled=false", "search.trials=1")


class TestPreparation:
    COLUMNS: ClassVar = [
        Column("real", False),
        Column("whole", False),
        Column("kind", True, levels=["a", "b", "c", "d"]),
    ]
    ROWS = Rows(
        np.array([[0.5, 1, 1], [1.0, 2, 1], [4.5, 9, 0], [NAN, NAN, NAN]]), np.array([0, 1, 0, 1]), COLUMNS, Outcome()
    )

    def test_mean_median_and_mode(self):
        assert prepare_sample(self.ROWS, Recipe(scale="none")).X[3].tolist() == [2.0, 2.0, 1.0]

    def test_missing_level_and_indicator(self):
        sample = prepare_sample(self.ROWS, Recipe(scale="none", missing_level=True, missing_indicator=True))
        assert sample.X[3].tolist() == [2, 1, 2, 1, 2]
        assert sample.features[-1].levels == ["a", "b", "(missing)"]

    @pytest.mark.parametrize(
        ("recipe", "expected"),
        [
            (Recipe(scale="zscore"), stats.zscore([0.5, 1, 4.5, 2], ddof=1)),
            (Recipe(scale="minmax"), [0, 0.125, 1, 0.375]),
            (Recipe(scale="none", reshape="log"), np.log1p([0.5, 1, 4.5, 2])),
            (
                Recipe(scale="none", reshape="yeo_johnson"),
                stats.yeojohnson([0.5, 1, 4.5, 2], stats.yeojohnson_normmax([0.5, 1, 4.5])),
            ),
        ],
    )
    def test_transforms(self, recipe, expected):
        assert_allclose(prepare_sample(self.ROWS, recipe).X[:, 0], expected, atol=1e-5)

    def test_rare_and_unseen_levels_are_pooled(self):
        codes = np.array([0.0] * 6 + [1] * 7 + [2, 3])[:, None]
        features = prepare_sample(
            Rows(codes, np.arange(15) % 2, self.COLUMNS[2:], Outcome()), Recipe(min_level_rows=5)
        ).features
        assert features[0].levels == ["a", "b", "(rare)"]
        assert compute_features(features, np.array([[3.0], [4], [NAN]])).ravel().tolist() == [2, 2, 1]

    def test_only_a_blank_that_carries_signal_is_kept(self):
        frame = loans(1000)
        frame.loc[frame["default"].eq("yes") & (np.arange(1000) % 2 == 0), "income"] = NAN
        names = [feature.name for feature in prepare_sample(dataset_of(frame).train, Recipe()).features]
        assert [name for name in names if "missing" in name] == ["income (is missing)"]

    @pytest.mark.parametrize("method", BALANCES)
    def test_nothing_is_learnt_from_the_validation_side(self, method):
        setup = setup_of(loans(), "model=elastic_net", f"balance={method}")
        fold, rows = setup.search_plan.folds[0], setup.dataset.train
        before = prepare_fold(rows, fold, setup.recipe)
        rows.coded[fold.valid, :3], rows.y[fold.valid] = 1e6, 1
        after = prepare_fold(rows, fold, setup.recipe)
        assert_array_equal(before.train.X, after.train.X)
        assert_array_equal(before.train.weight, after.train.weight)
        few, many = sorted(before.counts_before)
        assert_allclose(before.counts_after, {"none": [many, few], "undersample": [few, few]}.get(method, [many, many]))
        assert len(before.y_valid) == len(fold.valid)

    @pytest.mark.parametrize("columns", [["home", "region"], ["age", "home"], ["age", "debt"]])
    @pytest.mark.parametrize("impute", [True, False])
    def test_smote_invents_no_fractional_level(self, columns, impute):
        sample = prepare_sample(
            dataset_of(loans()[[*columns, "default"]]).train, Recipe(impute=impute, balance=BalanceConfig("smote"))
        )
        assert (sample.origin == -1).sum() > 50
        for column, size in zip(sample.X.T, sample.sizes, strict=True):
            assert not size or set(column[~np.isnan(column)]) <= set(range(size))


def test_balancing_inside_the_fold_does_not_leak_but_balancing_first_does():
    words, honest, leaky = ("model=knn", "model.params.k=1", "balance=oversample", *ONE_TRIAL), [], []
    for seed in range(3):
        frame = loans(600)
        frame["default"] = np.random.default_rng(seed).permutation(frame["default"])
        drawn, _ = RandomOverSampler(random_state=0).fit_resample(frame.index.to_numpy()[:, None], frame["default"])
        honest.append(search(frame, *words).winner.metrics["cv_roc_auc"])
        leaky.append(search(frame.iloc[drawn.ravel()], *words).winner.metrics["cv_roc_auc"])
    assert abs(np.mean(honest) - 0.5) < 0.04
    assert min(leaky) > 0.72


def test_test_rows_change_nothing_in_a_search():
    frame = loans()
    changed = frame.copy()
    changed.loc[dataset_of(frame).test_rows, ["income", "debt", "home"]] = [123.5, 0.77, "boat"]
    first, second = (search(one, "model=naive_bayes", "folds=3") for one in (frame, changed))
    assert (first.columns, first.corrected) == (second.columns, second.corrected)


class TestMeasures:
    @given(st.integers(0, 10**6))
    def test_two_classes_equal_scikit_learns_with_weights_and_ties(self, seed):
        rng = np.random.default_rng(seed)
        y, p, w = np.arange(60) % 3 // 2, rng.integers(1, 10, 60) / 10, rng.integers(1, 4, 60)
        y_pred, task = (p >= 0.5) * 1, Binary(["n", "p"], miss_cost=5.0)
        ours = task.evaluate_many(y, {"rank": p, "probability": p, "y_pred": y_pred}, w[None])
        fpr, tpr, _ = metrics.roc_curve(y, p, sample_weight=w)
        expected = {
            "roc_auc": metrics.roc_auc_score(y, p, sample_weight=w),
            "gini": 2 * metrics.roc_auc_score(y, p, sample_weight=w) - 1,
            "ks": np.abs(tpr - fpr).max(),
            "average_precision": metrics.average_precision_score(y, p, sample_weight=w),
            "brier": metrics.brier_score_loss(y, p, sample_weight=w),
            "log_loss": metrics.log_loss(y, p, sample_weight=w),
            "kappa": metrics.cohen_kappa_score(y, y_pred, sample_weight=w),
            "f1_accuracy": (
                metrics.f1_score(y, y_pred, sample_weight=w) + metrics.accuracy_score(y, y_pred, sample_weight=w)
            )
            / 2,
            "cost": np.average(5 * (y > y_pred) + (y < y_pred), weights=w),
        }
        assert {name: ours[name][0] for name in expected} == pytest.approx(expected)

    def test_more_classes_and_amounts_equal_scikit_learns(self):
        rng = np.random.default_rng(0)
        y, p = rng.integers(0, 4, 200), rng.dirichlet(np.ones(4), 200)
        y_pred = p.argmax(axis=1)
        assert Multiclass(list("abcd")).evaluate(y, {"rank": p, "probability": p, "y_pred": y_pred}) == pytest.approx(
            {
                "accuracy": metrics.accuracy_score(y, y_pred),
                "kappa": metrics.cohen_kappa_score(y, y_pred),
                "f1": metrics.f1_score(y, y_pred, average="macro"),
                "log_loss": metrics.log_loss(y, p),
                "roc_auc": metrics.roc_auc_score(y, p, multi_class="ovr"),
            }
        )
        y, value = p[:, :2].T
        assert Regression().evaluate(y, {"value": value}) == pytest.approx(
            {
                "rmse": metrics.root_mean_squared_error(y, value),
                "mae": metrics.mean_absolute_error(y, value),
                "r2": metrics.r2_score(y, value),
            }
        )

    @given(st.integers(0, 10**6))
    def test_concordance_equals_a_count_of_pairs(self, seed):
        rng = np.random.default_rng(seed)
        time, event, risk, w = (
            rng.integers(1, 9, 40),
            np.arange(40) % 3 > 0,
            rng.integers(0, 12, 40),
            rng.integers(1, 4, 40),
        )
        pairs = [
            (i, j)
            for i in range(40)
            for j in range(40)
            if event[i] and (time[j] > time[i] or (time[j] == time[i] and not event[j]))
        ]
        expected = np.average(
            [(np.sign(risk[i] - risk[j]) + 1) / 2 for i, j in pairs], weights=[w[i] * w[j] for i, j in pairs]
        )
        assert concordance(time, event * 1.0, risk, w[None] * 1.0)[0] == pytest.approx(expected)

    def test_concordance_without_censoring_is_somers_d(self):
        time, risk = np.random.default_rng(0).integers(0, 30, (2, 300))
        assert concordance(time, np.ones(300), risk, np.ones((1, 300)))[0] == pytest.approx(
            (1 - stats.somersd(time, risk).statistic) / 2
        )

    def test_brier_losses_by_hand(self):
        # One of the three rows still there at time 2 is censored, so those who outlast it weigh 3/2.
        losses = integrated_brier_losses(
            np.array([1.0, 2, 3, 5]), np.array([1.0, 0, 1, 1]), np.full((4, 1), 0.6), np.array([4.0])
        )
        assert_allclose(losses, [0.36, 0, 0.36 * 1.5, 0.16 * 1.5])

    def test_the_guess_by_hand(self):
        guess = Binary(["n", "p"]).guess(np.array([1, 0, 0, 0]), np.array([1, 1, 0, 0, 0]))
        assert [guess[name] for name in ("recall", "precision", "accuracy", "kappa")] == pytest.approx(
            [0.25, 0.4, 0.55, 0]
        )


class TestSignificance:
    def test_corrected_t_by_hand(self):
        # Mean 0.02 and variance 0.0001 over three folds: t = 0.02 / sqrt((1/3 + 1/2) * 0.0001).
        assert corrected_t_test(np.array([0.01, 0.02, 0.03]), 0.5) == pytest.approx(
            2 * stats.t.sf(2.190890, 2), rel=1e-5
        )

    def test_holm_equals_statsmodels(self):
        from statsmodels.stats.multitest import multipletests

        p = [0.04, 0.001, 0.3, 0.012, 0.013]
        assert_allclose(holm(p), multipletests(p, method="holm")[1])

    def test_a_group_is_drawn_whole(self):
        drawn = draw(60, np.arange(60) // 3, 0).reshape(-1, 20, 3)
        assert (drawn == drawn[:, :, :1]).all()
        assert (drawn[:, :, 0].sum(axis=1) == 20).all()


class TestCalibration:
    @pytest.fixture
    def scored(self):
        rng = np.random.default_rng(0)
        scores = rng.normal(size=20_000)
        return (rng.random(20_000) < expit(1.5 * scores - 1)) * 1, scores

    def test_the_sigmoid_is_recovered_and_never_falls(self, scored):
        y, scores = scored
        assert fit_sigmoid(y, scores) == pytest.approx((1.5, -1), abs=0.06)
        assert fit_sigmoid(y, -scores)[0] > 0
        assert np.isfinite(fit_sigmoid((scores > 0) * 1, scores)).all()

    @pytest.mark.parametrize("threshold", ["native", "f1", "cost", 0.35])
    def test_thresholds(self, scored, threshold):
        y, scores = scored[0][:500], scored[1][:500]
        output = Binary([0, 1], threshold, 4.0).fit_output(y, scores)
        probability, y_pred = output_columns(output, scores).values()
        assert_array_equal(y_pred, probability >= output["threshold"])
        if threshold == "f1":
            precision, recall, _ = metrics.precision_recall_curve(y, scores)
            assert metrics.f1_score(y, y_pred) == pytest.approx(
                (2 * precision * recall / (precision + recall + 1e-300)).max()
            )
        else:
            assert_array_equal(
                y_pred, {"native": scores >= 0, "cost": probability >= 0.2, 0.35: probability >= 0.35}[threshold]
            )

    def test_base_rate_moves_every_odds_by_one_factor(self, scored):
        y, scores = scored
        plain, shifted = (
            output_columns(Binary([0, 1], base_rate=rate).fit_output(y, scores), scores) for rate in (None, 0.03)
        )
        assert_allclose(logit(shifted["probability"]) - logit(plain["probability"]), logit(0.03) - logit(y.mean()))
        assert_array_equal(shifted["prediction"], plain["prediction"])

    @pytest.mark.parametrize("forward", [False, True])
    def test_a_fold_is_calibrated_by_other_folds_and_in_time_by_earlier_ones(self, scored, forward):
        y, scores = scored[0][:300].copy(), scored[1][:300]
        before = OutOfFold(Binary([0, 1], "f1"), y, [100] * 3, forward).evaluate(scores)
        y[100:200] = 1 - y[100:200]
        after = OutOfFold(Binary([0, 1], "f1"), y, [100] * 3, forward).evaluate(scores)
        same = (
            np.isclose(before.predictions["probability"], after.predictions["probability"], atol=1e-6)
            .reshape(3, 100)
            .all(axis=1)
        )
        assert same.tolist() == [forward, True, False]
        assert np.isnan(after.folds["brier"][0]) == forward

    def test_calibration_error_tells_a_real_gap_from_chance(self, scored):
        y, scores = scored
        (sound, by_chance), (unsound, _) = (
            calibration_error(y, expit(1.5 * scores + shift), 0.01) for shift in (-1, 0)
        )
        assert sound < by_chance < 0.02 < 0.1 < unsound

    def test_probabilities_undo_balancing(self):
        found = search(loans(1500), "model=logistic", "folds=3", "search.trials=1")
        assert found.winner.cv.predictions["probability"].mean() == pytest.approx(
            (loans(1500)["default"] == "yes").mean(), abs=0.01
        )


class TestSplits:
    def test_the_default_is_scikit_learns(self):
        frame = noise(300, 2, 0)
        _, test = train_test_split(np.arange(300), test_size=0.2, stratify=frame["default"], random_state=7)
        dataset = dataset_of(frame, "seed=7")
        assert dataset.test_rows.tolist() == sorted(test)
        assert sorted(dataset.plan.validated) == list(range(240))
        assert np.ptp([dataset.train.y[fold.valid].sum() for fold in dataset.plan.folds]) <= 1

    @pytest.mark.parametrize("in_time", [False, True])
    def test_a_customer_is_never_on_both_sides(self, in_time):
        frame = loans(600).assign(customer=np.arange(600) // 4, day=np.arange(600) // 7)
        dataset = dataset_of(frame, "data.group=customer", *["data.time=day"] * in_time)
        rows, customer = dataset.train_rows, frame["customer"].to_numpy()
        for train, held in [
            (rows, dataset.test_rows),
            *((rows[fold.train], rows[fold.valid]) for fold in dataset.plan.folds),
        ]:
            assert not set(customer[train]) & set(customer[held])

    def test_in_time_every_validation_row_is_later(self):
        days = pd.Timestamp("2020-01-01") + pd.to_timedelta(np.random.default_rng(0).integers(0, 200, 600), "D")
        dataset = dataset_of(loans(600).assign(opened=days.strftime("%d/%m/%Y")), "data.time=opened")
        rows = dataset.train_rows
        for train, held in [
            (rows, dataset.test_rows),
            *((rows[fold.train], rows[fold.valid]) for fold in dataset.plan.folds),
        ]:
            assert days[train].max() < days[held].min()
        assert len(dataset.plan.folds) == 10

    def test_a_sample_keeps_rows_of_a_rare_class(self):
        setup = setup_of(noise(10_000, 2, 0).assign(default=np.arange(10_000) % 400 == 0), "search.sample=400")
        assert setup.dataset.train.y[setup.search_plan.rows].sum() >= 18

    def test_a_sample_thins_only_the_training_side(self):
        setup = setup_of(loans(1000), "model=svm", "search.sample=200")
        assert (len(setup.search_plan.rows), len(setup.final_plan.rows)) == (200, 800)
        for thin, whole in zip(setup.search_plan.folds, setup.dataset.plan.folds, strict=True):
            assert_array_equal(thin.valid, whole.valid)
            assert set(thin.train) < set(whole.train)
