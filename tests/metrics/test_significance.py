"""Tests between models, and the bootstrap."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from creditlab.metrics.bootstrap import bootstrap_weights
from creditlab.metrics.significance import Estimate, corrected_t_interval, corrected_t_test, holm


class TestSignificance:
    def test_corrected_t_by_hand(self):
        # Mean 0.02 and variance 0.0001 over three folds: t = 0.02 / sqrt((1/3 + 1/2) * 0.0001).
        assert corrected_t_test(np.array([0.01, 0.02, 0.03]), 0.5) == pytest.approx(
            2 * stats.t.sf(2.190890, 2), rel=1e-5
        )

    def test_the_interval_of_a_difference_by_hand(self):
        interval = corrected_t_interval(np.array([0.01, 0.02, 0.03]), 0.5)
        reach = stats.t.ppf(0.975, 2) * np.sqrt((1 / 3 + 1 / 2) * 0.0001)
        assert (interval.low, interval.high) == pytest.approx((0.02 - reach, 0.02 + reach))

    def test_holm_equals_statsmodels(self):
        from statsmodels.stats.multitest import multipletests

        p = [0.04, 0.001, 0.3, 0.012, 0.013]
        assert_allclose(holm(p), multipletests(p, method="holm")[1])

    def test_a_group_is_drawn_whole(self):
        drawn = bootstrap_weights(60, np.arange(60) // 3, 0).reshape(-1, 20, 3)
        assert (drawn == drawn[:, :, :1]).all()
        assert (drawn[:, :, 0].sum(axis=1) == 20).all()


@pytest.mark.parametrize(
    ("numbers", "text"),
    [
        ((0.7951, 0.7742, 0.8163), "0.795 [0.774, 0.816]"),
        ((-3.228, -33.728, 27.273), "-3.2 [-33.7, 27.3]"),
        ((4615.077, 4320.728, 4934.703), "4615 [4321, 4935]"),
        ((4615.077, np.nan, np.nan), "4615.077"),
    ],
)
def test_a_wide_interval_is_written_with_fewer_decimals(numbers, text):
    assert str(Estimate(*numbers)) == text
