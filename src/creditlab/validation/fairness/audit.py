"""The audit of one search's decisions by protected group."""

from dataclasses import dataclass, field

import numpy as np

from ...metrics.significance import Estimate
from ...scoring.boundaries import lowest_positive
from ..evidence import EvaluatedModel
from .alternatives import Alternative
from .crossed import crossed_columns, most_approved, with_crossed_groups
from .groups import GroupFigures, group_figures, groups_of, impact_ratio
from .proxies import Proxy


@dataclass(frozen=True)
class Audit:
    """The measurements of every protected group at one cut-off, with proxies and alternative models."""

    label: str
    threshold: float
    approval_rate: float
    groups: list[GroupFigures]  # in cross-validation
    test_ratios: dict[tuple[str, str], Estimate]  # by column and group
    proxies: list[Proxy]
    used: list[str]  # the features that the model uses
    crossed: list[str] = field(default_factory=list)  # the columns of `groups` that cross two protected columns
    alternatives: list[Alternative] = field(default_factory=list)  # the audited model first

    @property
    def references(self) -> dict[str, str]:
        return references_of(self.groups)

    def compared(self, *, crossed: bool) -> list[GroupFigures]:
        """Return the crossed groups, or the others, that have an impact ratio and are not a reference."""
        groups = (one for one in self.groups if (one.column in self.crossed) == crossed)
        return [one for one in groups if not one.is_reference and one.impact_ratio.value >= 0]


def references_of(groups: list[GroupFigures]) -> dict[str, str]:
    return {figures.column: figures.group for figures in groups if figures.is_reference}


def audit(evaluated: EvaluatedModel, threshold: float | None = None) -> Audit | None:
    """Audit the approvals at `threshold`, or at the search's own. Return None if there is nothing to audit."""
    rows, test, summary = evaluated.validated, evaluated.held_out, evaluated.summary
    threshold = threshold or summary.threshold
    if rows is None or not rows.metadata.protected or threshold is None or not summary.task.is_pd:
        return None
    probability = rows.predictions["probability"]
    approved = probability < lowest_positive(threshold)
    crossed = crossed_columns(rows.metadata)
    metadata, test_metadata = with_crossed_groups(rows.metadata), with_crossed_groups(test.metadata)
    groups = group_figures(rows.y, probability, approved, metadata, most_approved(crossed, approved, metadata))
    approved_in_test = test.predictions["probability"] < lowest_positive(threshold)
    return Audit(
        label=summary.label,
        threshold=threshold,
        approval_rate=float(np.average(approved, weights=rows.metadata.weight)),
        groups=groups,
        test_ratios={
            (group.column, group.name): impact_ratio(group, approved_in_test, test_metadata)
            for group in groups_of(test_metadata, references_of(groups))
        },
        proxies=summary.proxies,
        used=[evaluated.model.columns[j].name for j in evaluated.model.used],
        crossed=crossed,
    )
