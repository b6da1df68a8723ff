"""A time-to-event table with a row for each loan and period is never taken for separate loans, nor the reverse."""

import numpy as np
import pandas as pd
import pytest

from creditlab.data.checks import run_checks
from creditlab.errors import UserError
from helpers import dataset_of

HAZARDS = [0.01, 0.0005]  # by month: about 18% and 1% of the loans default


def book(hazard, loans=1200):
    rng = np.random.default_rng(0)
    x = rng.normal(size=loans).round(4)
    event, exit_ = rng.geometric(hazard * np.exp(x / 2)), rng.integers(6, 31, loans)
    outcome = {"age": np.minimum(event, exit_), "default": (event <= exit_) * 1}
    return pd.DataFrame({"loan": np.arange(loans), "x": x, **outcome})


def by_period(loans):
    rows = loans.loc[loans.index.repeat(loans["age"])]
    period = rows.groupby("loan").cumcount() + 1
    return rows.assign(default=rows["default"] * (period == rows["age"]), age=period).reset_index(drop=True)


def stopping(frame, *words):
    findings = run_checks(dataset_of(frame, "data.event_time=age", "folds=3", *words))
    return [finding.key for finding in findings if finding.stops_search]


@pytest.mark.parametrize("hazard", HAZARDS)
def test_period_rows_are_refused_until_the_loan_is_named(hazard):
    rows = by_period(book(hazard)).sample(frac=1, random_state=0)
    assert stopping(rows) == ["period_rows:loan"]
    for key in ("data.group=loan", "data.id=loan"):
        assert stopping(rows, key) == []
        assert dataset_of(rows, "data.event_time=age", key).task.period_rows


@pytest.mark.parametrize("layout", ["no loan column", "irregular", "grouped by customer"])
def test_other_layouts_of_period_rows(layout):
    loans = book(0.01)
    rows, words = by_period(loans), []
    if layout == "no loan column":
        rows = rows.drop(columns="loan")
    elif layout == "irregular":
        rows = rows[(rows["default"] == 1) | (np.random.default_rng(1).random(len(rows)) < 0.4)]
    else:
        rows, words = rows.assign(customer=rows["loan"] // 3), ["data.group=customer"]
    assert [key.partition(":")[0] for key in stopping(rows, *words)] == ["period_rows"]


@pytest.mark.parametrize("hazard", HAZARDS)
@pytest.mark.parametrize("each", [2, 8])
@pytest.mark.parametrize("kind", ["independent", "all default together", "default at maturity"])
def test_a_customers_separate_loans_are_not_refused(hazard, each, kind):
    loans = book(hazard, 2400)
    loans["customer"] = loans["loan"] // each
    if kind == "all default together":
        loans["default"] = loans.groupby("customer")["default"].transform("max")
    elif kind == "default at maturity":
        loans.loc[loans["default"] == 1, "age"] = 36
    assert stopping(loans, "data.group=customer") == []
    assert not dataset_of(loans, "data.event_time=age", "data.group=customer").task.period_rows


def test_the_final_outcome_on_every_row_is_refused():
    loans = book(0.01)
    rows = by_period(loans)
    rows["default"] = loans["default"].to_numpy()[rows["loan"]]
    assert stopping(rows) == ["period_rows:loan"]
    with pytest.raises(UserError, match="seem to hold its final outcome"):
        stopping(rows, "data.id=loan")


@pytest.mark.parametrize("code", ["period_rows", "sampling_weight"])
def test_run_stops_before_it_stores_anything(folder, code):
    rows, words = by_period(book(0.01, 200)), ["model=cox", "data.event_time=age"]
    if code == "sampling_weight":
        rows = book(0.01).drop(columns="age")
        rows, words = rows.assign(w=np.where(rows["default"], 1, 8)), ["model=naive_bayes"]
    rows.to_csv(folder.path / "loans.csv", index=False)
    assert folder.run(*words, status=2).err.count(f"[{code}]") == 1
    assert [experiment.name for experiment in folder.client.search_experiments()] == ["Default"]
    assert stopping(by_period(book(0.01, 200)), "data.accept=period_rows") == []
