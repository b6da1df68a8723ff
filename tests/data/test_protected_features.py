"""Features that look like protected attributes."""

import numpy as np
import pytest

from creditlab.data.checks import run_checks
from creditlab.data.checks.protected import protected_attribute
from creditlab.data.dataset import load_dataset
from creditlab.report.findings import accept_setting, standing_warnings
from helpers import LOANS, config_of, dataset_of, loans

BLOCKING = """NAT nat_code nacionality Nationalité state_of_birth BirthCountry birthplace native-country foreign_worker
    us_citizen applicantgender SEXO is_female raça applicant_ethnicity black pct_hispanic Religião 性别"""
WARNED = "age DAYS_BIRTH date_of_birth SeniorCitizen MaritalStatus estado_civil"
INNOCENT = """nat_insurance_paid national_debt international_plan foreign_currency foreign_transactions black_list
    white_goods good_faith_deposit middlesex trace grace_days state country car_age destination origination"""


def severities(**columns):
    frame = loans().drop(columns="age").assign(**columns)
    return {finding.column: finding.severity for finding in protected_attribute(dataset_of(frame))}


def test_names():
    rng = np.random.default_rng(0)
    found = severities(**{name: rng.normal(size=400) for name in f"{BLOCKING} {WARNED} {INNOCENT}".split()})
    assert found == dict.fromkeys(BLOCKING.split(), "severe") | dict.fromkeys(WARNED.split(), "warning")


def test_categories():
    categories = {
        "personal_status": ["male single", "female div/dep/mar", "male mar/wid"],
        "a": ["M", "F", "XNA"],
        "b": ["White", "Black or African American", "Asian"],
        "c": ["Catholic", "Muslim", "other"],
        "d": ["Married", "Single / not married"],
        "paid_every": ["W", "F", "M"],
        "paint": ["white", "black", "red"],
    }
    found = severities(**{name: np.resize(levels, 400) for name, levels in categories.items()})
    assert found == dict.fromkeys(["personal_status", "a", "b", "c"], "severe") | {"d": "warning"}


def test_the_advice_to_accept_a_finding_keeps_those_already_accepted():
    findings = run_checks(load_dataset(config_of("data=german")))
    [age] = [finding for finding in findings if finding.key == "protected_attribute:age"]
    again = run_checks(load_dataset(config_of("data=german", accept_setting(age, findings).strip("'"))))
    assert {one.column for one in again if one.accepted} == {"age", "foreign_worker", "personal_status"}
    assert [block.text.count("'age'") for block in standing_warnings(findings)].count(1) == 1
    assert not any("protected_attribute" in block.text for block in standing_warnings(again))


@pytest.mark.slow
def test_only_a_model_that_uses_the_feature_is_blocked(folder):
    loans().assign(sex=np.resize(["f", "m"], 400)).to_csv(folder.path / "loans.csv", index=False)

    def blocking(columns):
        words = "model=naive_bayes", "folds=3", "executor=serial", "search.trials=1", f"selection.columns=[{columns}]"
        findings = folder.json("run", *LOANS, *words)["result"]["findings"]
        return [finding["key"] for finding in findings if finding["blocks"]]

    assert blocking("debt,sex") == ["protected_attribute:sex"]
    assert blocking("debt") == []
