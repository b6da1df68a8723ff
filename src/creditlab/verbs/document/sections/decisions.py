"""The section on the lending policy: the cut-off, the grades and the decline reasons."""

from collections.abc import Iterator

import pandas as pd

from ....display.blocks import Block, Heading, Table, Text
from ....display.formats import share_text
from ....metrics.significance import Estimate
from ....report.model.words import meaning_of_cutoff, prediction_rule
from ....report.policy import OLD_OUTCOMES, back_test_blocks, cutoff_rule
from ....tasks import Binary
from ....validation.policy.cutoffs import thinned
from ....validation.policy.rows import binary_output
from ....validation.policy.study import CutoffStudy
from ..data import DecisionAnalysis, DocumentData
from ..gaps import GapCode, not_assessed

_CUTOFF_STEPS = 10
_BEST = {"profit": "highest profit", "cost": "lowest cost"}  # by the basis of a study


def decisions_text(data: DocumentData) -> str:
    """Say what the cut-off in force does on the test set. The text is empty for a model without a cut-off."""
    if not data.decisions:
        threshold = data.summary.task.threshold_of(data.model.output)
        if threshold is None:
            return ""
        return f"It predicts {prediction_rule(data.summary.task, threshold)}. {_origin_of_cutoff(data)}"
    cutoff = data.decisions.study.present
    tested = cutoff.approvals[-1]
    said = f"It approves {cutoff_rule(cutoff)}. On the test set it approves {share_text(tested.approval_rate.value)}"
    if tested.approval_rate.value:
        said += f" of applicants, of whom {share_text(tested.bad_rate.value)} default"
    return (
        f"{said}. These outcomes are older than the recalibration." if data.model.policy.recalibration else f"{said}."
    )


def policy_blocks(data: DocumentData, decisions: DecisionAnalysis) -> Iterator[Block]:
    """Yield the effect of the cut-off in force and of other cut-offs, the grades' back-test, and the reasons."""
    study, policy = decisions.study, data.model.policy
    if policy.recalibration:
        yield Text(OLD_OUTCOMES, "warning")
    yield Heading("The cut-off")
    yield Text(f"The model approves {cutoff_rule(study.present)}. {_origin_of_cutoff(data)}")
    yield _approvals_table(study)
    if study.basis in _BEST:
        said = f"The cut-off with the {_BEST[study.basis]} was chosen on the cross-validation rows"
        yield Text(f"{said}, so its figures there are slightly optimistic.", "note")
    yield _cutoffs_table(study)
    yield from not_assessed(data, GapCode.PROFIT, GapCode.DECLINED_APPLICANTS)
    yield Heading("Grades")
    yield from back_test_blocks(decisions.back_test, "The master scale, on the test set")
    yield from not_assessed(data, GapCode.GRADES)
    yield Heading("Decline reasons")
    yield Table(pd.DataFrame(policy.reason_texts), headings={"column": "feature", "text": "wording"})
    yield from not_assessed(data, GapCode.DECLINE_REASONS)


def _origin_of_cutoff(data: DocumentData) -> str:
    task = data.summary.task
    assert isinstance(task, Binary)
    if binary_output(data.model)["threshold"] != data.summary.threshold:
        return "This cut-off was set at the promotion."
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
            "approval rate": share_with_interval(approval.approval_rate),
            "bad rate of the approved": share_with_interval(approval.bad_rate) if approval.approval_rate.value else "",
            **({"profit per applicant": _amount_with_interval(approval.profit)} if approval.profit else {}),
        }
        for name, cutoff in cutoffs.items()
        for approval in cutoff.approvals
    )
    return Table(pd.DataFrame(rows))


def _cutoffs_table(study: CutoffStudy) -> Table:
    return Table(
        with_profit_as_text(thinned(study.table, _CUTOFF_STEPS, study.chosen)),
        "Other cut-offs, in cross-validation",
        kinds=dict.fromkeys(("threshold", "approval_rate", "bad_rate"), "share"),
        headings={
            "threshold": "PD under",
            "points": "points, at least",
            "approval_rate": "approval rate",
            "bad_rate": "bad rate of the approved",
            "profit": "profit per applicant",
        },
    )


def with_profit_as_text(table: pd.DataFrame) -> pd.DataFrame:
    """Write the column `profit` with two decimals, if the table has one."""
    if "profit" not in table:
        return table
    return table.assign(profit=table["profit"].map("{:z,.2f}".format, na_action="ignore"))


def share_with_interval(share: Estimate) -> str:
    """Write a share and its interval as percentages, for a table's cell."""
    return f"{share_text(share.value)} [{share_text(share.low)}, {share_text(share.high)}]"


def _amount_with_interval(amount: Estimate) -> str:
    return f"{amount.value:z,.2f} [{amount.low:z,.2f}, {amount.high:z,.2f}]"
