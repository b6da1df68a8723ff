"""What each cut-off approves, and what it earns."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...metrics.significance import Estimate
from ...scoring.policy import Policy
from ...tasks.binary import earnings
from .rows import ScoredRows


@dataclass(frozen=True)
class Approval:
    """One cut-off on one set of rows."""

    rows: str  # their name
    approval_rate: Estimate
    bad_rate: Estimate  # among the approved
    profit: Estimate | None  # the mean for an applicant, approved or not


def approval_at(rows: ScoredRows, policy: Policy, threshold: float) -> Approval:
    approved = rows.probability(policy) < threshold
    return Approval(
        rows=rows.name,
        approval_rate=rows.share(approved, np.ones(len(approved), dtype=bool)),
        bad_rate=rows.share(rows.y, approved),
        profit=rows.mean(approved * earnings(rows.y, rows.metadata)) if rows.has_stakes else None,
    )


def every_cutoff(rows: ScoredRows, policy: Policy) -> pd.DataFrame:
    """One row for each set of applicants that a cut-off can approve, the strictest first.

    The columns are `threshold`, `approval_rate` and `bad_rate`; `points`, the fewest approved, where points decide;
    and `profit` where the rows have stakes.
    """
    probability = rows.probability(policy)
    if policy.points_scale:
        assert rows.points is not None
        points = np.unique(rows.points).astype(int)[::-1]
        table = pd.DataFrame({"threshold": [policy.threshold_at(one) for one in points], "points": points})
    else:
        distinct = np.unique(probability)
        table = pd.DataFrame({"threshold": _short_number_between(distinct, np.append(distinct[1:], 1))})
    order = np.argsort(probability, kind="stable")
    approved_rows = np.searchsorted(probability[order], table["threshold"], side="left")

    def approved_total(amounts: np.ndarray) -> np.ndarray:
        return np.append(0, np.cumsum(amounts[order]))[approved_rows]

    share = rows.weight / rows.weight.sum()
    table["approval_rate"] = approved_total(share).clip(max=1)
    table["bad_rate"] = approved_total(share * rows.y) / table["approval_rate"]
    if rows.has_stakes:
        table["profit"] = approved_total(share * earnings(rows.y, rows.metadata))
    return table


def _short_number_between(low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """Near the middle, and with few digits, so that it can be typed."""
    middle = (low + high) / 2
    chosen = np.where(middle > low, middle, high)
    for digits in range(15, 2, -1):
        rounded = middle.round(digits)
        chosen = np.where(np.abs(rounded - middle) < (high - low) / 4, rounded, chosen)
    return chosen


def nearest_to(table: pd.DataFrame, approval_rate: float) -> int:
    """The label of the row that comes nearest; of two, the stricter."""
    return int((table["approval_rate"] - approval_rate).abs().round(12).idxmin())


def cheapest(table: pd.DataFrame, miss_cost: float, alarm_cost: float) -> int:
    """The label of the row with the least cost of approved bads and declined goods."""
    bads = table["approval_rate"] * table["bad_rate"]
    goods = table["approval_rate"] - bads
    return int((miss_cost * bads - alarm_cost * goods).idxmin())


def thinned(table: pd.DataFrame, steps: int, keeping: int) -> pd.DataFrame:
    """The rows nearest to equal steps of the approval rate, and the row labelled `keeping`."""
    labels = {nearest_to(table, step / steps) for step in range(1, steps + 1)}
    return table.loc[sorted(labels | {keeping})]
