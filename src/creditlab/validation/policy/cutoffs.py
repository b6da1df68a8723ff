"""The approval rate, bad rate and profit of each cut-off."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...metrics.significance import Estimate
from ...metrics.weighted import ratio
from ...scoring.boundaries import clearly_above, lowest_positive
from ...scoring.policy import Policy
from ...tasks.binary import earnings
from .rows import ScoredRows


@dataclass(frozen=True)
class Approval:
    """The effect of one cut-off on one set of rows."""

    rows: str  # the name of the set of rows
    approval_rate: Estimate
    bad_rate: Estimate  # among the approved
    profit: Estimate | None  # the mean for an applicant, approved or not
    is_of_booked: bool = False  # the rate and the profit are then of booked loans, since the applicants are unknown
    of_declined: float | None = None  # the share approved of those declined before, who count in no bad rate or profit


def approval_at(rows: ScoredRows, policy: Policy, threshold: float) -> Approval:
    limit = lowest_positive(threshold)
    approved, accepted = rows.probability(policy) < limit, rows.applicants or rows

    def share_of(some: ScoredRows) -> Estimate:
        return some.share(some.probability(policy) < limit, np.ones(len(some.y), dtype=bool))

    profit = rows.mean(approved * earnings(rows.y, rows.metadata)) if rows.can_measure_profit else None
    if profit and rows.applicants and approved.any():
        profit = profit.scaled(share_of(accepted).value / np.average(approved, weights=rows.weight))
    of_declined = share_of(rows.declined.rows).value if rows.declined else None
    bad_rate = rows.share(rows.y, approved)
    return Approval(rows.name, share_of(accepted.door), bad_rate, profit, not rows.has_approval_rate, of_declined)


def every_cutoff(rows: ScoredRows, policy: Policy) -> pd.DataFrame:
    """Return one row for each distinct cut-off, strictest first.

    The columns are `threshold`, `approval_rate` and `bad_rate`. A policy that decides by points adds `points`, the
    lowest approved score, and rows with an exposure and a margin add `profit`. For booked loans it ends at the
    cut-off that they were booked under. With declined applicants, `approval_rate` is through the door, and
    `of_accepted` and `of_declined` are its parts; the bad rate and the profit are still those of the accepted.
    """
    if policy.points_scale:
        assert rows.door.points is not None
        points = np.unique(rows.door.points).astype(int)[::-1]
        table = pd.DataFrame({"threshold": [policy.threshold_at(one) for one in points], "points": points})
    else:
        distinct = np.unique(rows.door.probability(policy))
        end = max(rows.highest_known, clearly_above(distinct[-1])) if rows.booked else 1
        following = np.append(distinct[1:], end)
        # No cut-off can part two probabilities that differ only by rounding.
        has_room = np.append(following[:-1] >= clearly_above(distinct[:-1]), True)
        table = pd.DataFrame({"threshold": _short_number_between(distinct[has_room], following[has_room])})

    def approved(of: ScoredRows, amounts: np.ndarray | float = 1) -> np.ndarray:
        return approved_mean(of, policy, table["threshold"].to_numpy(), amounts)

    share = approved(rows).clip(max=1)
    of_accepted = approved(rows.applicants).clip(max=1) if rows.applicants else share
    table["approval_rate"] = approved((rows.applicants or rows).door).clip(max=1) if rows.declined else of_accepted
    if rows.declined:
        table["of_accepted"], table["of_declined"] = of_accepted, approved(rows.declined.rows).clip(max=1)
    table["bad_rate"] = ratio(approved(rows, rows.y), share, np.nan)
    if rows.can_measure_profit:
        table["profit"] = approved(rows, earnings(rows.y, rows.metadata)) * ratio(of_accepted, share)
    return table


def approved_mean(rows: ScoredRows, policy: Policy, thresholds: np.ndarray, amounts: np.ndarray | float) -> np.ndarray:
    """Return for each cut-off the mean amount of a row, where one that is not approved counts as 0."""
    risk = rows.probability(policy)
    order = np.argsort(risk, kind="stable")
    totals = np.append(0, np.cumsum((rows.weight / rows.weight.sum() * amounts)[order]))
    return np.asarray(totals[np.searchsorted(risk[order], lowest_positive(thresholds), side="left")])


def _short_number_between(low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """Return a number near the middle of each range, with few enough digits to be typed."""
    middle = (low + high) / 2
    chosen = np.where(middle > low, middle, high)
    for digits in range(15, 2, -1):
        rounded = middle.round(digits)
        chosen = np.where(np.abs(rounded - middle) < (high - low) / 4, rounded, chosen)
    return chosen


def nearest_to(table: pd.DataFrame, approval_rate: float) -> int:
    """Return the index of the cut-off closest to the approval rate. In a tie, the stricter one wins."""
    distances = np.abs(table["approval_rate"].to_numpy() - approval_rate).round(12)
    return int(table.index[np.nanargmin(distances)])


def cheapest(table: pd.DataFrame, miss_cost: float, alarm_cost: float) -> int:
    """Return the index of the cut-off with the lowest total cost of approved defaults and declined good customers."""
    approved = table.get("of_accepted", table["approval_rate"])
    bads = approved * table["bad_rate"]
    goods = approved - bads
    return int((miss_cost * bads - alarm_cost * goods).idxmin())


def thinned(table: pd.DataFrame, steps: int, keeping: int) -> pd.DataFrame:
    """Keep the cut-offs closest to equal steps of the approval rate, and the one whose index is `keeping`."""
    labels = {nearest_to(table, step / steps) for step in range(1, steps + 1)}
    return table.loc[sorted(labels | {keeping})]
