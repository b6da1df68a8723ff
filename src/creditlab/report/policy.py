"""A policy, and what it does, in sentences."""

import math

from ..errors import listing
from ..metrics.significance import Estimate
from ..scoring.policy import Policy
from ..validation.policy.cutoffs import Approval
from ..validation.policy.grades import BackTest
from ..validation.policy.recalibration import Change
from ..validation.policy.study import Cutoff, CutoffStudy
from ..validation.policy.swap_set import SwapSet

ONLY_THE_ACCEPTED = (
    "Outcomes are known only for applicants who were accepted, so these rates say nothing of those who were not."
)
OLD_OUTCOMES = (
    "The model was recalibrated, but the search's own rows keep their outcomes, so their bad rates and profits are "
    "those of the old level. For today's, give `creditlab cutoff` a file with recent outcomes."
)
_RECOMMENDED = {
    "asked": "Nearest to the share asked for",
    "profit": "Recommended, since it earns most",
    "cost": "Recommended, since it costs least by data.costs",
    "present": "With no data.exposure or data.costs, none is recommended. Nearest to the present one",
}


def _percent(share: Estimate) -> str:
    return f"{share.value:.1%} [{share.low:.1%}, {share.high:.1%}]"


def _amount(amount: Estimate, signed: bool = False) -> str:
    form = "+z,.2f" if signed else "z,.2f"
    return f"{amount.value:{form}} [{amount.low:{form}}, {amount.high:{form}}]"


def cutoff_name(cutoff: Cutoff) -> str:
    if cutoff.points is None:
        return f"a probability below {cutoff.threshold:.6g}"
    return f"{cutoff.points} points or more (a probability below {cutoff.threshold:.3g})"


def _approval_text(approval: Approval) -> str:
    if math.isnan(approval.bad_rate.value):
        return f"It approves none of {approval.rows}."
    said = f"It approves {_percent(approval.approval_rate)} of {approval.rows}, "
    said += f"with a bad rate of {_percent(approval.bad_rate)} among them"
    return f"{said}, and earns {_amount(approval.profit)} an applicant." if approval.profit else f"{said}."


def cutoff_sentences(cutoff: Cutoff, title: str = "The cut-off") -> list[str]:
    heading = f"{title}: approve {cutoff_name(cutoff)}. {meaning_of_labels(cutoff)}".rstrip()
    return [heading, *(f"  {_approval_text(approval)}" for approval in cutoff.approvals)]


def meaning_of_labels(cutoff: Cutoff) -> str:
    """Nothing, where they say it themselves."""
    negative, positive = cutoff.labels
    is_plain = (negative, positive) == ("good", "bad")
    return "" if is_plain else f"To approve is to predict '{negative}', and bad is '{positive}'."


def recommendation(study: CutoffStudy) -> list[str]:
    approvals = study.recommended.approvals
    sentences = [f"{_RECOMMENDED[study.basis]}: approve {cutoff_name(study.recommended)}."]
    sentences += [f"  {_approval_text(approval)}" for approval in approvals]
    if study.basis == "profit":
        sentences.append(f"  It was chosen on {approvals[0].rows}, whose profit is therefore a little generous.")
        if study.table["profit"].max() <= 0:
            sentences.append("  No cut-off earns anything there. Check data.margin and data.loss_rate.")
    return sentences


def swap_sentences(swap_sets: list[SwapSet], label: str, rival: str, simpler: str | None) -> list[str]:
    sentences = []
    for swap in swap_sets:
        if math.isnan(swap.bad_rate_difference.value):
            continue
        said = f"On {swap.rows}, {label} in place of {rival} changes the bad rate by "
        said += f"{_amount(swap.bad_rate_difference.scaled(100), signed=True)} percentage points"
        if swap.profit_difference:
            said += f" and the profit by {_amount(swap.profit_difference, signed=True)} an applicant"
        sentences.append(f"{said}.")
    gain = swap_sets[0].profit_difference
    if simpler and gain:
        cost = gain if simpler == rival else gain.scaled(-1)
        effect = f"costs {_amount(cost)}" if cost.value >= 0 else f"costs nothing: it gains {_amount(cost.scaled(-1))}"
        chance = ", which could be chance" if cost.holds_zero else ""
        sentences.append(f"The simpler model, {simpler}, {effect} an applicant{chance}.")
    return sentences


def back_test_sentences(test: BackTest) -> list[str]:
    grades = len(test.table) - 1
    sentences = [
        "A small Jeffreys p says that a grade's risk is underestimated. "
        f"The Herfindahl index is {test.herfindahl:.3f}; {grades} even grades would give {1 / grades:.3f}."
    ]
    if test.out_of_order:
        pairs = listing((f"{safer} above {riskier}" for safer, riskier in test.out_of_order), 8)
        sentences.append(f"Observed rates are out of order beyond chance: {pairs}.")
    return sentences


def policy_text(policy: Policy, threshold: float | None) -> str:
    """What a policy holds besides its threshold, or nothing."""
    parts = []
    if policy.points_scale and threshold is not None:
        parts.append(f"approves {policy.lowest_approved(threshold)} points or more")
    if policy.recalibration:
        parts.append(f"recalibrated to {policy.recalibration.basis}")
    if policy.grades:
        parts.append(f"{len(policy.grades)} grades")
    if policy.reason_texts:
        parts.append(f"{len({text.code for text in policy.reason_texts})} reason codes")
    return "; ".join(parts)


def change_sentences(change: Change, rows: str) -> list[str]:
    return [
        "The mean probability of {} moves from {:.2%} to {:.2%}.".format(rows, *change.mean_probability),
        f"The cut-off probability stays, so {change.decisions:,} of {change.rows:,} decisions change: "
        f"{change.newly_declined:,} to a decline and {change.newly_approved:,} to an approval.",
        "The approval rate moves from {:.1%} to {:.1%}.".format(*change.approval_rate),
    ]
