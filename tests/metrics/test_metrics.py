"""Metrics against scikit-learn, SciPy and hand calculations."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats
from sklearn import metrics

from creditlab.metrics.survival import concordance, integrated_brier_losses
from creditlab.tasks import Binary, Multiclass, Regression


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

    def test_an_event_is_not_at_risk_of_censoring_at_its_own_time(self):
        # At time 1 one row defaults and one of the other three is censored, so the last two weigh 3/2, not 4/3.
        time, event = np.array([1.0, 1, 5, 5]), np.array([1.0, 0, 0, 0])
        losses = integrated_brier_losses(time, event, np.full((4, 1), 0.6), np.array([2.0]))
        assert_allclose(losses, [0.36, 0, 0.16 * 1.5, 0.16 * 1.5])

    def test_the_guess_by_hand(self):
        guess = Binary(["n", "p"]).guess(np.array([1, 0, 0, 0]), np.array([1, 1, 0, 0, 0]))
        assert [guess[name] for name in ("recall", "precision", "accuracy", "kappa")] == pytest.approx(
            [0.25, 0.4, 0.55, 0]
        )
