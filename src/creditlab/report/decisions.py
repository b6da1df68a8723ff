"""Policy rules, referrals and declined applicants, as sentences and blocks."""

from collections.abc import Iterator

import pandas as pd

from ..display.blocks import Answer, Block, Table, Text
from ..display.charts import Kind
from ..display.formats import share_text
from ..scoring.decisions import DecisionRules
from ..validation.policy.cutoffs import thinned
from ..validation.policy.door import LEAST_ACCEPTED, LEAST_ACCEPTED_SHARE, ODDS, DoorStudy
from ..validation.policy.final_decisions import FinalDecisions
from ..validation.policy.study import Cutoff, CutoffStudy
from .intervals import with_intervals
from .numbers import joined

_STEPS = 10
_KINDS: dict[str, Kind] = {"rows": "count", "rows_after": "count"}
_KINDS |= dict.fromkeys(("share", "share_after", "bad_rate"), "share")


def rules_table(rules: DecisionRules) -> Table:
    """Return the rules as they were written."""
    rows = (
        {"rule": number, "when": rule.condition.formula, "then": rule.then, "reason": rule.reason, "code": rule.code}
        for number, rule in enumerate(rules.rules, start=1)
    )
    return Table(pd.DataFrame(rows), "Policy rules; the first that holds decides")


def referral_text(rules: DecisionRules, threshold: float) -> str:
    """Say who is referred, apart from those whom a rule refers."""
    said = []
    if rules.refer_from or rules.refer_to:
        low, high = (f"{100 * (end or threshold):.4g}%" for end in (rules.refer_from, rules.refer_to))
        said.append(f"A PD from {low} to under {high} is referred.")
    if rules.refers_flagged:
        said.append(
            "An applicant is referred instead of approved if an input is unreadable, unexpectedly blank "
            "or far out of range."
        )
    return " ".join(said)


def final_decision_blocks(final: FinalDecisions | None) -> Iterator[Block]:
    """Yield what each rule catches and the shares of the three decisions, unless the cut-off alone decides."""
    if final is None or final.is_plain:
        return
    headings = {"rows": "caught alone", "rows_after": "after earlier rules", "share_after": "their share"}
    yield Table(
        with_intervals(final.rules), f"Rules, on {final.rows}", _KINDS, headings | {"bad_rate": "known bad rate"}
    )
    if unmeasured := [str(rule) for rule in final.rules["rule"][final.rules["rows"].isna()]]:
        yield Text(
            f"The search did not keep a column of rule {joined(unmeasured)}, so these figures leave it out. "
            "To measure it, give monitor a file of applicants.",
            "warning",
        )
    headings = {"rows": "applicants", "bad_rate": "known bad rate"}
    yield Table(with_intervals(final.decisions), f"Final decisions, on {final.rows}", _KINDS, headings)


def final_decision_answers(now: FinalDecisions | None, before: FinalDecisions | None = None) -> Iterator[Answer]:
    """Yield the shares of the three decisions in one line, with those of the policy before if they are known."""
    if now is None or (now.is_plain and (before is None or before.is_plain)):
        return
    parts = (
        f"{decision} {share:.1%}" + (f" (was {before.shares[decision]:.1%})" if before else "")
        for decision, share in now.shares.items()
    )
    yield Answer("Final decisions", f"{', '.join(parts)}, on {now.rows}")


def door_blocks(study: CutoffStudy, cutoff: Cutoff, which: str) -> Iterator[Block]:
    """Yield the scenarios of each cut-off, and the swap set of `cutoff`, which is "the chosen" one or the like."""
    if (door := study.door) is None:
        return
    shown = thinned(study.table, _STEPS, study.chosen)
    table = shown[[name for name in ("threshold", "points", "approval_rate") if name in shown]].join(door.scenarios)
    kinds: dict[str, Kind] = {"threshold": "share", "approval_rate": "share", "points": "count"}
    for odds in ODDS:
        kinds |= {f"bad_rate_x{odds}": "share", f"profit_x{odds}": "amount"}
    headings = {"threshold": "approve PD under", "approval_rate": "approval rate", "few_accepted": "evidence"}
    headings |= {
        f"{name}_x{odds}": f"{name.replace('_', ' ')} x{odds}" for name in ("bad_rate", "profit") for odds in ODDS
    }
    marks = table["few_accepted"].map({True: "too few accepted", False: ""})
    title = (
        f"If the declined have {joined([str(odds) for odds in ODDS])} times the odds of default that they seem to have"
    )
    yield Table(table.assign(few_accepted=marks), title, kinds, headings)
    yield Text(_assumptions(door), "note")
    yield Text(_unknown_text(door, cutoff, which), "warning" if _reaches(door, cutoff) else "note")
    title = f"Swap set of {which} cut-off against the old decisions"
    yield Table(
        cutoff.old_decisions,
        title,
        _KINDS,
        {"approved_by": "approved by", "rows": "applicants", "bad_rate": "bad rate"},
    )


def _assumptions(door: DoorStudy) -> str:
    said = f"The declined are {share_text(door.declined_share)} of the applicants. "
    said += "Their risk is assumed and not measured: no data can show which column is right."
    if "profit_x1" in door.scenarios:
        said += " Profit is per applicant through the door."
    return f"{said} Where they have no exposure, they get the mean of the accepted." if door.imputed_profit else said


def _reaches(door: DoorStudy, cutoff: Cutoff) -> bool:
    return any(low < cutoff.threshold for low, _ in door.unknown_ranges)


def _unknown_text(door: DoorStudy, cutoff: Cutoff, which: str) -> str:
    least = f"{LEAST_ACCEPTED} accepted loans, and {LEAST_ACCEPTED_SHARE:.0%} of its applicants accepted"
    if not door.unknown_ranges:
        return f"Every band of the score has at least {least}."
    ranges = joined(
        [f"from {share_text(low)}" + f" to {share_text(high)}" * (high < 1) for low, high in door.unknown_ranges]
    )
    said = f"Too few loans were accepted to know the risk at a PD {ranges}. A band of the score needs {least}."
    return f"{said} {which.capitalize()} cut-off approves some of these applicants." if _reaches(door, cutoff) else said
