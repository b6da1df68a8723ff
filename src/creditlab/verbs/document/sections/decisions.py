"""The section on the lending policy: the cut-off, the grades and the decline reasons."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from ....display.blocks import Block, Heading, Table, Text
from ....display.formats import share_text
from ....report.decisions import door_blocks, final_decision_blocks, referral_text, rules_table
from ....report.model.words import meaning_of_cutoff, prediction_rule
from ....report.policy import (
    CUTOFF_HEADINGS,
    CUTOFF_KINDS,
    DOOR_HEADINGS,
    OLD_OUTCOMES,
    back_test_blocks,
    back_test_table,
    cutoff_rule,
    reasons_table,
    whose_rates,
)
from ....report.row_names import CALIBRATED_HERE, unseen_name
from ....tasks import Binary
from ....validation.policy.cutoffs import thinned
from ....validation.policy.grades import BackTest
from ....validation.policy.rows import binary_output
from ....validation.policy.study import CutoffStudy
from ..data import DecisionAnalysis, DocumentData
from ..gaps import GapCode, not_assessed

_CUTOFF_STEPS = 10
_BEST = {"profit": "highest profit", "cost": "lowest cost"}  # by the basis of a study


def decisions_text(data: DocumentData) -> str:
    """Say what the cut-off in force does on unseen rows. The text is empty for a model without a cut-off."""
    if not data.decisions:
        threshold = data.summary.task.threshold_of(data.model.output)
        if threshold is None:
            return ""
        return f"It predicts {prediction_rule(data.summary.task, threshold)}. {_origin_of_cutoff(data)}"
    cutoff = data.decisions.study.present
    tested = cutoff.approvals[-1]
    said = f"It approves {cutoff_rule(cutoff)}. On {tested.rows} it approves {share_text(tested.approval_rate.value)}"
    if tested.of_declined is not None:
        said += f" of all applicants, and {share_text(tested.of_declined)} of those who were declined before"
        if tested.bad_rate.value >= 0:
            said += f". Of the approved whose outcome is known, {share_text(tested.bad_rate.value)} default"
    elif tested.approval_rate.value:
        said += f" of applicants, of whom {share_text(tested.bad_rate.value)} default"
    return (
        f"{said}. That bad rate is an estimate at the recalibrated level of risk."
        if data.model.policy.recalibration
        else f"{said}."
    )


def policy_blocks(data: DocumentData, decisions: DecisionAnalysis) -> Iterator[Block]:
    """Yield the effect of the cut-off in force and of other cut-offs, the grades' back-test, and the reasons."""
    study, policy = decisions.study, data.model.policy
    yield Text(decisions_text(data))
    yield Heading("The cut-off")
    yield Text(_origin_of_cutoff(data))
    if policy.recalibration:
        yield Text(OLD_OUTCOMES, "note")
    yield _approvals_table(study)
    if study.basis in _BEST:
        said = f"The cut-off with the {_BEST[study.basis]} was chosen on the cross-validation rows"
        yield Text(f"{said}, so its figures there are slightly optimistic.", "note")
    yield _cutoffs_table(study)
    yield from not_assessed(data, GapCode.PROFIT, GapCode.DECLINED_APPLICANTS)
    if study.door:
        yield Heading("Declined applicants")
        yield Text(f"{whose_rates(study)} {_inference_text(data)}")
        yield from door_blocks(study, study.present, "the present")
    yield Heading("Rules and referrals")
    yield Text("" if policy.decisions.rules else "The policy has no rules.")
    yield rules_table(policy.decisions)
    yield Text(referral_text(policy.decisions, study.present.threshold))
    yield from final_decision_blocks(decisions.final)
    yield Heading("Grades")
    yield from _grade_blocks(decisions.back_test, unseen_name(data.summary), is_recalibrated=bool(policy.recalibration))
    if decisions.back_test and not data.summary.has_test_set and not policy.recalibration:
        yield Text(CALIBRATED_HERE, "note")
    yield from not_assessed(data, GapCode.GRADES)
    yield Heading("Decline reasons")
    yield reasons_table(policy)
    yield from not_assessed(data, GapCode.DECLINE_REASONS)


def _inference_text(data: DocumentData) -> str:
    inference = data.origin.config.inference
    if inference.method == "none":
        return "The model was fitted on the accepted alone, without reject inference."
    return (
        f"The model was fitted with reject inference ({inference.text}). No metric or gate counts an inferred outcome."
    )


def _grade_blocks(test: BackTest | None, rows: str, is_recalibrated: bool) -> Iterator[Block]:
    title = f"The master scale, on {rows}"
    if test is None or not is_recalibrated:
        yield from back_test_blocks(test, title)
        return
    # Outcomes that are weighted to the recalibrated PDs would agree with them whatever the truth.
    table = back_test_table(test, title)
    yield replace(table, frame=test.table.drop(columns=["observed", "jeffreys_p"]))
    yield Text(f"The outcomes of {rows} are older than the recalibration, so they cannot check these PDs.", "note")


def _origin_of_cutoff(data: DocumentData) -> str:
    task = data.summary.task
    assert isinstance(task, Binary)
    threshold, entries = binary_output(data.model)["threshold"], data.registry.entries
    if data.registry.recalibrations and entries[0].threshold == threshold:
        return "The probability has not changed since the promotion, but the recalibration changed who is under it."
    if data.registry.recalibrations:
        return "This cut-off was set at a recalibration."
    if threshold != data.summary.threshold:
        return "This cut-off was set at the promotion." if entries else "This cut-off belongs to the version."
    who = "Nobody has chosen this cut-off" if task.threshold == "native" else "The search set this cut-off"
    return f"{who}. {meaning_of_cutoff(task)}"


def _approvals_table(study: CutoffStudy) -> Table:
    """Return the effect of the cut-off in force, and of the one with the highest profit or the lowest cost."""
    cutoffs = {"In force": study.present}
    if best := _BEST.get(study.basis):
        is_in_force = cutoff_rule(study.recommended) == cutoff_rule(study.present)
        cutoffs = {f"In force, {best}": study.present} if is_in_force else cutoffs | {best: study.recommended}
    rows = (
        {
            "cut-off": f"{name.capitalize()}: approve {cutoff_rule(cutoff)}",
            "sample": approval.rows,
            "approval_rate": approval.approval_rate,
            "bad_rate": approval.bad_rate if approval.approval_rate.value else None,
            **({"profit": approval.profit} if approval.profit else {}),
        }
        for name, cutoff in cutoffs.items()
        for approval in cutoff.approvals
    )
    return Table(pd.DataFrame(rows), kinds=CUTOFF_KINDS, headings=_headings(study))


def _cutoffs_table(study: CutoffStudy) -> Table:
    table = thinned(study.table, _CUTOFF_STEPS, study.chosen)
    return Table(table, "Other cut-offs, in cross-validation", CUTOFF_KINDS, _headings(study))


def _headings(study: CutoffStudy) -> dict[str, str]:
    return CUTOFF_HEADINGS | DOOR_HEADINGS if study.door else CUTOFF_HEADINGS
