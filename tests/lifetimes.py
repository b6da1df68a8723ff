"""Loans with known hazards of default and prepayment, as one row for each loan or for each loan and month."""

import functools

import numpy as np
import pandas as pd
from scipy.special import expit

from models_in_memory import model_of

BY_LOAN = ("data.event_time=months", "data.competing=prepaid")
BY_MONTH = (*BY_LOAN, "data.id=loan")
EXACT = ("model=hazard", "model.params.penalty=0", "model.params.smoothing=0")


def hazards(x, owns, jobless, age, level=-4.0):
    default = expit(level + 0.7 * x - 0.5 * owns + 0.2 * (jobless - 5) - 0.03 * age)
    return default, (1 - default) * expit(-3.2 - 0.4 * x - 0.1 * (jobless - 5))


def loan_months(loans=1500, months=24, level=-4.0, economy=True, late=False, seed=0):
    """With `late`, half of the loans are first seen at some age, if they last until then."""
    rng = np.random.default_rng(seed)
    x, owns, start = rng.normal(size=loans).round(3), rng.random(loans) < 0.4, rng.integers(0, 60, loans)
    age = np.arange(1, months + 1)
    jobless = (5 + 2 * economy * np.sin((start[:, None] + age) / 9)).round(1)
    default, prepay = hazards(x[:, None], owns[:, None], jobless, age, level)
    luck = rng.random(default.shape)
    ends = luck < default + prepay
    entry = late * rng.integers(0, months // 2, loans) * (rng.random(loans) < 0.5)
    seen = (age > entry[:, None]) & (age <= rng.integers(months // 2, 2 * months, (loans, 1)))
    loan, k = np.nonzero(seen & (ends.cumsum(axis=1) - ends == 0))
    status = np.select([(luck < default)[loan, k], ends[loan, k]], ["default", "prepaid"], "open")
    home = np.where(owns[loan], "own", "rent")
    columns = {"loan": loan, "x": x[loan], "home": home, "jobless": jobless[loan, k], "months": age[k]}
    return pd.DataFrame({**columns, "default": status}).drop(columns=[] if economy else ["jobless"])


def by_loan(rows):
    """The same loans with one row each. `entry` is the age at which a loan was first seen."""
    entry = rows.groupby("loan")["months"].transform("min") - 1
    return rows.assign(entry=entry).groupby("loan").tail(1).drop(columns="loan").reset_index(drop=True)


def whole_loans(**options):
    return by_loan(loan_months(economy=False, **options)).drop(columns="entry")


def codes(rows):
    return rows["default"].map({"open": 0, "default": 1, "prepaid": 2}).to_numpy()


@functools.cache
def monthly_model():
    return model_of(loan_months(late=True), *BY_MONTH, "model=hazard")[0]
