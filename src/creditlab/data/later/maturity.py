"""The detection of periods whose outcomes are still incomplete.

The first outcomes to be known are a biased sample: early defaults, or loans that were repaid early. So the outcomes of
an incomplete period are not checked. However, some rows never get an outcome, such as offers that were not taken up.
A share of missing outcomes that many periods have in common is assumed to be of that kind.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

_USUAL_ODDS_RATIO = 1.25  # the factor by which a period's odds of a missing outcome may exceed the usual odds
_MOST_USUAL_LACK = 0.8
_SHARING_PERIODS = 1 / 3
_NEGLIGIBLE = 0.1  # times the rarer outcome's rate: so few missing outcomes cannot affect any check


@dataclass(frozen=True)
class Maturity:
    """Which periods are still waiting for outcomes."""

    awaiting: np.ndarray  # a mask of the periods
    usual_lack: float  # the share of rows without an outcome that a complete period has


def rarer_rate(classes: np.ndarray | None, weight: np.ndarray | None) -> float:
    """Return the population's share of the rarest class, or one half for a numeric target."""
    if classes is None:
        return 0.5
    totals = np.bincount(classes, weight)
    return float(totals.min() / totals.sum())


def is_negligible(lack: float, rarer_rate: float) -> bool:
    """Return whether this share of missing outcomes is too small to bias the known ones."""
    return lack <= _NEGLIGIBLE * rarer_rate


def maturity(rows: np.ndarray, lacking: np.ndarray, *, rarer_rate: float, alpha: float, least_rows: int) -> Maturity:
    """Find the incomplete periods, from each period's count of `rows` and of rows `lacking` an outcome.

    1. The usual missing share is that of the most complete period with at least `least_rows` rows.
    2. A period is incomplete if its share exceeds that by a tolerance, significantly at the level `alpha`.
    3. If fewer than a third of the periods, or fewer than two, are then complete, the usual share is zero.
    """
    lack = lacking / rows
    sizeable = np.flatnonzero(rows >= min(least_rows, rows.max()))
    fullest = sizeable[lack[sizeable].argmin()]
    usual = float(lack[fullest])
    negligible = _NEGLIGIBLE * rarer_rate
    if is_negligible(usual, rarer_rate):
        return Maturity(lack > usual + negligible, 0.0)
    tolerated = _USUAL_ODDS_RATIO * usual / (1 - usual + _USUAL_ODDS_RATIO * usual)
    by_chance = -ndtri(alpha) * np.sqrt(usual * (1 - usual) * (1 / rows + 1 / rows[fullest]))
    awaiting = (lack > tolerated + negligible + by_chance) | (lack == 1)
    is_shared = np.count_nonzero(~awaiting[sizeable]) >= max(2, math.ceil(_SHARING_PERIODS * len(sizeable)))
    if is_shared and usual <= _MOST_USUAL_LACK:
        return Maturity(awaiting, usual)
    return Maturity(lack > negligible, 0.0)
