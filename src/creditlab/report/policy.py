"""A lending policy and its effect, as sentences and blocks."""

import math
from collections.abc import Iterator

import pandas as pd

from ..display.blocks import Answer, Block, Table, Text
from ..display.charts import Kind
from ..display.formats import counted
from ..errors import listing
from ..scoring.policy import Policy
from ..validation.policy.change import Change
from ..validation.policy.cutoffs import Approval
from ..validation.policy.grades import BackTest
from ..validation.policy.study import Cutoff, CutoffStudy
from ..validation.policy.swap_set import SwapSet
from .numbers import share_with_interval, with_interval

_ONLY_THE_ACCEPTED = (
    "Outcomes are known only for applicants who were accepted, so these rates say nothing about declined applicants."
)
_THROUGH_THE_DOOR = (
    "Approval rates are of all applicants, the declined included. Outcomes are known only for those who were "
    "accepted, so the measured bad rates and profits are theirs."
)
OLD_OUTCOMES = (
    "These bad rates and profits come from the outcomes that the model was built on, weighted to its recalibrated "
    "risk. To measure them, give cutoff a file with recent outcomes."
)
BASIS_OF_CHOICE = {
    "asked": "Closest to the approval rate that you asked for",
    "profit": "Recommended, because it has the highest profit",
    "cost": "Recommended, because it has the lowest cost under data.costs",
    "present": "No cut-off can be recommended without data.exposure or data.costs. Closest to the present one",
}
CUTOFF_KINDS: dict[str, Kind] = {
    "threshold": "share",
    "approval_rate": "share",
    "of_accepted": "share",
    "of_declined": "share",
    "bad_rate": "share",
    "profit": "amount",
    "points": "count",
}
DOOR_HEADINGS = {
    "of_accepted": "of the accepted",
    "of_declined": "of the declined",
    "bad_rate": "known bad rate",
    "profit": "profit per accepted applicant",
}
CUTOFF_HEADINGS = {
    "approval_rate": "approval rate",
    "bad_rate": "bad rate of the approved",
    "profit": "profit per applicant",
    "threshold": "approve PD under",
    "points": "approve points from",
}
_MONEY = ",.2f"


def cutoff_rule(cutoff: Cutoff) -> str:
    """Return the rule that follows "approve", such as "when the probability of default is under 6.48%"."""
    if cutoff.points is None:
        return f"when the probability of default is under {100 * cutoff.threshold:.4g}%"
    return f"at {cutoff.points} points or more (a probability of default under {100 * cutoff.threshold:.3g}%)"


def whose_rates(study: CutoffStudy) -> str:
    """Say whether the rates of a study count the declined."""
    return _THROUGH_THE_DOOR if study.door else _ONLY_THE_ACCEPTED


def approval_text(approval: Approval) -> str:
    """Describe one cut-off's effect on one set of rows."""
    if math.isnan(approval.bad_rate.value):
        return f"On {approval.rows}: nobody {'who was accepted before ' if approval.of_declined else ''}is approved."
    share, row = ("share of the booked loans kept", "loan") if approval.is_of_booked else ("approval rate", "applicant")
    said = f"On {approval.rows}: {share} {share_with_interval(approval.approval_rate)}, "
    if approval.of_declined is not None:
        said = f"{said[:-2]} through the door, and {approval.of_declined:.1%} of those declined before. "
        said += "Among the accepted: "
    said += f"bad rate of the approved {share_with_interval(approval.bad_rate)}"
    return f"{said}, profit per {row} {with_interval(approval.profit, _MONEY)}." if approval.profit else f"{said}."


def change_answers(change: Change | None) -> Iterator[Answer]:
    """Yield the approval rate and the mean PD before and after a change of champion."""
    if change is None:
        yield Answer("Approval rate", "not compared, because no applicants can be scored by both models", "warning")
        return
    before, after = change.approval_rate
    yield Answer("Approval rate", f"from {before:.1%} to {after:.1%}, on {change.name}")
    yield Answer("Mean PD", "from {:.2%} to {:.2%}".format(*change.mean_probability))
    yield Answer(
        "Decisions",
        f"{change.decisions:,} of {change.rows:,} change: {change.newly_declined:,} to a decline and "
        f"{change.newly_approved:,} to an approval",
    )


def cutoff_blocks(cutoff: Cutoff | None, title: str = "Cut-off") -> Iterator[Block]:
    """Yield a cut-off's rule, and then its effect on each set of rows."""
    if cutoff:
        yield Text(f"{title}: approve {cutoff_rule(cutoff)}. {meaning_of_labels(cutoff)}".rstrip())
        yield from (Text(f"  {approval_text(approval)}") for approval in cutoff.approvals)


