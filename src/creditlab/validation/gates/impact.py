"""Is any protected group approved far less often than its reference group?"""

from ..fairness.audit import Audit
from .gate import NOT_JUDGED, Gate, GateCode, judged


def impact_ratio_holds(audit: Audit | None, least: float) -> Gate:
    """The limit is the lender's own, so it is held against the ratio itself and not against an end of its interval."""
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
