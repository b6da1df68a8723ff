"""Approval rates, scenarios and rules on a few rows, each worked out by hand."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import logit

from creditlab.prepare.row_metadata import RowMetadata
from creditlab.scoring.policy import Policy
from creditlab.validation.policy.cutoffs import approval_at, cheapest, every_cutoff
from creditlab.validation.policy.door import against_old_decisions, study_door
from creditlab.validation.policy.rows import Declined, ScoredRows


def book(accepted, y, declined, share, gain=None):
    own = RowMetadata(gain=np.full(len(y), 10.0), loss=np.full(len(y), 50.0))
    unknown = np.full(len(declined), np.nan)
    theirs = RowMetadata(gain=unknown if gain is None else np.array(gain), loss=unknown)
    rows = ScoredRows("the declined", np.full(len(declined), -1), theirs, logit(declined))
    return ScoredRows("the book", np.array(y), own, logit(accepted), declined=Declined(rows, share, logit(declined)))


# Each of the accepted stands for 15% of the applicants, and each of the declined for 20%.
SIX = book([0.05, 0.1, 0.3, 0.4], [0, 0, 1, 0], [0.2, 0.5], 0.4, gain=[20.0, np.nan])


def test_approval_rates_count_the_declined_and_measured_rates_do_not():
    table = every_cutoff(SIX, Policy())
    assert_allclose(table["approval_rate"], [0.15, 0.3, 0.5, 0.65, 0.8, 1])
    assert_allclose(table["of_declined"], [0, 0, 0.5, 0.5, 0.5, 1])
    assert_allclose(table["bad_rate"], [0, 0, 0, 1 / 3, 1 / 4, 1 / 4])
    assert_allclose(table["profit"], [2.5, 5, 5, -7.5, -5, -5])
    assert cheapest(table, 5, 1) == 1
    at = approval_at(SIX, Policy(), 0.35)
    assert (at.approval_rate.value, at.of_declined, at.bad_rate.value) == pytest.approx((0.65, 0.5, 1 / 3))


def test_scenarios_multiply_the_odds_of_the_declined():
    door = study_door(SIX, Policy(), every_cutoff(SIX, Policy()))
    at = door.scenarios.iloc[3]  # approves three of the accepted, and the declined applicant at 20%
    for odds, risk in {1: 0.2, 2: 1 / 3, 4: 0.5}.items():
        assert at[f"bad_rate_x{odds}"] == pytest.approx((0.15 + 0.2 * risk) / 0.65)
        assert at[f"profit_x{odds}"] == pytest.approx(0.15 * (10 + 10 - 50) + 0.2 * (20 * (1 - risk) - 50 * risk))
    assert door.imputed_profit


def test_the_swap_set_has_bad_rates_only_where_loans_were_made():
    cells = against_old_decisions(SIX, Policy(), 0.35)
    assert cells["rows"].tolist() == [3, 1, 1, 1]
    assert_allclose(cells["share"], [0.45, 0.2, 0.15, 0.2])
    assert_allclose(cells["bad_rate"], [1 / 3, np.nan, 0, np.nan])


@pytest.mark.parametrize("rate", [0.2, 0.01])
def test_the_range_where_nobody_was_accepted_is_marked(rate):
    risk = np.linspace(0.1, 1.9, 10_000) * rate
    rows = book(risk[:7_000], np.arange(7_000) % 50 == 0, risk[7_000:], 0.3)
    table = every_cutoff(rows, Policy())
    door = study_door(rows, Policy(), table)
    assert door.unknown_ranges == [(pytest.approx(risk[7_000], rel=1e-3), 1)]
    assert table["approval_rate"][door.scenarios["few_accepted"]].min() == pytest.approx(0.7, abs=0.001)

    mixed = book(risk[::2], np.arange(5_000) % 50 == 0, risk[1::2], 0.5)
    assert study_door(mixed, Policy(), every_cutoff(mixed, Policy())).unknown_ranges == []
