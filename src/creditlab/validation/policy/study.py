"""Choosing a cut-off on one set of rows, and confirming it on another."""

from dataclasses import dataclass, replace
from typing import Literal

import pandas as pd

from ...scoring import StoredModel
from ...scoring.policy import Policy
from ...tasks.binary import Binary
from .cutoffs import Approval, approval_at, cheapest, every_cutoff, nearest_to, thinned
from .door import DoorStudy, against_old_decisions, study_door
from .rows import ScoredRows, binary_output, points_scale_of
from .swap_set import SwapSet, swap_set

Basis = Literal["asked", "profit", "cost", "present"]
BOOKED_SHARE = "booked_share"  # in place of the approval rate, where the rows are booked loans only
_MOST_ROWS = 200  # a longer table of thresholds is thinned to one row for each percent of approvals


@dataclass(frozen=True)
class Cutoff:
    """A cut-off, and its effect on one or more sets of rows."""

    threshold: float
    points: int | None  # the lowest approved score, if points decide
    labels: list[str]  # negative, then positive
    approvals: list[Approval]
    old_decisions: pd.DataFrame | None = None  # the swap set against them, if the declined are known

    @classmethod
    def on(cls, samples: list[ScoredRows], model: StoredModel) -> "Cutoff":
        output, policy = binary_output(model), model.policy
        threshold = output["threshold"]
        approvals = [approval_at(rows, policy, threshold) for rows in samples]
        old = against_old_decisions(samples[0], policy, threshold) if samples[0].declined else None
        return cls(threshold, policy.lowest_approved(threshold), list(map(str, output["labels"])), approvals, old)

    def numbers(self) -> dict[str, float]:
        """Return the cut-off and its effect on the first set of rows, with the ends of each interval."""
        first = self.approvals[0]
        numbers = {"threshold": self.threshold}
        if self.points is not None:
            numbers["points"] = self.points
        share = BOOKED_SHARE if first.is_of_booked else "approval_rate"
        numbers |= first.approval_rate.named(share) | first.bad_rate.named("bad_rate")
        return numbers | first.profit.named("profit") if first.profit else numbers


@dataclass(frozen=True)
class CutoffStudy:
    """The table of cut-offs, the recommended and the present one, and the swap sets against other scores."""

    table: pd.DataFrame  # as `every_cutoff` gives it
    chosen: int  # the index of the recommended row
    basis: Basis
    recommended: Cutoff
    present: Cutoff
    swap_sets: dict[str, list[SwapSet]]  # by rival, on each set of rows
    door: DoorStudy | None = None


def study_cutoffs(
    samples: list[ScoredRows], model: StoredModel, task: Binary, label: str, approve: float | None
) -> CutoffStudy:
    """Choose a cut-off on the first of `samples`, and measure its effect on all of them."""
    policy = by_whole_points(model)
    present = Cutoff.on(samples, model)
    table = every_cutoff(samples[0], policy)
    basis, chosen = _choose(table, task, approve, present.approvals[0].approval_rate.value)
    threshold = float(table["threshold"][chosen])
    if len(table) > _MOST_ROWS and not policy.points_scale:
        table = thinned(table, 100, chosen)
    swap_sets = {
        rival: [swap_set(rows, rows.probability(policy), threshold, label, rival) for rows in samples]
        for rival in samples[0].rivals
    }
    recommended = Cutoff.on(samples, with_cutoff(model, policy, threshold))
    return CutoffStudy(table, chosen, basis, recommended, present, swap_sets, study_door(samples[0], policy, table))


def _choose(table: pd.DataFrame, task: Binary, approve: float | None, present_rate: float) -> tuple[Basis, int]:
    if approve is not None:
        return "asked", nearest_to(table, approve)
    if "profit" in table:
        return "profit", int(table["profit"].idxmax())
    if task.miss_cost != task.alarm_cost:
        return "cost", cheapest(table, task.miss_cost, task.alarm_cost)
    return "present", nearest_to(table, present_rate)


def by_whole_points(model: StoredModel) -> Policy:
    """Return the model's policy, set to decide by whole points if the model is a scorecard."""
    return replace(model.policy, points_scale=points_scale_of(model))


def with_cutoff(model: StoredModel, policy: Policy, threshold: float) -> StoredModel:
    return replace(model, policy=policy, output=binary_output(model) | {"threshold": threshold})
