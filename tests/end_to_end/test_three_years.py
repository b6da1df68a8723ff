"""The simulated lender's first three years with a model. Each reported rate is held against the truth.

A rate of a file's own rows must be exact. A rate that stands for a population may differ by sampling error.
`pytest -s` prints them all.
"""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import poisson

import creditlab
from creditlab.data.example.events import Downturn
from creditlab.data.example.lender import Lender, OldPolicy

pytestmark = pytest.mark.slow

Z = 4  # standard errors, for some hundred comparisons
APPLICATIONS_A_YEAR = {0.15: 12_000, 0.01: 48_000}
DOWNTURN = "2025-07-01"
TEST_SHARE = 0.2
MAX_APPROVAL_CHANGE = 0.05
LEVEL_CHECKS = {"odds_ratio", "rate_gap"}
SETTINGS = {
    "data": {"positive": ["bad"], "time": "applied", "drop": ["sex", "age", "present_score"]},
    "folds": 3,
    "executor": "serial",
    "search.trials": 1,
}


def develop(rows, label, name="loans", **keys):
    creditlab.run(rows, "default", name=name, model="scorecard", settings=SETTINGS | {"label": label} | keys)


def scored(applications, name="loans"):
    """The truth about each applicant, with the present champion's PD and decision."""
    given = creditlab.predict(name, applications.rows)
    truth = {"true_pd": applications.true_pd, "bad": applications.bad, "old_policy": applications.approved}
    month = applications.rows["applied"].dt.strftime("%Y-%m")
    return pd.DataFrame(
        {"month": month, "pd": given["probability"], "approved": given["prediction"] == "good", **truth}
    )


def since(day, rows):
    return rows[rows["applied"] >= day]


@pytest.fixture(scope="module", params=APPLICATIONS_A_YEAR, ids="{:.0%}".format)
def years(request, new_folder):
    """What the lender did and was told. `first`, `recalibrated` and `second` are its champions' views of applicants."""
    rng, count = np.random.default_rng(0), APPLICATIONS_A_YEAR[request.param]
    lender = Lender(request.param, OldPolicy(approve=0.9), (Downturn(DOWNTURN),))
    past = lender.draw(rng, count, "2023-01-01", "2023-12-31")
    new = lender.draw(rng, 3 * count, "2025-01-01", "2027-12-31")
    saw = SimpleNamespace()
    with new_folder().inside():
        # At the end of 2024, the loans that the old policy booked in 2023 are mature.
        saw.first_loans = past.booked_on("2024-12-31")
        develop(saw.first_loans, "first")
        saw.first_promotion = creditlab.promote("loans", approve=0.8)
        saw.first_cutoff = creditlab.cutoff("loans").recommended
        saw.first = scored(new)
        lent = new.decided(saw.first["approved"])

        saw.calm = creditlab.monitor("loans", lent.seen_on("2026-06-30"), by="applied:month")
        saw.alarm = creditlab.monitor("loans", since(DOWNTURN, lent.booked_on("2026-12-31")), by="applied:month")
        recent = since(DOWNTURN, lent.seen_on("2026-12-31"))
        saw.recent_cutoff = creditlab.cutoff("loans", recent, by="applied:month").recommended
        saw.recalibration = creditlab.recalibrate("loans", recent, by="applied:month")
        saw.recalibrated = scored(new)
        lent = new.decided(saw.first["approved"].where(saw.first["month"] < "2027", saw.recalibrated["approved"]))

        last_two_years = since("2026-01-01", lent.booked_on("2027-12-31"))
        saw.mended = creditlab.monitor("loans", last_two_years, by="applied:month")
        saw.second_loans = last_two_years[last_two_years["applied"] < "2027-01-01"]
        develop(saw.second_loans, "second")
        saw.second_promotion = creditlab.promote("loans", model="second")
        saw.second = scored(new)

        # The same first search, by a lender who kept the declined applications.
        past.rows[~past.approved].to_csv("rejects.csv", index=False)
        develop(saw.first_loans, "first", "door", **{"data.rejects": "rejects.csv"})
        creditlab.promote("door", approve=0.8)
        saw.door_cutoff = creditlab.cutoff("door")
        saw.door = scored(new, "door")
        saw.door_calm = creditlab.monitor(
            "door", new.decided(saw.door["approved"]).seen_on("2026-06-30"), by="applied:month"
        )
    return saw


def months(rows, first, last):
    return rows[rows["month"].between(first, last)]


def approved(rows):
    return rows[rows["approved"]]


def like_the_first_loans(rows):
    """Other applicants of the population that the first model was built on."""
    return months(rows[rows["old_policy"]], "2025-01", "2025-06")


