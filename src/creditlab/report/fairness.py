"""What a fairness audit of protected groups concludes, and the whole audit as blocks and as numbers."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from ..display.blocks import Block, Text
from ..display.formats import counted
from ..metrics.significance import UNKNOWN, Estimate
from ..validation.fairness.alternatives import LEAST_GAIN
from ..validation.fairness.audit import Audit
from ..validation.fairness.disparities import (
    USUAL_LIMIT,
    Disparity,
    adjusted_upper_bound,
    clearest_crossed,
    lowest_uncrossed,
)
from ..validation.fairness.groups import MIN_ROWS
from ..validation.fairness.rivals import Role
from .fairness_tables import CHANGE, decision_blocks, group_name, score_blocks
from .numbers import joined, with_interval

_RATIO = ".3f"


def fairness_conclusion(audit: Audit) -> str:
    """Say which group is affected, how the benchmarks compare, and what the fairest good alternative costs."""
    affected, at = audit.affected, f"At an approval rate of {audit.approval_rate:.1%}"
    if affected is None:
        return f"{at}, no impact ratio can be measured: no two groups have {MIN_ROWS} applicants and some approvals."
    ratio = with_interval(affected.ratio, _RATIO)
    if affected.is_notable:
        said = f"{at}, the most affected group is {group_name(affected)}: {audit.label} approves them {ratio} times as "
        said += f"often as '{affected.reference}'{_doubt(affected, audit)}"
    else:
        columns = " or ".join(dict.fromkeys(one.column for one in audit.disparities if not one.is_crossed))
        said = f"{at}, {audit.label} approves no group of {columns} significantly less often than its reference: "
        said += f"the lowest impact ratio is {ratio}, for {group_name(affected)} against '{affected.reference}'"
    benchmarks = [one for one in audit.alternatives if one.role is Role.BENCHMARK and not np.isnan(one.ratio)]
    if benchmarks:
        ratios = joined([f"{one.ratio:{_RATIO}} under {one.label}" for one in benchmarks])
        said += f"; at the same approval rate, the ratio is {ratios}"
    fairest = _fairest_sentence(audit) if affected.is_notable and not audit.final_rows else ""
    return " ".join(filter(None, [f"{said}.", fairest, *_basis(audit)]))


def _basis(audit: Audit) -> Iterator[str]:
    if audit.final_rows:
        yield f"These are the final decisions on {audit.final_rows}, and a referral is not an approval."
    if audit.lacks_declined:
        yield "The declined are left out, because they lack a protected column."
    if audit.unmeasured_rules:
        yield f"This leaves out {counted(audit.unmeasured_rules, 'rule')} whose columns the search did not keep."


def _doubt(disparity: Disparity, audit: Audit) -> str:
    """Say if a gap is not significant, alone or among all the groups that were compared."""
    if not disparity.is_significant:
        return ", which may be chance"
    comparisons = sum(one.judged and not one.is_reference for one in audit.groups)
    return (
        "" if adjusted_upper_bound(disparity.ratio, comparisons) < 1 else ", which may be chance among so many groups"
    )


def _fairest_sentence(audit: Audit) -> str:
    if audit.fairest is None:
        return f"No model or trial that was compared ranks about as well and is fairer by {LEAST_GAIN} or more."
    fairest = audit.fairest
    bad_rate = with_interval(fairest.bad_rate_change.scaled(100), CHANGE, signed=True)
    said = f"The fairest alternative that ranks about as well, {fairest.alternative.label}, raises the ratio to "
    said += f"{fairest.alternative.ratio:{_RATIO}}, and changes the bad rate by {bad_rate} percentage points"
    if fairest.profit_change:
        said += f" and the profit per applicant by {with_interval(fairest.profit_change, CHANGE, signed=True)}"
    return f"{said}."


def fairness_concerns(audit: Audit, limit: float | None) -> list[str]:
    """Return a sentence for each impact ratio under the gate's `limit`, or under 0.8 if no limit is set.

    All crossed groups share one sentence.
    """
    least = USUAL_LIMIT if limit is None else limit
    under = f"under {least:g}" if limit is None else f"under the gate's limit of {least:g}"
    concerns = []
    for one in sorted(audit.disparities, key=lambda one: one.ratio.value):
        if one.is_crossed:
            continue
        said = f"The impact ratio of {group_name(one)} against '{one.reference}' is"
        if one.ratio.value < least:
            concerns.append(f"{said} {with_interval(one.ratio, _RATIO)} in cross-validation, which is {under}.")
        elif one.test_ratio.value < least:
            concerns.append(
                f"{said} {with_interval(one.test_ratio, _RATIO)} on the test set, which is {under}. "
                f"In cross-validation it is {one.ratio.value:{_RATIO}}."
            )
    crossed = [one for one in audit.disparities if one.is_crossed]
    low = [one for one in crossed if one.ratio.value < least]
    if clearest := clearest_crossed(low):
        concerns.append(
            f"The impact ratio is {under} for {len(low)} of {counted(len(crossed), 'crossed group')} in "
            f"cross-validation, most clearly for {group_name(clearest)} against '{clearest.reference}': "
            f"{with_interval(clearest.ratio, _RATIO)}."
        )
    return concerns


def brief_audit(audit: Audit) -> Iterator[Block]:
    """Yield the audit in brief, for a terminal: its conclusion, and any other gap that is worth knowing."""
    yield Text(f"Fairness: {fairness_conclusion(audit)}")
    yield Text(_other_gap(audit))


def _other_gap(audit: Audit) -> str:
    """Name the lowest uncrossed ratio if the conclusion is about a crossed group, and the other way round."""
    affected = audit.affected
    if affected is None:
        return ""
    other = (lowest_uncrossed if affected.is_crossed else clearest_crossed)(audit.disparities)
    if other is None or not other.is_significant:
        return ""
    where = "Among crossed groups, the clearest gap" if other.is_crossed else "Within one column, the widest gap"
    ratio = with_interval(other.ratio, _RATIO)
    said = f"{where} is for {group_name(other)}, who are approved {ratio} times as often as '{other.reference}'"
    return f"{said}{_doubt(other, audit)}."


def audit_blocks(audit: Audit) -> Iterator[Block]:
    """Yield the whole audit: its conclusion, the rivals' ratios, decisions and scores by group, and proxies."""
    yield conclusion_block(audit)
    yield from decision_blocks(audit)
    yield from score_blocks(audit)


def conclusion_block(audit: Audit) -> Text:
    """Return the paragraph that opens the audit."""
    return Text(f"{fairness_conclusion(audit)} {_other_gap(audit)}".rstrip())


def groups_table(audit: Audit | None) -> pd.DataFrame | None:
    """Return every group's figures as numbers, or None without an audit."""
    if audit is None:
        return None
    records = []
    for figures in audit.groups:
        record: dict[str, Any] = {}
        for name, value in vars(figures).items():
            record |= value.named(name) if isinstance(value, Estimate) else {name: value}
        records.append(
            record | audit.test_ratios.get((figures.column, figures.group), UNKNOWN).named("test_impact_ratio")
        )
    return pd.DataFrame(records)
