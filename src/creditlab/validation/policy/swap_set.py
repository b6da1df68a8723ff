"""Swap sets: the applicants whom one score approves and another declines, at the same approval rate."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...metrics.shares import approved_at
from ...metrics.significance import Estimate, with_error
from ...metrics.weighted import ratio
from ...prepare.weighted import quantiles
from ...scoring.boundaries import lowest_positive
from ...tasks.binary import earnings
from .rows import ScoredRows

_NEAR_THE_CUTOFF = 0.05  # the share of the applicants on each side


@dataclass(frozen=True)
class SwapSet:
    """The comparison of a model with a rival score. Each difference is the model's value minus the rival's."""

    rows: str  # the name of the set of rows
    cells: pd.DataFrame  # `approved_by`, `rows`, `share` and `bad_rate`; with an exposure, `profit` if approved
    bad_rate_difference: Estimate  # among the approved
    profit_difference: Estimate | None  # per applicant


def swap_set(rows: ScoredRows, probability: np.ndarray, threshold: float, label: str, rival: str) -> SwapSet:
    """Compare the two scores. Rows that tie at the rival's cut-off are partly approved, to equal the approval rates."""
    ours = (probability < lowest_positive(threshold)).astype(float)
    rate = float(np.average(ours, weights=rows.weight))
    theirs = approved_at(rate, rows.rivals[rival], rows.weight)
    members = {
        "both": ours * theirs,
        f"only {label}": ours * (1 - theirs),
        f"only {rival}": (1 - ours) * theirs,
        "neither": (1 - ours) * (1 - theirs),
    }
    parts = np.array(list(members.values()))
    shares = parts * rows.weight / rows.weight.sum()
    cells = pd.DataFrame({"approved_by": list(members), "rows": parts.sum(axis=1), "share": shares.sum(axis=1)})
    cells["bad_rate"] = ratio(shares @ rows.y, shares.sum(axis=1), np.nan)

    def difference(amounts: np.ndarray) -> Estimate:
        # Another sample would move the rival's cut-off to match ours, so a swapped row counts by how far it is from
        # the rows at that cut-off.
        marginal = _marginal_mean(amounts, rows.rivals[rival], rows.weight, rate)
        value = float(np.average((ours - theirs) * amounts, weights=rows.weight))
        return with_error(value, rows.mean((ours - theirs) * (amounts - marginal)).error)

    profit_difference = None
    if rows.can_measure_profit:
        earned = earnings(rows.y, rows.metadata)
        cells["profit"] = ratio(shares @ earned, shares.sum(axis=1), np.nan)
        profit_difference = difference(earned)
    return SwapSet(rows.name, cells, difference(rows.y).scaled(1 / rate if rate else np.nan), profit_difference)


def _marginal_mean(amounts: np.ndarray, risk: np.ndarray, weight: np.ndarray, rate: float) -> float:
    low, high = quantiles(risk, np.clip([rate - _NEAR_THE_CUTOFF, rate + _NEAR_THE_CUTOFF], 0, 1), weight)
    return float(np.average(amounts, weights=weight * ((risk >= low) & (risk <= high))))