def assert_near(what, reported, truth, tolerance=1e-9):
    print(f"{what}: {reported:.3%}, truth {truth:.3%}, tolerance {tolerance:.3%}")
    assert reported == pytest.approx(truth, abs=tolerance), what


def mean_error(values, loans):
    """The tolerance between the mean of `values` and that of the test set of a search on `loans`."""
    return Z * values.std() * np.sqrt(1 / (TEST_SHARE * len(loans)) + 1 / len(values))


def assert_true_level(what, reported, rows, defaults):
    """A level that was estimated from this many defaults has a relative error of one over their square root."""
    truth = rows["true_pd"].mean()
    assert_near(what, reported, truth, Z * truth / np.sqrt(defaults))


def defaults_in(loans):
    return (loans["default"] == "bad").sum()


def failed_checks(monitoring):
    return set(monitoring.readings.query("failed")["check"])


def test_the_first_model_approves_the_share_that_was_asked_for_at_the_reported_risk(years):
    rows, reported = like_the_first_loans(years.first), years.first_cutoff
    error = mean_error(rows["approved"], years.first_loans)
    one_point = rows["pd"].round(9).value_counts(normalize=True).max()  # the cut-off is a whole number of points
    assert years.first_promotion.change is None
    assert_near("asked approval rate", 0.8, rows["approved"].mean(), error + one_point / 2)
    assert_near("approval rate", reported["approval_rate"], rows["approved"].mean(), error)
    training_defaults = (1 - TEST_SHARE) * defaults_in(years.first_loans)
    assert_true_level("mean PD", rows["pd"].mean(), rows, training_defaults)
    share_of_defaults = approved(rows)["true_pd"].sum() / rows["true_pd"].sum()
    assert_true_level("bad rate", reported["bad_rate"], approved(rows), share_of_defaults * training_defaults)


def assert_months(monitoring, rows, last_mature):
    """The mature months report the approved `rows`, and the others report no outcome."""
    periods = monitoring.periods.set_index("period")
    assert list(periods.index[periods["observed"].notna()]) == list(periods.loc[:last_mature].index)
    for month, reported in periods.loc[:last_mature].iterrows():
        loans = approved(months(rows, month, month))
        assert reported["predicted"] == pytest.approx(loans["pd"].mean()), month
        assert reported["observed"] == pytest.approx(loans["bad"].mean()), month
        low, high = poisson.interval(1 - 1e-4, loans["true_pd"].sum())
        assert low <= round(reported["observed"] * len(loans)) <= high, month
    loans, bands = approved(months(rows, periods.index[0], last_mature)), monitoring.bands
    predicted, observed = (np.average(bands[name], weights=bands["rows"]) for name in ("predicted", "observed"))
    assert_near("predicted rate", predicted, loans["pd"].mean())
    assert_true_level("observed rate", observed, loans, loans["true_pd"].sum())


def test_monitoring_all_applicants_reports_each_months_approvals_and_only_mature_outcomes(years):
    rows = months(years.first, "2025-01", "2026-06")
    reported = years.calm.periods.set_index("period")["approval_rate"]
    assert reported.to_dict() == pytest.approx(rows.groupby("month")["approved"].mean().to_dict())
    assert_months(years.calm, rows, "2025-06")


def test_every_months_mean_pd_is_of_the_same_kind_of_rows(years):
    rows, reported = months(years.first, "2025-01", "2026-06"), years.calm.periods["predicted"].tolist()
    of_everyone, of_the_approved = (one.groupby("month")["pd"].mean().tolist() for one in (rows, approved(rows)))
    assert reported in (pytest.approx(of_everyone), pytest.approx(of_the_approved))


def test_a_model_that_ranks_as_it_did_loses_no_auc_for_having_declined_some(years):
    # Whether the check fails is a matter of chance in one book. The drill counts its false alarms in many.
    rows = like_the_first_loans(years.first)
    validated_defaults = defaults_in(years.first_loans) * approved(rows)["true_pd"].sum() / rows["true_pd"].sum()
    for monitoring in (years.calm, years.alarm, years.mended):
        [drop] = monitoring.readings.query("check == 'performance_drop' and period.isna()")["value"]
        defaults = monitoring.bands["rows"] @ monitoring.bands["observed"]
        # The share of good loans that a default outranks is nearly uniform, so its variance is about 1/12.
        assert_near("loss of AUC", drop, 0, Z * np.sqrt((1 / defaults + 1 / validated_defaults) / 12))