def meaning_of_labels(cutoff: Cutoff) -> str:
    """Say which label counts as a default, unless the labels are "good" and "bad"."""
    negative, positive = cutoff.labels
    is_plain = (negative, positive) == ("good", "bad")
    return "" if is_plain else f"'{positive}' counts as a default, and a prediction of '{negative}' as an approval."


def recommendation(study: CutoffStudy) -> list[str]:
    """Return the sentence that names the chosen cut-off, and then those on its effect."""
    approvals = study.recommended.approvals
    sentences = [f"{BASIS_OF_CHOICE[study.basis]}: approve {cutoff_rule(study.recommended)}."]
    sentences += map(approval_text, approvals)
    if study.basis == "profit":
        sentences.append(f"It was chosen on {approvals[0].rows}, so the profit there is slightly optimistic.")
        if study.table["profit"].max() <= 0:
            sentences.append("No cut-off makes a profit there. Check data.margin and data.loss_rate.")
    return sentences


def swap_table(swap: SwapSet, title: str = "") -> Table:
    return Table(
        swap.cells,
        title,
        kinds={"rows": "count", "share": "share", "bad_rate": "share"},
        headings={"approved_by": "approved by", "rows": "applicants", "bad_rate": "bad rate"},
    )


def swap_sentences(swap_sets: list[SwapSet], label: str, rival: str, simpler: str | None) -> list[str]:
    """Say what changes if `label` replaces `rival`. `simpler` is the label of the simpler one, if either is."""
    sentences = []
    for swap in swap_sets:
        if math.isnan(swap.bad_rate_difference.value):
            continue
        said = f"On {swap.rows}, using {label} instead of {rival} changes the bad rate by "
        said += f"{with_interval(swap.bad_rate_difference.scaled(100), _MONEY, signed=True)} percentage points"
        if swap.profit_difference:
            said += f" and the profit per applicant by {with_interval(swap.profit_difference, _MONEY, signed=True)}"
        sentences.append(f"{said}.")
    gain = swap_sets[0].profit_difference
    if simpler and gain:
        cost = gain if simpler == rival else gain.scaled(-1)
        amount, direction = (cost, "less") if cost.value >= 0 else (cost.scaled(-1), "more")
        chance = ", which is not significant" if cost.holds_zero else ""
        sentences.append(
            f"The simpler model, {simpler}, earns {with_interval(amount, _MONEY)} {direction} per applicant{chance}."
        )
    return sentences


def back_test_table(test: BackTest, title: str = "") -> Table:
    shares: dict[str, Kind] = dict.fromkeys(("upper", "share", "predicted", "observed"), "share")
    headings = {"upper": "PD up to", "rows": "applicants", "jeffreys_p": "Jeffreys p"}
    return Table(test.table, title, shares | {"rows": "count", "jeffreys_p": "p"}, headings)


def back_test_blocks(test: BackTest | None, title: str = "") -> Iterator[Block]:
    """Yield the predicted and observed default rate of each grade, and how to read them."""
    if test is None:
        return
    yield back_test_table(test, title)
    grades = len(test.table) - 1
    yield Text(
        "A small Jeffreys p means that the grade's PD is too low. The Herfindahl index of concentration is "
        f"{test.herfindahl:.3f}; {grades} grades of equal size would give {1 / grades:.3f}.",
        "note",
    )
    if test.out_of_order:
        pairs = listing((f"{safer} above {riskier}" for safer, riskier in test.out_of_order), 8)
        yield Text(f"The observed default rates are significantly out of order: {pairs}.", "warning")


def reasons_table(policy: Policy) -> Table:
    headings = {"column": "feature", "text": "wording"}
    return Table(pd.DataFrame(policy.reason_texts), "The wording of each reason", headings=headings)


def policy_text(policy: Policy, threshold: float | None) -> str:
    """Describe what a policy holds besides its threshold. The text is empty if it holds nothing else."""
    parts = []
    if policy.points_scale and threshold is not None:
        parts.append(f"approves {policy.lowest_approved(threshold)} points or more")
    if policy.recalibration:
        parts.append(f"recalibrated to {policy.recalibration.basis}")
    if policy.grades:
        parts.append(f"{len(policy.grades)} grades")
    if policy.reason_texts:
        parts.append(f"{len({text.code for text in policy.reason_texts})} reason codes")
    rules = policy.decisions
    if rules.rules:
        parts.append(counted(len(rules.rules), "rule"))
    if threshold is not None and (rules.refer_from or rules.refer_to):
        parts.append(f"refers a PD from {rules.refer_from or threshold:.2%} to {rules.refer_to or threshold:.2%}")
    if not rules.refers_flagged:
        parts.append("does not refer flagged inputs")
    return "; ".join(parts)
