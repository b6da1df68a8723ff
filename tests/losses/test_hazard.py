"""The discrete-time hazard model, against statsmodels and against the truth of a simulation."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from statsmodels.genmod.families import Binomial

import creditlab
from creditlab.errors import UserError
from creditlab.scoring.columns import BadInput
from creditlab.scoring.horizons import from_age
from helpers import dataset_of, setup_of
from lifetimes import BY_LOAN, BY_MONTH, EXACT, by_loan, hazards, loan_months, monthly_model, whole_loans
from models_in_memory import model_of, serving

LOAN = {"x": 0.5, "home": "rent", "jobless": 6.0, "months": 5}


def glm(rows, label, terms="x + home + jobless"):
    rows = rows.assign(y=(rows["default"] == label) * 1)
    return smf.glm(f"y ~ C(months) + {terms}", rows, family=Binomial(), var_weights=rows.get("w")).fit(tol=1e-12)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(("level", "loans"), [(-3.0, 1500), pytest.param(-6.5, 10_000, marks=pytest.mark.slow)])
def test_both_hazards_equal_statsmodels_with_late_entry_and_changing_features(level, loans, weighted):
    rows = loan_months(loans, 12, level, late=True)
    if weighted:
        rows["w"] = 1 + rows["loan"] % 3
    model, _ = model_of(rows, *BY_MONTH, *EXACT, "test_size=0", *["data.weight=w"] * weighted)
    some = rows.head(300)
    ours = model.predict(some.assign(months=some["months"] - 1), times=[1])
    default = glm(rows, "default").predict(some)
    prepay = glm(rows[rows["default"] != "default"], "prepaid").predict(some)
    assert_allclose(ours["default_1"], default, rtol=1e-6)
    assert_allclose(ours["survival_1"], (1 - default) * (1 - prepay), rtol=1e-6)


def test_one_row_for_each_loan_gives_the_model_of_its_months():
    rows = loan_months(economy=False, late=True)
    keys = "model=hazard", "test_size=0", "prepare.transform=none"
    monthly, _ = model_of(rows, *BY_MONTH, *keys)
    whole, _ = model_of(by_loan(rows), *BY_LOAN, "data.entry_time=entry", *keys)
    loans = rows.head(200).assign(entry=rows["months"])
    assert_allclose(*(one.predict(loans, times=[3, 12]).iloc[:, 1:] for one in (whole, monthly)), rtol=1e-7)


def test_it_predicts_from_the_present_age_as_the_truth_does():
    model, _ = model_of(loan_months(12_000, late=True), *BY_MONTH, "model=hazard", "test_size=0")
    for age in (0, 12):
        default, prepay = hazards(0.5, False, 6.0, age + np.arange(1, 13))
        truth = default @ np.append(1, np.cumprod(1 - default - prepay)[:-1])
        assert model.score(LOAN | {"months": age})["default_12"] == pytest.approx(truth, rel=0.1)


def test_an_age_column_conditions_the_curves_of_a_new_loan():
    rows = whole_loans()
    model, _ = model_of(rows, *BY_LOAN, "model=hazard")
    new = model.predict(rows, times=[6, 18])
    aged = from_age(model, "age now").predict(rows.assign(**{"age now": 6}), times=[12])
    assert_allclose(aged["default_12"], (new["default_18"] - new["default_6"]) / new["survival_6"])
    with pytest.raises(BadInput, match="'x' is a feature"):
        from_age(model, "x")
    with pytest.raises(BadInput, match="Only a hazard model"):
        from_age(model_of(rows, *BY_LOAN, "model=cox")[0], "age now")


def test_a_sign_constraint_holds_for_the_lifetime_pd_where_the_data_disagrees():
    rows = loan_months().assign(jobless=lambda rows: 10 - rows["jobless"])
    grid = pd.DataFrame([LOAN | {"jobless": value} for value in (3.0, 5.0, 7.0)])
    free, _ = model_of(rows, *BY_MONTH, "model=hazard")
    assert (np.diff(free.predict(grid)["default_12"]) < 0).all()
    bound, _ = model_of(rows, *BY_MONTH, *EXACT, "test_size=0", "model.params.monotone={jobless: 1, x: 1}")
    assert "jobless" not in [column.name for column in bound.inputs]
    expected = glm(rows, "default", "x + home").predict(grid.assign(months=6))
    assert_allclose(bound.predict(grid, times=[1])["default_1"], expected, rtol=1e-6)


def test_a_constraint_that_the_data_meets_changes_nothing():
    bound, _ = model_of(loan_months(late=True), *BY_MONTH, "model=hazard", "model.params.monotone={jobless: 1}")
    assert bound.score(LOAN) == pytest.approx(monthly_model().score(LOAN), rel=1e-8)


@pytest.mark.parametrize(
    ("changes", "times", "flags"),
    [
        ({"months": 0}, [24], ""),
        ({"months": 12}, [], ""),
        ({"months": 13}, [], "time: beyond training"),
        ({}, [6, 20], "time: beyond training"),
        ({"jobless": 7.1}, [], "jobless: out of range"),
        ({"months": 30}, [], "months: out of range; time: beyond training"),
        ({"months": None}, [], "months: unexpected blank"),
    ],
)
def test_what_training_did_not_see_is_flagged(changes, times, flags):
    model, record = monthly_model(), LOAN | changes
    alone = model.score(record, times=times, flags=True)
    assert alone["flags"] == flags
    assert model.predict(pd.DataFrame([record]), times=times, flags=True).iloc[0].to_dict() == pytest.approx(alone)


@pytest.mark.parametrize("family", ["cox", "tree"])
def test_a_late_time_is_flagged_for_the_other_families(family):
    model, _ = model_of(whole_loans(), *BY_LOAN, f"model={family}")
    assert [model.score(LOAN, times=[time], flags=True)["flags"] for time in (24, 25)] == ["", "time: beyond training"]


@pytest.mark.slow
@pytest.mark.parametrize("ours", [True, False])
def test_a_server_gives_the_same_curves_and_can_refuse_a_late_time(tmp_path, ours):
    with serving(monthly_model(), tmp_path, ours) as post:
        _, reply = post({"dataframe_records": [LOAN], "params": {"times": [6.0]}})
        assert reply["predictions"][0] == pytest.approx(monthly_model().score(LOAN, times=[6]))
        assert post({"dataframe_records": [LOAN], "params": {"times": [60.0], "strict": True}})[0] == 400


def test_rows_after_a_default_are_left_out_and_a_loan_stays_on_one_side():
    rows = loan_months()
    last = rows[rows["default"] == "default"]
    longer = pd.concat(
        [rows, last.assign(months=last["months"] + 1), last.assign(months=last["months"] + 2, default="open")]
    )
    dataset = dataset_of(longer.sample(frac=1, random_state=0), *BY_MONTH)
    assert len(dataset.table.y) == len(rows)
    assert f"Left out {2 * len(last)} rows after a loan's first default or other exit." in dataset.table.notes
    loans = dataset.table.frame["loan"].to_numpy()
    assert not set(loans[dataset.train_rows]) & set(loans[dataset.test_rows])


def test_a_split_by_calendar_month_keeps_the_loans_that_go_on():
    rows = loan_months().assign(when=lambda rows: rows["months"] + rows["loan"] % 30)
    dataset = dataset_of(rows, *BY_MONTH, "data.time=when")
    assert len(dataset.train_rows) + len(dataset.test_rows) == len(rows)
    assert rows["when"].iloc[dataset.train_rows].max() < rows["when"].iloc[dataset.test_rows].min()


def test_the_age_is_kept_when_the_features_are_named():
    model, _ = model_of(loan_months(), *BY_MONTH, "model=hazard", "selection.columns=[x]")
    assert [column.name for column in model.inputs] == ["x", "months"]


@pytest.mark.parametrize(
    ("rows", "words", "said"),
    [
        (loan_months, [*BY_MONTH, "model=cox"], "model=cox cannot follow loans.*Use model=hazard"),
        (
            lambda: by_loan(loan_months(late=True)),
            [*BY_LOAN, "data.entry_time=entry", "model=tree"],
            "Use model=hazard",
        ),
        (lambda: whole_loans().eval("months = months / 12"), [*BY_LOAN, "model=hazard"], "whole periods"),
        (lambda: whole_loans().eval("months = months * 30"), [*BY_LOAN, "model=hazard"], "at most 600"),
        (
            lambda: whole_loans().assign(entry=5),
            [*BY_LOAN, "data.entry_time=entry", "model=hazard"],
            "before it starts",
        ),
        (lambda: pd.concat([loan_months(), loan_months().head(1)]), [*BY_MONTH, "model=hazard"], "two rows at age 1"),
    ],
)
def test_what_it_cannot_model_is_refused(rows, words, said):
    with pytest.raises(UserError, match=said):
        setup_of(rows(), *words)


@pytest.mark.slow
@pytest.mark.parametrize(("level", "loans"), [(-4.0, 3000), (-7.0, 25_000)])
def test_monitoring_passes_a_sound_model_and_fails_doubled_hazards(folder, level, loans):
    loan_months(loans, level=level).to_csv(folder.path / "loans.csv", index=False)
    folder.run(*BY_MONTH, "model=all")
    assert {run.data.tags["creditlab.model"] for run in folder.runs("search")} == {"hazard", "baseline"}
    with folder.inside():
        creditlab.promote("loans")
        later = loan_months(loans, level=level, seed=1)
        last = later[later["default"] == "default"]
        assert creditlab.monitor("loans", pd.concat([later, last.assign(months=last["months"] + 1)])).passed
        assert not creditlab.monitor("loans", loan_months(loans, level=level + np.log(2), seed=1)).passed


@pytest.mark.slow
def test_the_stored_tables_are_enough_to_score_a_loan_by_hand(folder):
    loan_months().to_csv(folder.path / "loans.csv", index=False)
    folder.run(*BY_MONTH, "model=hazard")
    with folder.inside():
        search = creditlab.load_search("loans")
    terms, curves = search.tables["hazard_coefficients"].set_index("term"), search.tables["age_curves"].set_index("age")
    numbers = search.tables["numeric_terms"].set_index("term")
    values = (pd.Series(LOAN)[numbers.index] - numbers["centre"]) / numbers["scale"]
    values = pd.concat([values, pd.Series({"home=rent": 1})])[terms.index].astype(float) - terms["term_mean"]
    default, prepay = (
        1 / (1 + np.exp(-values @ terms[coefficient] - curves.loc[6:7, curve].to_numpy()))
        for coefficient, curve in (("coefficient", "default_log_odds"), ("competing_coefficient", "competing_log_odds"))
    )
    by_hand = default[0] + (1 - default[0]) * (1 - prepay[0]) * default[1]
    assert search.model.score(LOAN, times=[2])["default_2"] == pytest.approx(by_hand, rel=1e-9)
