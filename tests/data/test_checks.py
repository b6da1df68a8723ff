"""Problems in the data are found, and sound data passes."""

import numpy as np
import pandas as pd
import pytest

from creditlab.data.checks import run_checks
from creditlab.data.dataset import load_dataset
from helpers import config_of, dataset_of, loans, require_builtin, shared
from loan_books import found

BAD = (loans(1000)["default"] == "yes").to_numpy()


RNG = np.random.default_rng(0)


LENDING_CLUB = "data.positive=[Charged Off,Default,Late (31-120 days)]"


def of_file(name, target, *words):
    return run_checks(
        load_dataset(config_of("data=file", f"data.path={shared(name)}", f"data.target={target}", *words))
    )


def test_sound_data_has_no_findings():
    assert found(loans(1000), "data.protected=age") == {}


@pytest.mark.parametrize(
    "cells",
    [
        BAD + RNG.normal(0, 0.2, 1000),
        np.where(BAD & (RNG.random(1000) < 0.3), RNG.random(1000), np.nan),
        np.where(BAD & (RNG.random(1000) < 0.5), RNG.random(1000), 0),
        np.where(BAD & (RNG.random(1000) < 0.5), "legal", RNG.choice(["a", "b"], 1000)),
        loans(1000)["income"] * np.where(BAD, 0.8, RNG.uniform(1, 1.1, 1000)),
    ],
    ids=["value", "blank", "tail", "level", "ratio"],
)
def test_a_leak_is_severe_until_accepted(cells):
    frame = loans(1000).assign(tell=cells)
    assert [key for key, finding in found(frame).items() if finding.blocks] == ["leak:tell"]
    assert found(frame, "data.accept=leak:age")["leak:tell"].blocks
    assert not found(frame, "data.accept=leak:tell")["leak:tell"].blocks


def test_the_target_is_judged_on_training_rows_only():
    frame = loans(1000)
    in_test = frame.index.isin(dataset_of(frame, "test_size=0.6").test_rows)
    assert "leak:tell" not in found(frame.assign(tell=np.where(in_test & BAD, 1.0, np.nan)), "test_size=0.6")


def test_rows_and_customers_on_both_sides():
    twice = pd.concat([loans(500).assign(customer=np.arange(500))] * 2)
    findings = found(twice, "data.id=customer")
    assert findings["duplicate_rows"].blocks
    assert findings["shared_customers:customer"].blocks
    assert not any(finding.blocks for finding in found(twice, "data.group=customer").values())


def test_warnings():
    frame = loans(150).assign(
        twin=loans(150)["income"] * 2 + 1, months=np.where(np.arange(150) % 9, np.arange(150), 99999999)
    )
    frame["debt"] = frame["debt"].astype(object).where(frame.index != 3, "ask")
    assert set(found(frame)) == {
        "few_positives",
        "near_duplicate_columns:twin",
        "missing_code:months",
        "unreadable_values:debt",
        "protected_attribute:age",
    }


def test_titanic_boat_and_body():
    findings = of_file("titanic3.csv", "survived", "data.positive_is=good", "data.drop=sex")
    assert {finding.column for finding in findings if finding.blocks} == {"boat", "body"}


@pytest.mark.parametrize("negative", [[], ["data.negative=Fully Paid"]])
def test_lending_club_is_clean_once_the_flagged_columns_are_dropped(negative):
    words = "as_published/lendingclub_sample_1000.csv", "loan_status", LENDING_CLUB, *negative
    findings = of_file(*words)
    flagged = {finding.column for finding in findings if finding.code in ("leak", "after_outcome")}
    assert any(finding.blocks for finding in findings)
    assert flagged >= {
        "recoveries",
        "collection_recovery_fee",
        "total_rec_prncp",
        "total_pymnt",
        "last_pymnt_amnt",
        "out_prncp",
    }
    assert not flagged & {"loan_amnt", "funded_amnt", "int_rate", "grade", "annual_inc", "installment"}
    assert not any(finding.blocks for finding in of_file(*words, f"data.drop=[{','.join(flagged)}]"))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", ["german", "australian", pytest.param("bank", marks=pytest.mark.slow), "titanic"])
def test_built_in_data_has_nothing_severe(name, seed):
    require_builtin(name)
    findings = run_checks(load_dataset(config_of(f"data={name}", f"seed={seed}")))
    assert not any(finding.blocks for finding in findings)
    assert name != "bank" or {"drift", "after_outcome:duration"} <= {finding.key for finding in findings}


@pytest.mark.parametrize("function", [np.log, lambda loss: np.log(loss / (1 - loss)), lambda loss: 1 / loss])
def test_any_monotone_function_of_an_amount_leaks(function):
    loss = np.random.default_rng(0).beta(0.3, 0.6, 400).clip(1e-5, 1 - 1e-5)
    assert found(loans().assign(default=loss, tell=function(loss)))["leak:tell"].blocks


