"""Customers on both sides of the split are found under the right column, and look-alikes are not."""

import numpy as np
import pandas as pd
import pytest

from helpers import dataset_of, loans
from loan_books import RATES, extracted_late, found, loan_months, severe

FORMS = {
    "long number": lambda n: 400_000_000_000 + n * 7919,
    "counter": lambda n: n + 1,
    "float": lambda n: n + 10_000.0,
    "padded": lambda n: n.map("{:06d}".format),
    "text": lambda n: n.map("L-{}".format),
    "category": lambda n: n.map("L-{}".format).astype("category"),
}


def panel(rate, name, form):
    rows = loan_months(rate)
    return rows.assign(**{name: FORMS[form](rows.pop("loan"))})


@pytest.mark.parametrize("form", FORMS)
def test_a_loans_id_is_no_feature_and_is_named_in_the_finding(form):
    rows = panel(0.1, "loan_id", form).head(3000)
    assert severe(rows) == {"shared_customers:loan_id"}
    assert "loan_id" not in [column.name for column in dataset_of(rows).train.columns]


@pytest.mark.parametrize("name", ["CustomerNo", "LOAN SEQUENCE NUMBER", "systemloanid", "id_cliente", "acct_nbr"])
def test_the_name_is_enough(name):
    rows = loans().assign(**{name: 70_000 + np.arange(400) // 15})
    assert severe(rows) == {f"shared_customers:{name}"}
    assert severe(rows, f"data.group={name}") == set()


@pytest.mark.parametrize("key", ["drop", "numeric", "nominal"])
def test_another_kind_does_not_hide_the_customers(key):
    rows = loans().assign(loan_id=np.arange(400) // 4)
    assert severe(rows, f"data.{key}=loan_id") == {"shared_customers:loan_id"}


@pytest.mark.parametrize("rate", RATES)
@pytest.mark.parametrize("form", ["long number", "counter", "text"])
def test_the_pattern_is_enough(rate, form):
    assert severe(panel(rate, "x1", form)) - {"leak:x1"} == {"shared_customers:x1"}


@pytest.mark.parametrize("rate", RATES)
def test_without_a_customer_column_no_feature_is_named_as_one(rate):
    assert severe(loan_months(rate).drop(columns="loan")) == {"shared_customers"}


def test_a_few_repeated_row_ids_do_not_hide_many_repeated_customers():
    rows = panel(0.1, "x1", "long number")
    assert severe(rows.assign(row=np.maximum(rows.index, 50)), "data.id=row") == {"shared_customers:x1"}


@pytest.mark.parametrize("rate", [0.12, 0.01])
@pytest.mark.parametrize("whole", [False, True])
def test_an_amount_is_no_customer_whatever_its_name(rate, whole):
    rows = extracted_late(rate)
    paid = np.where(rows["default"], 2, 5) * rows["installment"]
    rows = rows.drop(columns="paid_total").assign(x1=(100 * paid).round() if whole else paid)
    assert not any(finding.code == "shared_customers" for finding in found(rows).values())


def test_counts_amounts_and_other_peoples_numbers_are_no_customers():
    rng = np.random.default_rng(0)
    rows = loans(1000).assign(
        loan_number=rng.geometric(0.05, 1000),
        LOAN=rng.integers(10, 200, 1000) * 100,
        loan_officer_id=rng.integers(5000, 5200, 1000),
        customer_id=np.where(np.arange(1000) % 3, np.arange(1000), 0),
    )
    assert severe(rows) == set()
    assert {"loan_number", "LOAN"} <= {column.name for column in dataset_of(rows).train.columns}


def joined(rate, filler):
    """Short loans in a few sizes, a quarter of which found no match in the bureau's table."""
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"amount": rng.choice([100, 200, 300], 2000), "term": rng.choice([15, 30], 2000)})
    rows = rows.assign(due=rows["amount"] * (1 + rows["term"] / 100), earlier=rng.integers(2, 8, 2000))
    bureau = pd.DataFrame(rng.lognormal(6, 1, (2000, 4)).round()).add_prefix("bureau_")
    bureau[rng.random(2000) < 0.25] = filler
    return rows.join(bureau).assign(default=(rng.permutation(2000) < rate * 2000) * 1)


@pytest.mark.parametrize("rate", [0.2, 0.01])
@pytest.mark.parametrize("filler", [np.nan, 0])
def test_rows_that_a_join_left_blank_are_no_copies_and_hide_none(rate, filler):
    rows = joined(rate, filler)
    assert "duplicate_rows" not in found(rows)
    assert "duplicate_rows" in severe(pd.concat([rows, rows.iloc[:600]]))
