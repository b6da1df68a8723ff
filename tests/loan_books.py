"""Synthetic loan books with a known structure, for the tests of the data checks."""

import numpy as np
import pandas as pd

from creditlab.data.checks import run_checks
from helpers import dataset_of

RATES = [0.1, 0.01]


def found(frame, *words):
    return {finding.key: finding for finding in run_checks(dataset_of(frame, *words))}


def severe(frame, *words):
    return {key for key, finding in found(frame, *words).items() if finding.blocks}


def loan_months(rate, loans=400, seed=0):
    """A row for each loan and month. The share `rate` of the rows are in the year before their loan's default."""
    rng = np.random.default_rng(seed)
    fixed = pd.DataFrame(
        {
            "loan": np.arange(loans),
            "score": rng.integers(550, 850, loans),
            "ltv": rng.integers(40, 96, loans),
            "amount": rng.integers(50, 800, loans) * 1000,
            "dti": rng.integers(15, 55, loans),
        }
    )
    defaults = rng.permutation(loans) < 2.5 * rate * loans
    rows = fixed.loc[fixed.index.repeat(30)].reset_index(drop=True)
    observed = rows.index % 30
    first_month = rng.integers(1, 60, loans)[rows["loan"]]
    return rows.assign(month=first_month + observed, default=(defaults[rows["loan"]] & (observed >= 18)) * 1)


def extracted_late(rate, rows=4000, seed=0):
    """One row for each loan, some months after it was made. Most loans that went bad have missed payments."""
    rng = np.random.default_rng(seed)
    amount = np.where(rng.random(rows) < 0.6, rng.choice([5000, 10000, 12000], rows), rng.integers(10, 300, rows) * 100)
    interest = rng.integers(12, 42, rows) / 2
    installment = (amount * interest / 1200 / (1 - (1 + interest / 1200) ** -36)).round(2)
    is_bad = rng.permutation(rows) < rate * rows
    payments = rng.integers(4, 7, rows) - is_bad * rng.choice(3, rows, p=[0.2, 0.3, 0.5])
    return pd.DataFrame(
        {
            "amount": amount,
            "interest": interest,
            "installment": installment,
            "income": rng.lognormal(11, 0.4, rows).round(-2),
            "paid_total": (payments * installment).round(2),
            "default": is_bad * 1,
        }
    )