@pytest.mark.parametrize("key", ["id", "reference", None])
@pytest.mark.parametrize("rate", [0.3, 0.02])
def test_repeated_customers_are_found_without_data_id(key, rate):
    rng = np.random.default_rng(0)
    customers = loans(500).assign(default=(rng.random(500) < rate) * 1)
    if key:
        customers.insert(0, key, np.arange(500) if key == "id" else [f"R{n}" for n in range(500)])
    panel = customers.iloc[rng.permutation(2500) % 500].assign(balance=rng.normal(size=2500))
    [finding] = [one for one in found(panel).values() if one.code == "shared_customers"]
    assert finding.blocks
    assert finding.column == (key or "")


def test_a_town_or_a_strong_score_is_no_customer():
    rng = np.random.default_rng(0)
    town, score = rng.integers(0, 400, 3000), rng.integers(300, 850, 3000)
    risk = 1 / (1 + np.exp((score - 500) / 90 + rng.normal(0, 0.5, 400)[town]))
    frame = pd.DataFrame({"town": [f"T{n}" for n in town], "score": score, "default": (rng.random(3000) < risk) * 1})
    assert not any(finding.code == "shared_customers" for finding in found(frame).values())


@pytest.mark.parametrize(("codes", "says"), [([365243], "365243 in"), ([96, 98], "96 and 98 in")])
def test_a_far_code_in_many_rows(codes, says):
    ordinary = np.arange(400) % 14 * (-600 if len(codes) == 1 else 1)
    findings = found(loans().assign(days=np.where(np.arange(400) % 5 == 0, np.resize(codes, 400), ordinary)))
    assert says in findings["missing_code:days"].message
    assert "extreme_values:days" not in findings


def test_a_slip_is_named_with_its_row():
    frame = loans()
    frame.loc[41, "income"] = 4.1e9
    assert "4100000000, in data row 42" in found(frame)["extreme_values:income"].message


@pytest.mark.parametrize(
    ("target", "smaller", "larger", "upside_down"),
    [
        ("status", "Good", "Bad", True),
        ("status", "Fully Paid", "Charged Off", True),
        ("status", "non-default", "default", True),
        ("is_bad", "0", "1", True),
        ("repaid", "yes", "no", True),
        ("status", "Bad", "Good", False),
        ("status", "not paid", "paid", False),
        ("default", "yes", "no", False),
        ("status", "not fully paid", "ok", False),
    ],
)
def test_a_positive_class_that_reads_as_good(target, smaller, larger, upside_down):
    frame = loans().drop(columns="default").assign(**{target: np.where(np.arange(400) % 4, larger, smaller)})
    findings = found(frame, f"data.target={target}")
    assert ("positive_class" in findings and findings["positive_class"].blocks) == upside_down
    named = f"data.target={target}", f"data.positive={smaller}"
    assert ("positive_class" in found(frame, *named)) == upside_down
    for meaning in ("good", "bad"):
        assert "positive_class" not in found(frame, *named, f"data.positive_is={meaning}")


@pytest.mark.parametrize(("one", "zero"), [(1, 0), (1.0, 0.0), ("Yes", "No"), (True, False)])
@pytest.mark.parametrize("share", [0.55, 0.99])
def test_one_as_the_larger_class_is_severe_until_the_positive_class_is_named(one, zero, share):
    frame = loans(2000).drop(columns="default").assign(worse=np.where(np.arange(2000) % 100 < 100 * share, one, zero))
    assert found(frame, "data.target=worse")["positive_class"].blocks
    for label in (one, zero):
        assert "positive_class" not in found(frame, "data.target=worse", f"data.positive={label}")


def test_a_not_elsewhere_in_a_label_does_not_reverse_it():
    old = "Does not meet the credit policy. Status:"
    status = np.array(["Fully Paid", f"{old}Fully Paid", "Charged Off", f"{old}Charged Off"])[np.arange(400) % 4]
    frame = loans().assign(default=status)
    assert "positive_class" not in found(frame, f"data.positive=[Charged Off,{old}Charged Off]")
    assert found(frame, f"data.positive=[Fully Paid,{old}Fully Paid]")["positive_class"].blocks


def test_a_weight_that_is_plainly_named_stops_a_search_although_it_reveals_nothing():
    strata = np.arange(400) % 3 + 1.0
    findings = found(loans().assign(sample_weight=strata, risk_weight=np.arange(400) % 5 + 1.0))
    assert [key for key, finding in findings.items() if finding.stops_search] == ["sampling_weight:sample_weight"]


def test_a_few_high_rates_are_no_code_for_missing():
    rates = np.tile([1.8, 2.0, 3.1, 3.2, 3.6, 3.9, 4.3, 5.3, 10.6], 50)
    assert "missing_code:rate" not in found(loans(450).assign(rate=rates))
    assert "missing_code:rate" in found(loans(450).assign(rate=np.where(rates > 10, 77, rates)))
