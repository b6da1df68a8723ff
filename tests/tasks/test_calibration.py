"""Probabilities and thresholds."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.special import expit
from sklearn import metrics

from creditlab.metrics.calibration import fit_sigmoid
from creditlab.metrics.rates import rate_bands
from creditlab.scoring.outputs import output_columns
from creditlab.tasks import Binary
from creditlab.validation.cross_validation.out_of_fold import OutOfFold
from helpers import loans, search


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
        sound, unsound = (rate_bands(y, expit(1.5 * scores + shift)) for shift in (-1, 0))
        assert sound.error < sound.error_by_chance(0.01) < 0.02 < 0.1 < unsound.error

    def test_probabilities_undo_balancing(self):
        found = search(loans(1500), "model=logistic", "folds=3", "search.trials=1")
        assert found.winner.cv.predictions["probability"].mean() == pytest.approx(
            (loans(1500)["default"] == "yes").mean(), abs=0.01
        )
