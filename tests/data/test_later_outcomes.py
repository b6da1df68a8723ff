"""The judgement of a later file: its mature periods, its booked loans and its sampling."""

import numpy as np
import pytest
from scipy.special import expit, logit

from creditlab.data.example.lender import Lender
from creditlab.data.later.booking import Booking, Risks, find_booking
from creditlab.data.later.judgement import LaterFacts, LendingDecisions, judge_outcomes
from creditlab.data.later.periods import periods_of_time
from creditlab.errors import UserError
from helpers import dataset_of

RATES = pytest.mark.parametrize("rate", [0.15, 0.01])


def risks(rate, rows, seed, shift=0.0):
    return expit(logit(rate) - 0.4 + shift + np.random.default_rng(seed).normal(size=rows))


def cutoff(rate, approved):
    return float(np.quantile(risks(rate, 100_000, 0), approved))


def booking_of(probability, rate, cutoffs, blank=None, stated=None):
    blank = np.zeros(len(probability), dtype=bool) if blank is None else blank
    return find_booking(Risks(probability), blank, Risks(risks(rate, 3_000, 1)), cutoffs, stated)


@RATES
@pytest.mark.parametrize("overrides", [0, 0.1])
def test_booked_loans_are_recognised_with_or_without_the_declined(rate, overrides):
    probability, cut = risks(rate, 500, 2), cutoff(rate, 0.8)
    booked = (probability < cut) | (np.random.default_rng(3).random(500) < overrides)
    assert booking_of(probability[booked], rate, [cut]) == Booking(cut, has_declined=False)
    assert booking_of(probability, rate, [cut], ~booked) == Booking(cut, has_declined=True)
    assert booking_of(probability[booked], rate, [cut], stated=False) is None


@pytest.mark.parametrize("shift", [0, -0.5, -1, -2, 1])
@pytest.mark.parametrize("rows", [150, 20_000])
def test_applicants_are_not_taken_for_booked_loans_however_safe_they_become(shift, rows):
    cut = cutoff(0.15, 0.8)
    found = [booking_of(risks(0.15, rows, seed, shift), 0.15, [cut]) for seed in range(10, 30)]
    assert found == [None] * 20


@pytest.mark.parametrize("with_declined", [False, True])
def test_the_cut_off_is_the_one_that_the_loans_were_booked_under(with_declined):
    probability, (strict, loose) = risks(0.15, 4_000, 2), (cutoff(0.15, 0.6), cutoff(0.15, 0.8))

    def found(booked):
        rows, blank = (probability, ~booked) if with_declined else (probability[booked], None)
        return booking_of(rows, 0.15, [strict, loose], blank).threshold

    assert found(probability < loose) == loose
    assert found(probability < strict) == strict
    assert found(probability < np.repeat([loose, strict], 2_000)) == strict


def seen(rate, day, rows=30_000):
    """A year of applications, of which the riskiest fifth was declined, and their outcomes as known on `day`."""
    book = Lender(rate).draw(np.random.default_rng(0), rows)
    cut = float(np.quantile(book.true_pd, 0.8))
    return book.decided(book.true_pd < cut).seen_on(day), LendingDecisions(*[Risks(book.true_pd)] * 2, [cut])


def judged(frame, decisions, rate, periods=True, **facts):
    months = periods_of_time(frame["applied"], None) if periods else None
    blank = frame["default"].isna().to_numpy()
    return judge_outcomes(
        "it", blank, LaterFacts(**facts), rarer_rate=rate, periods=months, decisions=decisions, periods_option="--by"
    )


@RATES
def test_only_the_approved_of_complete_months_are_used(rate):
    frame, decisions = seen(rate, "2025-07-01")
    usable = judged(frame, decisions, rate).usable
    approved = decisions.rows.probability < decisions.cutoffs[0]
    assert (usable == (approved & (frame["applied"] < "2024-07-01"))).all()


@RATES
def test_young_loans_without_periods_are_refused_and_the_declined_alone_are_not(rate):
    young, decisions = seen(rate, "2025-07-01")
    with pytest.raises(UserError, match=r"Give --by .* or data\.mature=true"):
        judged(young, decisions, rate, periods=False)
    assert judged(young, decisions, rate, periods=False, mature=True).mature.all()
    assert judged(*seen(rate, "2026-01-01"), rate, periods=False).mature.all()


def test_a_test_file_keeps_its_complete_months_or_is_refused(tmp_path):
    lender, rng = Lender(0.15), np.random.default_rng(0)
    training = lender.draw(rng, 1_000, "2023-01-01", "2023-12-31").with_every_outcome()
    later = lender.draw(rng, 3_000).seen_on("2025-07-01")
    later.to_csv(file := tmp_path / "later.csv", index=False)
    with pytest.raises(UserError, match=r"data\.time=COLUMN .* data\.mature=true"):
        dataset_of(training, f"data.test={file}")
    dataset = dataset_of(training, f"data.test={file}", "data.time=applied")
    assert len(dataset.y_test) == (later["applied"] < "2024-07-01").sum()


def test_whether_a_test_file_is_a_sample_is_stated_and_never_guessed(tmp_path):
    rng = np.random.default_rng(0)
    everyone = Lender(0.05).draw(rng, 8_000).with_every_outcome()
    sample = everyone[(everyone["default"] == "bad") | (np.arange(8_000) % 4 == 0)]
    # The rate has risen to that of the sample, so the outcomes would suggest that this is one too.
    later = Lender(0.17).draw(rng, 2_000).with_every_outcome()
    later.to_csv(file := tmp_path / "later.csv", index=False)
    odds = (later["default"] == "bad").mean() / (later["default"] == "good").mean()

    def test_odds(frame, *words):
        dataset = dataset_of(frame, f"data.test={file}", *words)
        goods, bads = np.bincount(dataset.y_test, dataset.test_metadata.weight)
        return bads / goods

    with pytest.raises(UserError, match=r"data\.sampled=true .* data\.sampled=false"):
        test_odds(sample, "data.base_rate=0.05")
    assert test_odds(sample, "data.base_rate=0.05", "data.sampled=false") == pytest.approx(odds)
    thinning = (sample["default"] == "bad").mean() / (sample["default"] == "good").mean() / (0.05 / 0.95)
    assert test_odds(sample, "data.base_rate=0.05", "data.sampled=true") == pytest.approx(odds / thinning)
    weighted = sample.assign(weight=np.where(sample["default"] == "bad", 1, 4))
    assert test_odds(weighted, "data.weight=weight") == pytest.approx(odds)
    assert test_odds(weighted, "data.weight=weight", "data.sampled=true") == pytest.approx(odds / 4)
