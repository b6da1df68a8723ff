"""Monitoring by period, on arrays. The simulations are a few seeds of `python -m benchmarks periods`."""

import functools
from dataclasses import replace

import numpy as np
import pytest
from benchmarks.periods import PERIODS, SETTINGS, caught, failed_periods, monitor
from benchmarks.safeguards.books import PSI
from scipy.stats import beta
from sklearn.metrics import roc_auc_score

from creditlab.config import MonitorLimits
from creditlab.data.later.maturity import maturity
from creditlab.validation.monitoring.tables import periods_frame

pytestmark = pytest.mark.slow

LAST = str(PERIODS)
BOOKS = ["20%", "1%", "3%, weighted"]


@functools.cache
def model(book):
    return SETTINGS[book].model(seed=0)


@pytest.mark.parametrize("book", BOOKS)
def test_an_unchanged_year_seldom_raises_an_alarm(book):
    # At 1 year in 20, three or more alarms in ten come about once in a hundred times.
    assert sum(not monitor(model(book), SETTINGS[book].year(seed)).passed for seed in range(10)) <= 2


@pytest.mark.parametrize("book", BOOKS)
def test_a_move_in_the_last_period_is_caught_there_though_the_year_hides_it(book):
    for seed in range(2):
        result = monitor(model(book), SETTINGS[book].year(seed, last_odds=4, last_shift=1.5 * np.sqrt(PSI)))
        assert caught(result, "psi", "ratio", LAST)
        assert caught(result, "odds_ratio", "the whole book", LAST)
        assert not caught(result, "psi", "ratio", None)


def test_the_periods_share_the_chance_of_a_false_alarm():
    year = SETTINGS["20%"].year(0)
    in_the_year = monitor(model("20%"), year).periods[0]
    [alone] = monitor(model("20%"), year[year["period"] == 0], alpha=MonitorLimits.alpha / PERIODS).periods
    assert in_the_year.readings == alone.readings


def test_each_periods_figures_are_those_of_its_weighted_rows():
    searched, year = model("3%, weighted"), SETTINGS["3%, weighted"].year(0)
    table = periods_frame(monitor(searched, year), "roc_auc")
    scored = year.join(searched.candidate.model.predict(year))
    for row, (_, loans) in zip(table.itertuples(), scored.groupby("period"), strict=True):
        weight = loans["weight"]
        assert row.rows == len(loans)
        assert row.share == pytest.approx(weight.sum() / year["weight"].sum())
        assert row.gini == pytest.approx(
            2 * roc_auc_score(loans["bad"], loans["probability"], sample_weight=weight) - 1
        )
        assert row.approval_rate == pytest.approx(np.average(loans["prediction"] == 0, weights=weight))
        assert row.predicted == pytest.approx(np.average(loans["probability"], weights=weight))
        assert row.observed == pytest.approx(np.average(loans["bad"], weights=weight))


def test_the_observed_rate_has_the_jeffreys_interval():
    year = SETTINGS["1%"].year(0)
    first = periods_frame(monitor(model("1%"), year), "roc_auc").iloc[0]
    bad = year.loc[year["period"] == 0, "bad"]
    expected = beta.interval(0.95, bad.sum() + 0.5, len(bad) - bad.sum() + 0.5)
    assert (first["observed_low"], first["observed_high"]) == pytest.approx(expected)


@pytest.mark.parametrize(
    "unknown",
    [
        lambda loans, luck: luck < 2,
        lambda loans, luck: (loans["bad"] == 0) & (luck < 0.7),
        lambda loans, luck: (loans["bad"] == 1) & (luck < 0.8),
    ],
    ids=["all", "defaults show first", "defaults show last"],
)
def test_periods_that_lack_outcomes_count_for_stability_only(unknown):
    year = SETTINGS["1%"].year(0)
    is_recent = year["period"] >= PERIODS - 3
    luck = np.random.default_rng(0).random(len(year))
    young = year.assign(bad=year["bad"].mask(is_recent & unknown(year, luck)))
    result = monitor(model("1%"), young)
    assert [period.result for period in result.periods[-3:]] == ["stability only"] * 3
    assert result.outcomes.rows == (~is_recent).sum()
    assert result.outcomes.level.observed == year["bad"][~is_recent].sum()
    assert result.passed

    moved = young.assign(ratio=young["ratio"] + (young["period"] == PERIODS - 1))
    assert failed_periods(monitor(model("1%"), moved)) == [LAST]


@pytest.mark.parametrize(
    ("lacking", "awaiting"),
    [
        ([0, 0, 1, 0, 40, 1_000], [4, 5]),
        ([290, 310, 330, 300, 520, 900], [4, 5]),
        ([600, 620, 610, 590, 600, 615], []),
        ([300, 450, 600, 750, 900, 990], [0, 1, 2, 3, 4, 5]),
        ([950, 955, 960, 965, 970, 975], [0, 1, 2, 3, 4, 5]),
        ([0, 0, 500, 0, 0, 0], [2]),
    ],
    ids=["recent", "recent, with declines", "declines only", "all young", "only defaults", "a failed join"],
)
def test_a_lack_that_many_periods_share_is_usual(lacking, awaiting):
    found = maturity(np.full(6, 1_000), np.array(lacking), rarer_rate=0.05, alpha=0.02 / 6, least_rows=100)
    assert np.flatnonzero(found.awaiting).tolist() == awaiting


def test_a_small_period_is_shown_and_not_judged():
    year = SETTINGS["20%"].year(0, last_shift=5)
    result = monitor(model("20%"), year.iloc[:-480])
    assert (result.periods[-1].rows, result.periods[-1].result) == (20, "too few rows")
    assert result.periods[-1].stability[0].value > 1
    assert failed_periods(result) == []


def test_a_period_with_few_defaults_does_not_count_as_passed():
    year = replace(SETTINGS["1%"], period_rows=300).year(0)
    assert {period.result for period in monitor(model("1%"), year).periods} == {"stability only"}
