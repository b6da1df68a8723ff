"""The simulated lender is what it says, since other tests take it for the truth."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit

from creditlab.data.example.events import ChangedUnit, Downturn, NewChannel, RenamedCode
from creditlab.data.example.lender import Lender, OldPolicy
from creditlab.data.example.risk import true_log_odds

JULY = "2024-07-01"


def draw(count=5_000, **settings):
    return Lender(**settings).draw(np.random.default_rng(1), count)


@pytest.mark.parametrize("old_policy", [None, OldPolicy()])
@pytest.mark.parametrize("rate", [0.01, 0.15])
def test_applicants_default_at_the_chosen_rate_and_as_their_true_pd_says(rate, old_policy):
    drawn = draw(50_000, default_rate=rate, old_policy=old_policy)
    # The shift is fitted on 100,000 other applicants, which adds their sampling error.
    assert drawn.true_pd.mean() == pytest.approx(rate, abs=4 * drawn.true_pd.std() * np.sqrt(1 / 50_000 + 1 / 100_000))
    for fifth in np.array_split(np.argsort(drawn.true_pd), 5):
        expected = drawn.true_pd[fifth].sum()
        assert drawn.bad[fifth].sum() == pytest.approx(expected, abs=4 * np.sqrt(expected))


def test_the_old_policy_declines_partly_on_real_grounds_that_are_not_in_the_file():
    drawn = draw(old_policy=OldPolicy(approve=0.6))
    scores = drawn.rows["present_score"]
    unexplained = logit(drawn.true_pd) - true_log_odds(drawn.rows)
    assert drawn.approved.mean() == pytest.approx(0.6, abs=0.001)
    assert scores[drawn.approved].mean() > scores[~drawn.approved].mean() + 20
    assert unexplained[~drawn.approved].mean() > unexplained[drawn.approved].mean() + 0.2
    pd.testing.assert_frame_equal(drawn.rows, draw().rows)


def test_defaults_show_early_goods_at_the_horizon_and_the_declined_never():
    drawn = draw(default_rate=0.15, old_policy=OldPolicy())
    seen = drawn.seen_on("2025-06-30")
    age = (pd.Timestamp("2025-06-30") - seen["applied"]).dt.days
    assert seen["default"][~drawn.approved].isna().all()
    assert seen["default"][drawn.approved & (age >= 365)].notna().all()
    assert set(seen["default"][age < 365].dropna()) == {"bad"}
    assert (seen["default"][age < 365] == "bad").sum() < (drawn.bad & drawn.approved & (age < 365)).sum()
    assert drawn.seen_on("2024-03-15")["applied"].max() == pd.Timestamp("2024-03-15")
    assert drawn.seen_on("2024-03-15")["default"].isna().all()
    pd.testing.assert_frame_equal(drawn.booked_on("2026-01-01"), drawn.with_every_outcome()[drawn.approved])


def test_other_decisions_show_other_outcomes():
    drawn = draw(old_policy=OldPolicy())
    assert list(drawn.decided(~drawn.approved).booked_on("2026-01-01").index) == list(np.flatnonzero(~drawn.approved))


def test_a_downturn_changes_the_risk_and_no_column():
    calm, drawn = draw(), draw(events=(Downturn(JULY, odds=2),))
    pd.testing.assert_frame_equal(drawn.rows, calm.rows)
    np.testing.assert_allclose(
        np.exp(logit(drawn.true_pd) - logit(calm.true_pd)), np.where(calm.rows["applied"] >= JULY, 2, 1)
    )


def test_a_new_channel_brings_riskier_applicants():
    drawn = draw(events=(NewChannel(JULY),))
    from_partner = drawn.rows["channel"] == "partner"
    assert drawn.rows["applied"][from_partner].min() >= pd.Timestamp(JULY)
    assert drawn.true_pd[from_partner].mean() > 1.3 * drawn.true_pd[~from_partner].mean()


def test_a_changed_feed_changes_the_columns_and_not_the_risk():
    calm, drawn = draw(), draw(events=(ChangedUnit(JULY, "amount", 100), RenamedCode(JULY, "housing", "owner", "O")))
    after = calm.rows["applied"] >= JULY
    np.testing.assert_array_equal(drawn.true_pd, calm.true_pd)
    np.testing.assert_array_equal(drawn.rows["amount"] / calm.rows["amount"], np.where(after, 100, 1))
    np.testing.assert_array_equal(drawn.rows["housing"] == "O", after & (calm.rows["housing"] == "owner"))