def test_the_downturn_shows_in_the_booked_loans_which_give_no_approval_rate(years):
    assert_months(years.alarm, years.first, "2025-12")
    assert "odds_ratio" in failed_checks(years.alarm)
    assert "approval_rate" not in years.alarm.periods


def test_the_cutoff_on_recent_applicants_uses_the_mature_months(years):
    rows, reported = months(years.first, "2025-07", "2025-12"), years.recent_cutoff
    loans = approved(rows)
    assert_near("approval rate", reported["approval_rate"], rows["approved"].mean())
    assert_near("bad rate in the file", reported["bad_rate"], loans["bad"].mean())
    assert_true_level("bad rate", reported["bad_rate"], loans, loans["true_pd"].sum())


def test_the_recalibration_finds_the_new_level_and_reports_what_it_does_to_lending(years):
    before, after = (months(rows, "2025-07", "2025-12") for rows in (years.first, years.recalibrated))
    for when, rows in (("before", before), ("after", after)):
        change = years.recalibration.change
        assert_near(f"approval rate {when}", change[f"approval_rate_{when}"], rows["approved"].mean())
        assert_near(f"mean PD {when}", change[f"mean_pd_{when}"], rows["pd"].mean())
    later_loans = months(years.recalibrated[years.first["approved"]], "2026-01", "2027-12")
    assert_true_level("mean PD of later loans", later_loans["pd"].mean(), later_loans, approved(before)["bad"].sum())


def test_after_the_recalibration_the_level_of_the_booked_loans_is_right(years):
    # The mature loans were all booked under the first cut-off, so every one of them can be judged.
    assert_months(years.mended, years.recalibrated.assign(approved=years.first["approved"]), "2026-12")
    assert not failed_checks(years.mended) & LEVEL_CHECKS
    assert "approval_rate" not in years.mended.periods


@pytest.mark.parametrize("monitoring", ["calm", "alarm", "mended"])
def test_the_lenders_own_cutoffs_are_not_taken_for_a_change_in_the_applicants(years, monitoring):
    assert failed_checks(getattr(years, monitoring)) <= {"performance_drop", *LEVEL_CHECKS}


def test_a_model_built_on_booked_loans_keeps_the_approval_rate_of_all_applicants(years):
    before, after = years.recalibrated["approved"], years.second["approved"]
    error = mean_error(after.astype(int) - before, years.first_loans)
    assert (before != after).any()
    assert_near("approval rate of all applicants", after.mean(), before.mean(), MAX_APPROVAL_CHANGE + error)


def test_its_promotion_reports_applicants_and_its_pds_are_true_of_booked_loans(years):
    change = years.second_promotion.change
    for when, rows in (("before", years.recalibrated), ("after", years.second)):
        rows = like_the_first_loans(rows)
        for name, values in (("approval_rate", rows["approved"]), ("mean_pd", rows["pd"])):
            error = mean_error(values, years.first_loans)
            assert_near(f"{name} {when}", change[f"{name}_{when}"], values.mean(), error)
    loans = months(years.second[years.first["approved"]], "2027-01", "2027-12")
    assert_true_level("mean PD of loans", loans["pd"].mean(), loans, (1 - TEST_SHARE) * defaults_in(years.second_loans))


def test_with_the_declined_the_approval_rate_is_that_of_all_applicants(years):
    rows, reported = years.door, years.door_cutoff
    error, one_point = (
        mean_error(rows["approved"], years.first_loans),
        rows["pd"].round(9).value_counts(normalize=True).max(),
    )
    assert_near("asked approval rate through the door", 0.8, rows["approved"].mean(), error + one_point / 2)
    assert_near("approval rate through the door", reported.recommended["approval_rate"], rows["approved"].mean(), error)
    assert years.first["approved"].mean() < rows["approved"].mean() - 0.03
    swapped_in = rows["approved"] & ~rows["old_policy"]
    share = reported.old_decisions.set_index("approved_by")["share"]["only the cut-off"]
    assert_near("approved among the declined", share, swapped_in.mean(), mean_error(swapped_in, years.first_loans))
    assert failed_checks(years.door_calm) <= {"performance_drop", *LEVEL_CHECKS}


def test_the_scenarios_hold_the_true_bad_rate_of_approving_everyone(years):
    everyone, truth = years.door_cutoff.table.iloc[-1], months(years.door, "2025-01", "2025-06")["true_pd"].mean()
    print(f"bad rate of everyone: {everyone.filter(like='bad_rate').to_dict()}, truth {truth:.3%}")
    assert everyone["bad_rate"] < everyone["bad_rate_x1"] < truth < everyone["bad_rate_x4"]
