"""The simulated lender's applications as the tables that it really holds, from which a recipe rebuilds them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from .applicants import NEVER_IN_ARREARS
from .lender import Applications
from .performance import monthly_performance


@dataclass(frozen=True)
class RawTables:
    applications: pd.DataFrame
    customers: pd.DataFrame
    earlier_loans: pd.DataFrame
    performance: pd.DataFrame


def raw_tables(rng: np.random.Generator, drawn: Applications, last_day: str, first_number: int = 1) -> RawTables:
    """Spread the applications over four tables, as they stand on `last_day`."""
    rows = drawn.rows
    numbers = pd.Series(np.arange(len(rows)) + first_number).astype(str)
    loan_ids, customer_ids = "L" + numbers, "C" + numbers
    applied = rows["applied"].to_numpy("M8[D]")
    job_started = _months_before(rng, applied, 12 * rows["years_in_job"].to_numpy() + rng.integers(0, 12, len(rows)))
    applications = rows.assign(term=rows["term"].astype(str) + " months", years_in_job=job_started)
    applications = applications.rename(columns={"term": "loan_term", "years_in_job": "job_started"})
    applications.insert(0, "customer_id", customer_ids)
    applications.insert(0, "loan_id", loan_ids)
    return RawTables(
        applications.drop(columns=["months_since_arrears", "sex", "region"]),
        applications[["customer_id", "sex", "region"]],
        _other_loans(rng, drawn, customer_ids, last_day),
        monthly_performance(rng, drawn, loan_ids, last_day),
    )


def _months_before(rng: np.random.Generator, days: np.ndarray, months: np.ndarray) -> np.ndarray:
    """Return days that are so many whole months, and up to three weeks more, before `days`."""
    month = days.astype("M8[M]")
    day_of_month = np.minimum(days - month, np.timedelta64(27, "D"))
    return (month - months).astype("M8[D]") + day_of_month - rng.integers(0, 21, len(days))


def _other_loans(rng: np.random.Generator, drawn: Applications, customer_ids: pd.Series, last_day: str) -> pd.DataFrame:
    """Return the customers' other loans. Some closed after the application, and their arrears reveal its outcome."""
    applied, count = drawn.rows["applied"].to_numpy("M8[D]"), len(drawn.rows)
    months = drawn.rows["months_since_arrears"].to_numpy()
    never = np.full(count, np.datetime64("NaT", "D"))

    def loans(chosen: np.ndarray, closed: np.ndarray, last_missed: np.ndarray) -> pd.DataFrame:
        opened = np.fmin(closed, last_missed) - rng.integers(200, 1_100, count)
        columns = {"customer_id": customer_ids, "opened": opened, "closed": closed, "last_missed_payment": last_missed}
        return pd.DataFrame(columns)[chosen & (closed <= np.datetime64(last_day))]

    missed = _months_before(rng, applied, np.maximum(months, 1))
    in_between = missed + (rng.random(count) * (applied - missed).astype(int)).astype(int)
    missed_later = applied + rng.integers(30, 200, count)
    parts = [
        loans(months != NEVER_IN_ARREARS, in_between, missed),
        loans(rng.random(count) < 0.4, applied - rng.integers(1, 1_800, count), never),
        loans(rng.random(count) < 0.2, missed_later + 60, np.where(drawn.bad, missed_later, never)),
    ]
    return pd.concat(parts).sort_values(["customer_id", "opened"], ignore_index=True)
