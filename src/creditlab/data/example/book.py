"""The example's loans over time: what the lender sampled, and what changed after its model was built."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from .events import Downturn, NewChannel
from .lender import Lender
from .raw_tables import raw_tables

_GOODS_TO_ONE_KEPT = 8
_LENDER = Lender(events=(Downturn("2025-09-01"), NewChannel("2025-12-01")))
_OUTCOMES_END = "2026-01-01"
_RAW_TABLES_END = "2026-12-31"
_SHARED_TABLES = ("customers", "earlier_loans", "performance")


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


def make_raw_book(seed: int = 0) -> dict[str, pd.DataFrame]:
    """Return other loans of the same lender and the same years as raw tables, by name."""
    rng = np.random.default_rng([seed, 1])
    spans = {
        "applications": (18_000, "2024-01-01", "2025-06-30"),
        "recent": (13_500, "2025-07-01", "2026-03-31"),
        "today": (200, _RAW_TABLES_END, _RAW_TABLES_END),
    }
    parts = {
        name: raw_tables(rng, _LENDER.draw(rng, *span), _RAW_TABLES_END, first_number=100_001 + 100_000 * n)
        for n, (name, span) in enumerate(spans.items(), start=4)
    }
    shared = {name: pd.concat([getattr(part, name) for part in parts.values()]) for name in _SHARED_TABLES}
    return {name: part.applications for name, part in parts.items()} | shared


def _loans(rng: np.random.Generator, count: int, first_day: str, last_day: str) -> pd.DataFrame:
    rows = _LENDER.draw(rng, count, first_day, last_day).with_every_outcome()
    return rows.assign(default=rows["default"].where(rows["applied"] < _OUTCOMES_END))


def _goods_sampled(rng: np.random.Generator, loans: pd.DataFrame) -> pd.DataFrame:
    bad = loans["default"] == "bad"
    kept = bad | (rng.random(len(loans)) < 1 / _GOODS_TO_ONE_KEPT)
    return loans.assign(weight=np.where(bad, 1, _GOODS_TO_ONE_KEPT))[kept].reset_index(drop=True)


def _numbered(rows: pd.DataFrame, first: int) -> pd.DataFrame:
    numbered = rows.copy()
    numbered.insert(0, "loan_id", [f"L{number}" for number in range(first, first + len(rows))])
    return numbered
