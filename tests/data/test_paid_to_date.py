"""Payments and balances to date stop a promotion when they predict the target. What a lender knows does not."""

import numpy as np
import pytest

from loan_books import RATES, extracted_late, found, severe


def book(rate, name, values=lambda rows: rows["paid_total"]):
    rows = extracted_late(rate)
    return rows.assign(paid_total=values(rows)).rename(columns={"paid_total": name})


def still_owed(rows):
    return rows["amount"] - 0.7 * rows["paid_total"]


@pytest.mark.parametrize("rate", RATES)
@pytest.mark.parametrize(
    "name", ["paid_total", "AmountRepaid", "total_pymnt", "PrincipalPaymentsMade", "ln_paid_to_date"]
)
def test_payments_to_date(rate, name):
    assert severe(book(rate, name)) == {f"after_outcome:{name}"}


@pytest.mark.parametrize("rate", RATES)
@pytest.mark.parametrize("name", ["balance", "outstanding_principal", "current_upb"])
def test_the_loans_own_balance(rate, name):
    assert severe(book(rate, name, still_owed)) == {f"after_outcome:{name}"}


@pytest.mark.parametrize("rate", RATES)
def test_a_fee_that_few_loans_have(rate):
    rows = book(rate, "paid_late_fees", lambda rows: 0.0)
    bad, good = (rows.index[rows["default"] == outcome] for outcome in (1, 0))
    rows.loc[[*bad[::6], *good[:5]], "paid_late_fees"] = 15.0
    assert severe(rows) == {"after_outcome:paid_late_fees"}
    assert severe(rows, "data.accept=after_outcome:paid_late_fees") == set()


@pytest.mark.parametrize("rate", RATES)
def test_without_signal_it_is_a_warning(rate):
    rows = book(rate, "paid_total", lambda rows: 5 * rows["installment"])
    assert found(rows)["after_outcome:paid_total"].severity == "warning"


def test_a_numeric_target():
    rows = extracted_late(0.1)
    rows["default"] = rows["default"] + np.random.default_rng(0).normal(0, 0.5, len(rows))
    assert severe(rows) == {"after_outcome:paid_total"}


@pytest.mark.parametrize("rate", RATES)
def test_what_a_lender_knows_at_the_decision_passes_although_it_predicts(rate):
    rows = extracted_late(rate)
    paid, rng = rows.pop("paid_total"), np.random.default_rng(0)
    elsewhere = ["balance", "bureau_balance", "tot_cur_bal", "Outstanding_Debt", "loans_repaid", "PAY_AMT1"]
    earlier = ["prev_loan_amount_paid", "deposit_paid", "existing_loan_balance"]
    rows = rows.assign(**{name: rng.lognormal(8 + 0.7 * rows["default"]) for name in elsewhere})
    findings = found(rows.assign(**dict.fromkeys(earlier, paid)))
    assert [key for key, finding in findings.items() if finding.blocks or finding.code == "after_outcome"] == []


def test_a_last_payment_is_severe_only_beside_payments_to_date():
    rows = extracted_late(0.1)
    rows["last_payment"] = np.random.default_rng(0).lognormal(6 - rows["default"])
    assert severe(rows) == {"after_outcome:paid_total", "after_outcome:last_payment"}
    assert severe(rows, "data.drop=paid_total") == set()
