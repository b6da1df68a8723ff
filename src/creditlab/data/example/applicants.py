"""Synthetic applicants for a personal loan."""

import numpy as np
import pandas as pd
from scipy.special import expit

NEVER_IN_ARREARS = -1  # the special code of months_since_arrears
SAVINGS = ["none", "small", "medium", "large"]

_PURPOSES = {"car": 0.3, "consolidation": 0.25, "home": 0.22, "holiday": 0.15, "business": 0.08}
_EMPLOYMENT = {"salaried": 0.68, "self-employed": 0.18, "temporary": 0.14}
_CHANNELS = {"online": 0.5, "branch": 0.3, "broker": 0.2}
_REGIONS = {"north": 0.3, "south": 0.3, "east": 0.2, "west": 0.2}


def draw_applicants(rng: np.random.Generator, count: int) -> pd.DataFrame:
    """Draw applicants. Sex and age do not affect risk but correlate with features that do, for the fairness audit."""

    def categories(shares: dict[str, float]) -> np.ndarray:
        return rng.choice(list(shares), count, p=list(shares.values()))

    def some(share: float | np.ndarray) -> np.ndarray:
        return rng.random(count) < share

    sex = categories({"male": 0.54, "female": 0.46})
    age = np.minimum(19 + rng.gamma(2.6, 8.5, count), 79).astype(int)
    strain = rng.normal(size=count)  # a hidden factor behind several columns

    typical_income = 24_000 * np.where(sex == "female", 0.92, 1) * (np.minimum(age, 50) / 25) ** 0.6
    income = typical_income * rng.lognormal(0, 0.4, count)
    amount = np.clip(income * rng.lognormal(-1.5, 0.5, count), 1_000, 40_000)
    owns = some(expit((age - 40) / 9))
    savings = np.digitize(rng.normal(size=count) - 0.5 * strain, [-0.6, 0.3, 1.1])
    card_use = expit(0.6 * strain + rng.normal(-0.6, 1.1, count))
    in_arrears = some(expit(0.6 * strain - 1))

    return pd.DataFrame(
        {
            "amount": amount.round(-2).astype(int),
            "term": rng.choice([12, 24, 36, 48, 60], count, p=[0.1, 0.2, 0.35, 0.2, 0.15]),
            "purpose": categories(_PURPOSES),
            "channel": categories(_CHANNELS),
            "income": pd.Series(income.round(-2), dtype="Int64").mask(some(0.06)),
            "debt_ratio": expit(0.3 * strain + rng.normal(-0.9, 0.6, count)).round(2),
            "employment": categories(_EMPLOYMENT),
            "years_in_job": ((age - 18) * rng.beta(1, 2.5, count)).astype(int),
            "housing": np.where(owns, "owner", categories({"tenant": 0.75, "family": 0.25})),
            "savings": np.array(SAVINGS)[savings],
            "card_use": pd.Series(card_use.round(2)).mask(some(0.12)),
            "months_since_arrears": np.where(in_arrears, rng.integers(1, 61, count), NEVER_IN_ARREARS),
            "searches": rng.poisson(np.exp(0.35 * strain + 0.1)),
            "region": categories(_REGIONS),
            "sex": sex,
            "age": age,
        }
    )
