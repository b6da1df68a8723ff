"""The gates on how far a promotion or a recalibration changes lending."""

import math
from typing import TYPE_CHECKING

from scipy.special import ndtri

from ...config import Gates
from ...metrics.significance import Estimate
from .gate import NOT_JUDGED, Gate, GateCode, judged

if TYPE_CHECKING:
    from ..policy.change import Change

_ALPHA = 0.05


def approvals_hold(change: "Change | None", limits: Gates, is_asked: bool) -> Gate:
    """Require that the approval rate moves little, unless the command set the cut-off."""
    limit = "none: the cut-off was given" if is_asked else f"at most {100 * limits.max_approval_change:g} points"
    if change is None:
        figure = "there are no applicants that both models can score"
        return Gate(GateCode.APPROVAL_CHANGE, NOT_JUDGED, figure, limit, required=not is_asked)
    before, after = change.approval_rate
    return judged(
        GateCode.APPROVAL_CHANGE,
        is_asked or abs(after - before) <= limits.max_approval_change + 1e-12,
        f"from {before:.1%} to {after:.1%}",
        limit,
        before=before,
        after=after,
    )


def still_ranks(now: Estimate, validated: Estimate) -> Gate:
    """Require an AUC that is significantly above chance, and not significantly under half of the validated Gini."""
    z, halfway = -ndtri(_ALPHA), (validated.value + 0.5) / 2
    least = max(0.5 + z * now.error_towards(0.5), halfway - z * now.error_towards(1))
    return judged(
        GateCode.RANKING,
        now.value > least,
        f"AUC {now.value:.3f}, and {validated.value:.3f} at validation",
        f"over {least:.3f}",
        auc=now.value,
        least=least,
    )


def odds_shift_holds(shift: float, limits: Gates) -> Gate:
    """Require that `shift`, the mean change of the log-odds, is small enough to be a real change of risk."""
    factor, most = math.exp(shift), limits.max_odds_shift
    return judged(
        GateCode.ODDS_SHIFT,
        1 / most <= factor <= most,
        f"the odds are multiplied by {factor:,.2f}",
        f"{1 / most:.2f} to {most:g}",
        factor=factor,
    )
