"""A synthetic lender's loans over time: what it sampled, and what changed after its model was built."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from .applicants import draw_applicants
from .risk import present_score, true_log_odds

_GOODS_TO_ONE_KEPT = 8

_DOWNTURN = "2025-09-01"  # from here the odds of default are higher, for no reason that a column shows
_DOWNTURN_ODDS = 1.8
_PARTNER_JOINS = "2025-12-01"  # from here a new channel brings applicants with high card use
_PARTNER_SHARE = 0.3
_OUTCOMES_END = "2026-01-01"


@dataclass(frozen=True)
class Book:
    development: pd.DataFrame
    later: pd.DataFrame
    recent: pd.DataFrame
    applicants: pd.DataFrame


def make_book(seed: int = 0) -> Book:
    rng = np.random.default_rng(seed)
    development = _loans(rng, 20_000, "2024-01-01", "2024-12-31")
    later = _loans(rng, 10_000, "2025-01-01", "2025-06-30")
    recent = _loans(rng, 13_500, "2025-07-01", "2026-03-31")
    applicants = _loans(rng, 200, "2025-07-01", "2025-07-04")
    return Book(
        development=_numbered(_goods_sampled(rng, development), first=100_001),
        later=_numbered(_goods_sampled(rng, later), first=200_001),
        recent=_numbered(recent, first=300_001),
        applicants=_numbered(applicants.drop(columns="default"), first=400_001),
    )


def _loans(rng: np.random.Generator, count: int, first_day: str, last_day: str) -> pd.DataFrame:
    rows = draw_applicants(rng, count)
    rows.insert(0, "applied", np.sort(rng.choice(pd.date_range(first_day, last_day), count)))

    from_partner = (rows["applied"] >= _PARTNER_JOINS) & (rng.random(count) < _PARTNER_SHARE)
    rows.loc[from_partner, "channel"] = "partner"
    rows.loc[from_partner, "card_use"] = (rows["card_use"] ** 0.2).round(2)

    log_odds = true_log_odds(rows) + np.where(rows["applied"] >= _DOWNTURN, np.log(_DOWNTURN_ODDS), 0)
    outcomes = pd.Series(np.where(rng.random(count) < expit(log_odds), "bad", "good"))
    return rows.assign(present_score=present_score(rng, rows), default=outcomes.where(rows["applied"] < _OUTCOMES_END))


def _goods_sampled(rng: np.random.Generator, loans: pd.DataFrame) -> pd.DataFrame:
    bad = loans["default"] == "bad"
    kept = bad | (rng.random(len(loans)) < 1 / _GOODS_TO_ONE_KEPT)
    return loans.assign(weight=np.where(bad, 1, _GOODS_TO_ONE_KEPT))[kept].reset_index(drop=True)


def _numbered(rows: pd.DataFrame, first: int) -> pd.DataFrame:
    numbered = rows.copy()
    numbered.insert(0, "loan_id", [f"L{number}" for number in range(first, first + len(rows))])
    return numbered
