"""The simulated lender's monthly performance table: arrears, cures, prepayment, default and loss."""

import numpy as np
import pandas as pd

from .lender import FIRST_DEFAULT_MONTH, HORIZON_MONTHS, Applications

CURE_RATE = 0.15  # of the loans that reach 90 days
_FOLLOWED_MONTHS = 24
_MONTHLY_PREPAYMENT = 0.012
_LATE_RISK = 0.15  # of a default in the second year, against one in the first
_WRITE_OFF_MONTHS = 4  # after the default
_MEAN_LOSS = 0.6
_NEVER = 1_000


def monthly_performance(
    rng: np.random.Generator, drawn: Applications, loan_ids: pd.Series, last_day: str
) -> pd.DataFrame:
    """Return a row for each approved loan and month end, until it closes, is two years old, or `last_day` comes.

    A loan is 90 days behind within its first twelve rows exactly if `drawn.bad` says so.
    """
    rows, count = drawn.rows, len(drawn.rows)
    age = np.arange(1, _FOLLOWED_MONTHS + 1)
    default, end = _default_and_end(rng, drawn)
    is_cured = rng.random(count) < CURE_RATE
    written_off = np.where(is_cured, _NEVER, default + _WRITE_OFF_MONTHS)
    end = np.where(default < _NEVER, np.where(is_cured, np.maximum(end, default + 1), written_off), end)

    slip = rng.integers(1, _FOLLOWED_MONTHS, count)
    missed = np.where(
        rng.random(count) < np.minimum(4 * drawn.true_pd, 0.7), rng.choice([1, 2], count, p=[0.6, 0.4]), 0
    )
    missed[slip + missed >= np.minimum(default - FIRST_DEFAULT_MONTH, end)] = 0
    behind = _run_of_arrears(age, slip, slip + missed - 1)
    behind += _run_of_arrears(age, default - FIRST_DEFAULT_MONTH + 1, np.where(is_cured, default, written_off))

    amount, term = rows["amount"].to_numpy()[:, None], rows["term"].to_numpy()[:, None]
    owed = np.maximum(amount * (1 - (age - behind) / term), 1).round()
    loss = owed * rng.beta(3, 3 / _MEAN_LOSS - 3, (count, 1)) * (age == written_off[:, None])
    first_month = (rows["applied"].to_numpy("M8[D]") + 1).astype("M8[M]")
    month_end = (first_month[:, None] + age).astype("M8[D]") - 1
    shown = drawn.approved[:, None] & (age <= end[:, None]) & (month_end <= np.datetime64(last_day))
    return pd.DataFrame(
        {
            "loan_id": loan_ids.repeat(shown.sum(axis=1)).to_numpy(),
            "month": month_end[shown],
            "days_past_due": 30 * behind[shown],
            "balance": np.where(age == end[:, None], 0, owed)[shown].astype(int),
            "loss": loss[shown].round().astype(int),
        }
    )


def _default_and_end(rng: np.random.Generator, drawn: Applications) -> tuple[np.ndarray, np.ndarray]:
    """Return each loan's month of default, and the month in which it would otherwise be repaid."""
    count = len(drawn.rows)
    end = np.minimum(rng.geometric(_MONTHLY_PREPAYMENT, count), drawn.rows["term"])
    days = (drawn.known_on - drawn.rows["applied"].to_numpy()) / np.timedelta64(1, "D")
    early = np.clip(np.round(days * 12 / 365), FIRST_DEFAULT_MONTH, HORIZON_MONTHS).astype(int)
    late = HORIZON_MONTHS + rng.geometric(0.25, count)
    is_late = (rng.random(count) < _LATE_RISK * drawn.true_pd) & (late < end)
    return np.where(drawn.bad, early, np.where(is_late, late, _NEVER)), end.to_numpy()


def _run_of_arrears(age: np.ndarray, first: np.ndarray, last: np.ndarray) -> np.ndarray:
    """Return the missed payments (loans, months) of arrears that grow from the month `first` to the month `last`."""
    return np.where((age >= first[:, None]) & (age <= last[:, None]), age - first[:, None] + 1, 0)
