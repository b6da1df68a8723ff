"""The comparison of each protected group with the reference group of its column."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ...metrics.shares import mean_among, share_among
from ...metrics.significance import UNKNOWN, Estimate, delong_interval, with_error
from ...metrics.small_samples import effective_rows, guard_auc
from ...prepare.row_metadata import RowMetadata, or_ones
from ...prepare.weighted import standard_deviation
from ..policy.final_decisions import NO_OUTCOME

MIN_ROWS = 30  # a smaller group is not judged


@dataclass(frozen=True)
class Group:
    """The rows that have one value of a protected column."""

    column: str
    name: str
    members: np.ndarray  # a mask of the rows
    reference: np.ndarray  # the mask of the column's reference group
    is_reference: bool
    is_large: bool  # whether it has enough rows
    judged: bool  # whether both groups have enough rows


def groups_of(metadata: RowMetadata, references: Mapping[str, str] | None = None) -> list[Group]:
    """Return each column's groups, largest first.

    The reference is the largest group unless `references` names one, so its choice does not depend on the results.
    """
    groups = []
    largest: dict[str, str] = {}
    for column, names in metadata.protected.items():
        sizes = pd.Series(or_ones(metadata.weight, len(names))).groupby(names).sum()
        for name in sizes.sort_values(ascending=False, kind="stable").index:
            members = names == name
            is_large = effective_rows(members, metadata) >= MIN_ROWS
            groups.append(Group(column, str(name), members, members, True, is_large, is_large))
            largest.setdefault(column, str(name))
    return with_references(groups, {**largest, **(references or {})})


def with_references(groups: Sequence[Group], references: Mapping[str, str]) -> list[Group]:
    """Compare the groups of each column in `references` with the group that it names, which may have no rows."""
    by_name = {(group.column, group.name): group for group in groups}

    def compared(group: Group) -> Group:
        reference = by_name.get((group.column, references[group.column]))
        if reference is None:
            return replace(group, reference=np.zeros_like(group.members), is_reference=False, judged=False)
        judged = group.is_large and reference.is_large
        return replace(group, reference=reference.members, is_reference=reference is group, judged=judged)

    return [compared(group) if group.column in references else group for group in groups]


@dataclass(frozen=True)
class GroupFigures:
    """The measurements of one group. All except `rows` are weighted, and are NaN if there are too few rows."""

    column: str
    group: str
    rows: int
    is_reference: bool
    judged: bool
    approval_rate: Estimate = UNKNOWN
    impact_ratio: Estimate = UNKNOWN
    score_difference: Estimate = UNKNOWN  # mean PD minus the reference group's, in overall standard deviations
    goods_declined: Estimate = UNKNOWN
    roc_auc: Estimate = UNKNOWN
    observed_rate: Estimate = UNKNOWN
    predicted_rate: float = np.nan


def share_in(events: np.ndarray, members: np.ndarray, metadata: RowMetadata) -> Estimate:
    """Return `share_among`, by way of the members' positions, which is several times faster for a scattered mask."""
    rows = np.flatnonzero(members)
    own = RowMetadata(metadata.weight, metadata.groups).take(rows)
    return share_among(events[rows], np.ones(len(rows), dtype=bool), own)


def decision_figures(group: Group, y: np.ndarray, approved: np.ndarray, metadata: RowMetadata) -> GroupFigures:
    """Return the figures of a group that depend on the cut-off."""
    figures = GroupFigures(group.column, group.name, int(group.members.sum()), group.is_reference, group.judged)
    if not group.judged:
        return figures
    return replace(
        figures,
        approval_rate=share_in(approved, group.members, metadata),
        impact_ratio=impact_ratio(group, approved, metadata),
        goods_declined=share_in(~approved, group.members & (y == 0), metadata),
    )


def with_scoring(
    figures: GroupFigures, group: Group, y: np.ndarray, probability: np.ndarray, metadata: RowMetadata
) -> GroupFigures:
    """Add the figures on how well the group is scored, from its rows with an outcome."""
    members = group.members & (y != NO_OUTCOME)
    if not group.judged:
        return figures
    return replace(
        figures,
        score_difference=_score_difference(group, probability, metadata),
        roc_auc=guarded_auc(y[members], probability[members], metadata.take(members)),
        observed_rate=share_in(y == 1, members, metadata),
        predicted_rate=mean_among(probability, members, metadata).value,
    )


def impact_ratio(group: Group, approved: np.ndarray, metadata: RowMetadata) -> Estimate:
    """Return the group's approval rate divided by the reference group's, with Donner and Zou's (2012) interval."""
    if not group.judged:
        return UNKNOWN
    if group.is_reference:
        return Estimate(1.0, np.nan, np.nan)
    own, theirs = share_in(approved, group.members, metadata), share_in(approved, group.reference, metadata)
    if not theirs.value:
        return UNKNOWN
    product = own.value * theirs.value

    def end(own_end: float, their_end: float, sign: int) -> float:
        top, bottom = own_end * (2 * own.value - own_end), their_end * (2 * theirs.value - their_end)
        root = np.sqrt(max(product**2 - top * bottom, 0))
        if sign < 0:
            return float(top / (product + root)) if top else 0.0
        return float((product + root) / bottom) if bottom > 0 else np.inf

    return Estimate(own.value / theirs.value, end(own.low, theirs.high, -1), end(own.high, theirs.low, 1))


def _score_difference(group: Group, probability: np.ndarray, metadata: RowMetadata) -> Estimate:
    spread = standard_deviation(probability, metadata.weight)
    if group.is_reference or spread < 1e-12:
        return UNKNOWN
    own, theirs = mean_among(probability, group.members, metadata), mean_among(probability, group.reference, metadata)
    return with_error(own.value - theirs.value, float(np.hypot(own.error, theirs.error))).scaled(1 / spread)


def guarded_auc(y: np.ndarray, probability: np.ndarray, metadata: RowMetadata) -> Estimate:
    """Return the AUC with DeLong's interval, widened where a class has few rows."""
    if np.bincount(y, minlength=2).min() < 2:
        return UNKNOWN
    auc = delong_interval(y, probability, metadata.weight)
    return guard_auc(auc, effective_rows(y == 1, metadata), effective_rows(y == 0, metadata))
