"""Which periods still await outcomes.

The outcomes that are known first are a biased lot: early defaults, or loans that were repaid early. So a period that
lacks some is not judged on those that it has. But some rows never get an outcome, such as declined applicants, and a
lack that many periods share is taken to be of that kind.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

_USUAL_ODDS_RATIO = 1.25  # by which a period's odds of a blank may pass the usual ones
_MOST_USUAL_LACK = 0.8
_SHARING_PERIODS = 1 / 3
_NEGLIGIBLE = 0.1  # of the rarer outcome's rate. Were all such blanks of that outcome, no limit would notice


@dataclass(frozen=True)
class Maturity:
    awaiting: np.ndarray  # (periods,) a mask
    usual_lack: float  # the share of rows without an outcome that a complete period has


def maturity(rows: np.ndarray, lacking: np.ndarray, *, rarer_rate: float, alpha: float, least_rows: int) -> Maturity:
    """`rows` and `lacking` count each period's rows, and those of them that have no outcome.

    1. The usual lack is that of the most complete period of `least_rows` or more.
    2. A period awaits outcomes if it lacks more than that, beyond a tolerance and beyond chance at the level `alpha`.
    3. Unless a third of the periods, and at least two, are then complete, no lack is usual.
    """
    lack = lacking / rows
    sizeable = np.flatnonzero(rows >= min(least_rows, rows.max()))
    fullest = sizeable[lack[sizeable].argmin()]
    usual = float(lack[fullest])
    negligible = _NEGLIGIBLE * rarer_rate
    if usual <= negligible:
        return Maturity(lack > usual + negligible, 0.0)
    tolerated = _USUAL_ODDS_RATIO * usual / (1 - usual + _USUAL_ODDS_RATIO * usual)
    by_chance = -ndtri(alpha) * np.sqrt(usual * (1 - usual) * (1 / rows + 1 / rows[fullest]))
    awaiting = (lack > tolerated + negligible + by_chance) | (lack == 1)
    is_shared = np.count_nonzero(~awaiting[sizeable]) >= max(2, math.ceil(_SHARING_PERIODS * len(sizeable)))
    if is_shared and usual <= _MOST_USUAL_LACK:
        return Maturity(awaiting, usual)
    return Maturity(lack > negligible, 0.0)
