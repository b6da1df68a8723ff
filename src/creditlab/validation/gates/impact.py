"""The gate on the approval rates of protected groups."""

from dataclasses import replace

from ...display.formats import counted
from ...metrics.significance import Estimate
from ..fairness.audit import Audit
from ..fairness.disparities import adjusted_upper_bound
from ..fairness.groups import GroupFigures
from .gate import NOT_JUDGED, Gate, GateCode, judged


def impact_ratio_holds(audit: Audit | None, least: float) -> Gate:
    """Require every group's impact ratio to be at least `least`.

    The limit is the lender's own rule, so for one column it applies to the ratio itself and not to an end of its
    interval. Crossed groups are many and small, and some fall under any limit by chance. One of them fails only if it
    is significantly under the limit. So does a reference group, when it is compared with a more favoured one.
    """
    limit = f"at least {least:g}"
    if audit is None:
        return Gate(GateCode.IMPACT_RATIO, NOT_JUDGED, "the search had no data.protected", limit, required=True)
    if audit.unmeasured_rules:
        why = f"the search kept no column for {counted(audit.unmeasured_rules, 'rule')}"
        return Gate(GateCode.IMPACT_RATIO, NOT_JUDGED, why, limit, required=True)
    compared, crossed = audit.compared(crossed=False), audit.compared(crossed=True)
    if not compared:
        return Gate(
            GateCode.IMPACT_RATIO, NOT_JUDGED, "no two groups have enough rows and approvals", limit, required=True
        )
    failing = [one for one in crossed if adjusted_upper_bound(one.impact_ratio, len(crossed)) < least]
    inverted = [_reference_against(one, audit.references[one.column]) for one in compared if one.impact_ratio.low > 1]
    failing += [one for one in inverted if adjusted_upper_bound(one.impact_ratio, len(compared)) < least]
    lowest = min(compared + failing, key=lambda one: one.impact_ratio.value)
    ratio = lowest.impact_ratio
    figure = f"{ratio} for {lowest.column} '{lowest.group}'"
    if ratio.value >= least and audit.crossed:
        figure += f"; {_crossed_text(audit, least)}"
    return judged(GateCode.IMPACT_RATIO, ratio.value >= least, figure, limit, **ratio.named("impact_ratio"))


def _reference_against(favoured: GroupFigures, reference: str) -> GroupFigures:
    """Return the reference group's ratio to a group with more approvals, since the largest may be the worst off."""
    ratio = favoured.impact_ratio
    return replace(favoured, group=reference, impact_ratio=Estimate(1 / ratio.value, 1 / ratio.high, 1 / ratio.low))


def _crossed_text(audit: Audit, least: float) -> str:
    """Say what a pass means for the crossed groups, including those that could not be judged."""
    crossed = audit.compared(crossed=True)
    under = sum(one.impact_ratio.value < least for one in crossed)
    small = sum(not one.judged for one in audit.groups if one.column in audit.crossed)
    parts = []
    if under:
        parts.append(f"{under} of {len(crossed)} crossed ratios under the limit, but not significantly for so many")
    if small:
        parts.append(f"{counted(small, 'crossed group')} too small to judge")
    return "; ".join(parts) or "no crossed group is under the limit"
