"""Every severe finding on the published tables is a true problem.

The expected problems are model-labelled, from each table's description and column names.
"""

import pytest

from creditlab.data.checks import run_checks
from creditlab.data.dataset import load_dataset
from helpers import config_of, shared

AFTER_THE_LOAN = "out_prncp out_prncp_inv total_pymnt total_pymnt_inv total_rec_prncp total_rec_int total_rec_late_fee"
# By file: its target and other keys, and its problems, as the columns of each code.
TABLES = {
    "taiwan_default.xlsx": (["default payment next month"], {"protected_attribute": "SEX"}),
    "credit-g.arff": (["class"], {"protected_attribute": "personal_status foreign_worker"}),
    "bankloan_pt_latin1.csv": (["Incumprimento"], {}),
    "hmeq.csv": (["BAD"], {}),
    "Telco-Customer-Churn.csv": (["Churn"], {"protected_attribute": "gender"}),
    "lendingclub_sample_1000.csv": (
        ["loan_status", "data.positive=[Charged Off,Default,Late (31-120 days)]"],
        {"leak": "recoveries collection_recovery_fee", "after_outcome": f"{AFTER_THE_LOAN} last_pymnt_amnt"},
    ),
    "corporate_rating.csv": (["Rating", "data.drop_classes=[AAA,CC,C,D]"], {"shared_customers": "Name"}),
    "accepts.csv": (["bad"], {"sampling_weight": "weight"}),
    "accepts.sas7bdat": (["bad_ind"], {"sampling_weight": "weight"}),
    "bankloan.sav": (["default"], {}),
    "loanapp.dta": (["reject"], {"leak": "action approve", "protected_attribute": "black hispan white male"}),
    # The target means "repaid on time", so the guess that 0 is bad is right, but nothing in the file shows it.
    "simudata_gbk.csv": (["是否按期还款", "data.encoding=gbk"], {"positive_class": "", "protected_attribute": "性别"}),
    "australian.dat": (["15", "data.header=false"], {}),
    "zindi_loans.csv": (["good_bad_flag"], {"leak": "good_bad_flag2"}),
    "homecredit_sample.csv": (["TARGET"], {"protected_attribute": "CODE_GENDER"}),
}


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=pytest.mark.slow) if name.endswith(".xlsx") else name for name in TABLES]
)
def test_the_severe_findings_are_the_known_problems(name):
    (target, *words), problems = TABLES[name]
    config = config_of("data=file", f"data.path={shared(f'as_published/{name}')}", f"data.target={target}", *words)
    severe = {(finding.code, finding.column) for finding in run_checks(load_dataset(config)) if finding.blocks}
    assert severe == {(code, column) for code, columns in problems.items() for column in columns.split(" ")}
