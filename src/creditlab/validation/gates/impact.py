"""The gate on the approval rates of protected groups."""

from ..fairness.audit import Audit
from .gate import NOT_JUDGED, Gate, GateCode, judged


def impact_ratio_holds(audit: Audit | None, least: float) -> Gate:
    """Require every group's impact ratio to be at least `least`.

    The limit is the lender's own rule, so it applies to the ratio itself and not to an end of its interval.
    """
    limit = f"at least {least:g}"
    if audit is None:
        return Gate(GateCode.IMPACT_RATIO, NOT_JUDGED, "the search had no data.protected", limit, required=True)
    compared = [one for one in audit.groups if not one.is_reference and one.impact_ratio.value >= 0]
    if not compared:
        return Gate(
            GateCode.IMPACT_RATIO, NOT_JUDGED, "no two groups have enough rows and approvals", limit, required=True
        )
    lowest = min(compared, key=lambda one: one.impact_ratio.value)
    ratio = lowest.impact_ratio
    figure = f"{ratio} for {lowest.column} '{lowest.group}'"
    return judged(GateCode.IMPACT_RATIO, ratio.value >= least, figure, limit, **ratio.named("impact_ratio"))
