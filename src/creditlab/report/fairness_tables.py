"""The tables of a fairness audit: other scores, decisions and scores by group, and proxies."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from ..display.blocks import Block, Heading, NumberCell, Table, Text
from ..display.formats import counted
from ..metrics.significance import UNKNOWN, Estimate
from ..validation.fairness.audit import Audit
from ..validation.fairness.disparities import Disparity
from ..validation.fairness.groups import MIN_ROWS, GroupFigures
from ..validation.fairness.proxies import PROXY_AUC
from ..validation.fairness.rivals import Alternative, Role
from ..validation.policy.study import Cutoff
from .policy import cutoff_rule

_MOST_PROXIES = 15
CHANGE = ",.2f"  # the format of a change in the bad rate or the profit
_ROLES = {
    Role.AUDITED: "this model",
    Role.BENCHMARK: "the present score",
    Role.AS_GOOD: "not significantly worse",
    Role.WORSE: "significantly worse",
    Role.BLOCKED: "has a severe finding",
}


def group_name(one: Disparity | GroupFigures) -> str:
    return f"{one.column} '{one.group}'"


def decision_blocks(audit: Audit, most_groups: int | None = None) -> Iterator[Block]:
    """Yield the parts of the audit that depend on the cut-off: the other scores, and the decisions by group."""
    rule = cutoff_rule(Cutoff(audit.threshold, audit.points, [], []))
    rows = audit.final_rows or "the cross-validation rows"
    unless = ", unless they name the test set" if audit.has_test_set else ""
    yield Text(
        f"The cut-off of {audit.label} is to approve {rule}. Figures are from {rows}{unless}. "
        "An impact ratio is a group's approval rate divided by that of its reference group.",
        "note",
    )
    yield from alternative_blocks(audit)
    shown = [figures for figures in audit.groups if figures.judged or figures.column not in audit.crossed]
    yield Table(
        pd.DataFrame(_decisions(figures, audit) for figures in shown),
        "Decisions by group",
        kinds={"applicants": "count", "approved": "share", "good customers declined": "share"},
        max_rows=most_groups,
    )
    said = "The reference is each column's largest group."
    if audit.crossed:
        said += " Where two columns are crossed, it is the group that is most clearly approved most often."
    if small := len(audit.groups) - len(shown):
        said += f" Not shown, with under {MIN_ROWS} applicants: {counted(small, 'crossed group')}."
    yield Text(said, "note")


def alternative_blocks(audit: Audit) -> Iterator[Block]:
    affected = audit.affected
    if affected is None or len(audit.alternatives) < 2:
        return
    table = pd.DataFrame(_alternative(one) for one in audit.alternatives).dropna(axis="columns", how="all")
    yield Table(
        table,
        "Other scores at the same approval rate",
        headings={
            "ratio": f"impact ratio of {group_name(affected)}",
            "lowest": f"lowest ratio of any {'uncrossed ' if audit.crossed else ''}group",
        },
    )
    said = f"Each score approves exactly {audit.approval_rate:.1%}, and each change is from {audit.label}."
    if audit.has_test_set:
        said += " Choose by cross-validation, and use the test set only to confirm."
    if any(one.is_trial for one in audit.alternatives):
        said += " A trial is the fairest of many, so its ratio is slightly optimistic. Its hyperparameters are in "
        said += "trials.csv of its search."
    yield Text(said, "note")


def _alternative(one: Alternative) -> dict[str, Any]:
    def change(value: float) -> NumberCell | None:
        is_shown = one.role is not Role.AUDITED and not np.isnan(value)
        return NumberCell(value, "amount", f"{value:+z{CHANGE}}") if is_shown else None

    return {
        "score": one.label,
        "ratio": one.ratio,
        "on the test set": one.test_ratio,
        "lowest": one.lowest_ratio,
        "change in bad rate, percentage points": change(100 * one.bad_rate_change),
        "change in profit per applicant": change(one.profit_change),
        "in the ranking": _ROLES[one.role],
    }


def _known(estimate: Estimate) -> Estimate | None:
    return None if np.isnan(estimate.value) else estimate


def _decisions(figures: GroupFigures, audit: Audit) -> dict[str, Any]:
    on_test = audit.test_ratios.get((figures.column, figures.group), UNKNOWN)
    tested = None if figures.is_reference or not figures.judged else _known(on_test) or "too few"
    return {
        "group": group_name(figures),
        "impact ratio": "reference" if figures.is_reference else _known(figures.impact_ratio),
        **({"on the test set": tested} if audit.has_test_set else {}),
        "approved": figures.approval_rate if figures.judged else f"too few (under {MIN_ROWS})",
        "good customers declined": _known(figures.goods_declined),
        "applicants": figures.rows,
    }


def score_blocks(audit: Audit) -> Iterator[Block]:
    """Yield the parts of the audit that are about the scores: how well each group is scored, and proxies."""
    if judged := [figures for figures in audit.groups if figures.judged]:
        yield Table(
            pd.DataFrame(map(_scoring, judged)),
            "How well each group is scored",
            kinds={"score gap": "difference", "observed default rate": "share", "predicted default rate": "share"},
        )
        yield Text("The score gap is the mean PD minus that of the reference group, in standard deviations.", "note")
    yield Heading("Proxies")
    yield from _proxies(audit)
    yield Text("These are measurements. They do not show compliance with any law.", "note")


def _scoring(figures: GroupFigures) -> dict[str, Any]:
    return {
        "group": group_name(figures),
        "score gap": "reference" if figures.is_reference else _known(figures.score_difference),
        "AUC": _known(figures.roc_auc),
        "observed default rate": _known(figures.observed_rate),
        "predicted default rate": figures.predicted_rate,
    }


def _proxies(audit: Audit) -> Iterator[Block]:
    if not audit.proxies:
        yield Text(
            f"No feature alone separates a group from the largest significantly, with an AUC of {PROXY_AUC} or more."
        )
        return
    yield Text("Proxies are features that, on their own, separate a group from the largest group. Strongest first:")
    rows = (
        {
            "feature": proxy.predictor,
            "column": proxy.protected,
            "group": proxy.group,
            "AUC": Estimate(proxy.roc_auc, proxy.low, proxy.high),
            "in the model": "yes" if proxy.predictor in audit.used else "no",
        }
        for proxy in audit.proxies
    )
    yield Table(pd.DataFrame(rows), max_rows=_MOST_PROXIES)
