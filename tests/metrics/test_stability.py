"""The population stability index, and the bins that it is taken over."""

import numpy as np
import pytest
from scipy.special import logit

from creditlab.metrics.stability import Distribution, stability_index


def psi(before, now, levels=None):
    frozen = Distribution.learn(before, levels)
    return stability_index(np.array(frozen.counts), frozen.count(now), 0.05)[0]


def test_psi_by_hand():
    assert stability_index(np.array([50, 50]), np.array([20, 80]), 0.05) == pytest.approx(
        (0.3 * np.log(2.5) + 0.3 * np.log(1.6), 0.02 * 3.841459)
    )


@pytest.mark.parametrize(("before", "now"), [(0.94, 0.6), (0.01, 0.2), (0.995, 0.9)])
def test_a_flag_keeps_its_two_values_apart(before, now):
    ones = [(np.arange(1000) < 1000 * share) * 1.0 for share in (before, now)]
    assert psi(*ones) == pytest.approx((now - before) * (logit(now) - logit(before)))


def test_a_cap_is_kept_apart_from_the_values_just_under_it():
    values = np.minimum(np.arange(1000) / 700, 1)
    assert psi(values, np.where(values == 1, 0.99, values)) > 1


def test_a_move_among_many_rare_levels_is_seen():
    before = np.arange(4000) % 200 * 1.0
    assert psi(before, before // 2, levels=200) > 1
