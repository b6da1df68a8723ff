"""The true risk of a synthetic applicant, and the lender's present score, which captures only part of it."""

import numpy as np
import pandas as pd

from .applicants import NEVER_IN_ARREARS

_INTERCEPT = -4.15  # about one loan in twenty goes bad
_CATEGORY_EFFECTS = {
    "purpose": {"consolidation": 0.3, "business": 0.6, "home": -0.2},
    "channel": {"broker": 0.35, "branch": -0.2},
    "housing": {"owner": -0.4},
    "savings": {"none": 0.35, "medium": -0.25, "large": -0.6},
}


def true_log_odds(rows: pd.DataFrame) -> pd.Series:
    """Return each applicant's true log-odds of default. `amount` and `region` have no effect of their own."""
    of_categories = sum(rows[column].map(effects).fillna(0) for column, effects in _CATEGORY_EFFECTS.items())
    of_term = 0.012 * (rows["term"] - 36)
    of_tenure = 0.7 * np.exp(-rows["years_in_job"] / 3)
    # Not monotonic: cards that are hardly used are a worse sign than cards that are used a little.
    of_cards = (4.5 * (rows["card_use"] - 0.35) ** 2).fillna(0.3)
    return _INTERCEPT + _well_known(rows) + of_categories + of_term + of_tenure + of_cards + _interactions(rows)


def present_score(rng: np.random.Generator, rows: pd.DataFrame) -> pd.Series:
    """Return the lender's existing score, in which higher is safer."""
    risk = _well_known(rows) + rows["card_use"].fillna(0.4) + 0.25 * rows["searches"] + rng.normal(0, 0.4, len(rows))
    return (680 - 40 * risk).round().astype(int)


def _well_known(rows: pd.DataFrame) -> pd.Series:
    months = rows["months_since_arrears"]
    of_arrears = (0.2 + 1.6 * np.exp(-months / 15)).where(months != NEVER_IN_ARREARS, 0)
    of_income = (-0.6 * np.log(rows["income"].astype(float) / 30_000)).fillna(0.5)
    return of_arrears + of_income + 1.5 * (rows["debt_ratio"] - 0.3)


def _interactions(rows: pd.DataFrame) -> np.ndarray:
    """Return the interaction effects, which a challenger model can learn and a scorecard cannot."""
    # Debt weighs far more on an unsteady income.
    of_debt = np.where(rows["employment"] == "salaried", 0, 7 * (rows["debt_ratio"] - 0.3))
    # Several credit searches are a buyer shopping around, unless the loan is to pay off others or to travel.
    shopping = rows["purpose"].isin(["car", "home"])
    of_searches = np.where(shopping, -0.2, 0.5) * (np.minimum(rows["searches"], 5) - 1)
    return of_debt + of_searches
