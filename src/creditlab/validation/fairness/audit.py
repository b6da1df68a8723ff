"""The audit of one search's decisions by protected group."""

import math
from dataclasses import dataclass, field, replace

import numpy as np
from scipy.special import expit, logit

from ...metrics.significance import UNKNOWN, Estimate
from ...prepare.row_metadata import RowMetadata
from ...scoring.boundaries import lowest_positive
from ...scoring.decisions import APPROVE
from ...scoring.outputs import log_odds
from ..evidence import EvaluatedModel, OutOfFoldPredictions
from ..policy.applicants import StoredApplicants, screen
from ..policy.rows import binary_output, points_scale_of
from .crossed import crossed_columns, most_approved, with_crossed_groups
from .disparities import Disparity, most_affected
from .groups import Group, GroupFigures, decision_figures, groups_of, impact_ratio, with_references, with_scoring
from .proxies import Proxy
from .rivals import Alternative, FairestAlternative


@dataclass(frozen=True)
class Audit:
    """The measurements of every protected group at one cut-off, with proxies and alternative models."""

    label: str
    threshold: float
    points: int | None  # the lowest approved score, if the cut-off is in points
    approval_rate: float  # in cross-validation
    test_approval_rate: float  # NaN without a test set
    groups: list[GroupFigures]  # in cross-validation
    test_ratios: dict[tuple[str, str], Estimate]  # by column and group
    disparities: list[Disparity]
    proxies: list[Proxy]
    used: list[str]  # the features that the model uses
    crossed: list[str]  # the columns of `groups` that cross two protected columns
    alternatives: list[Alternative] = field(default_factory=list)  # the audited model first
    fairest: FairestAlternative | None = None
    final_rows: str = ""  # the rows' name, if it is of final decisions or counts the declined
    lacks_declined: bool = False  # whether the search has declined applicants, but not their protected columns
    unmeasured_rules: int = 0  # how many rules it leaves out, because the stored rows lack their columns

    @property
    def has_test_set(self) -> bool:
        return not math.isnan(self.test_approval_rate)

    @property
    def references(self) -> dict[str, str]:
        return {figures.column: figures.group for figures in self.groups if figures.is_reference}

    @property
    def affected(self) -> Disparity | None:
        """The group that the conclusion is about. It is None if no two groups can be compared."""
        return most_affected(self.disparities)

    def compared(self, *, crossed: bool) -> list[GroupFigures]:
        """Return the crossed groups, or the others, that have an impact ratio and are not a reference."""
        groups = (one for one in self.groups if (one.column in self.crossed) == crossed)
        return [one for one in groups if not one.is_reference and one.impact_ratio.value >= 0]


def is_auditable(evaluated: EvaluatedModel) -> bool:
    """Return whether the model gives PDs, and its search had protected columns."""
    rows = evaluated.validated
    return rows is not None and bool(rows.metadata.protected) and evaluated.summary.task.is_pd


def audit(evaluated: EvaluatedModel, threshold: float | None = None) -> Audit | None:
    """Audit the approvals at `threshold`, or at the search's own. Return None if there is nothing to audit."""
    return Auditor(evaluated).at(threshold) if is_auditable(evaluated) else None


class Auditor:
    """Audits one search at any number of cut-offs. Thresholds are on the search's own PDs, before a recalibration."""

    def __init__(self, evaluated: EvaluatedModel) -> None:
        assert evaluated.validated is not None
        self.evaluated, self.rows, self.test = evaluated, evaluated.validated, evaluated.held_out
        self.final_rows, self._unmeasured, self._approvable = "", 0, np.ones(len(self.rows.y), dtype=bool)
        declined = self.rows.declined
        has_declined = declined is not None and set(declined.metadata.protected) == set(self.rows.metadata.protected)
        self._lacks_declined = declined is not None and not has_declined
        if has_declined or evaluated.model.policy.decisions.has_rules_or_band:
            self._use(StoredApplicants.of(evaluated, has_declined))
        self.crossed = crossed_columns(self.rows.metadata)
        self.groups = groups_of(with_crossed_groups(self.rows.metadata))
        self.test_groups = groups_of(with_crossed_groups(self.test.metadata)) if self._is_tested else []
        self.probability = self.rows.predictions["probability"]
        if len(self.rows.sizes) > 1:
            # Each fold's stored PDs have a calibration of their own, but cut-offs are set on that of the final model.
            self.probability = expit(log_odds(binary_output(evaluated.model), self.rows.predictions["rank"]))

    def _use(self, applicants: StoredApplicants) -> None:
        """Audit the final decisions on these applicants. A referral is not an approval."""
        model, rows, count = self.evaluated.model, applicants.rows, len(applicants.frame)
        screening = screen(model, applicants.frame)
        self._approvable = screening.decide(model, rows.probability(model.policy), threshold=1.0) == APPROVE
        self.rows = OutOfFoldPredictions(
            np.arange(count), [count], rows.y, rows.metadata, {"probability": expit(rows.log_odds)}
        )
        self.final_rows, self._unmeasured = rows.name, len(screening.unmeasured)

    @property
    def _is_tested(self) -> bool:
        return len(self.test.y) > 0 and not self.final_rows

    def approved(self, threshold: float) -> np.ndarray:
        """Return the mask of the cross-validation rows that the cut-off approves."""
        return (self.probability < lowest_positive(threshold)) & self._approvable

    def at(self, threshold: float | None = None, *, scoring: bool = True) -> Audit:
        """Audit one cut-off. Without `scoring`, the slower figures on how well each group is scored are left out."""
        summary, model = self.evaluated.summary, self.evaluated.model
        threshold = threshold or summary.threshold
        assert threshold is not None
        y, metadata, approved = self.rows.y, self.rows.metadata, self.approved(threshold)
        crossed = [group for group in self.groups if group.column in self.crossed]
        groups = with_references(self.groups, most_approved(crossed, approved, metadata))
        figures = [decision_figures(group, y, approved, metadata) for group in groups]
        if scoring:
            pairs = zip(figures, groups, strict=True)
            figures = [with_scoring(one, group, y, self.probability, metadata) for one, group in pairs]
        points = self._points_at(threshold)
        if not self._is_tested:
            approved_in_test = np.zeros(0, dtype=bool)
        elif points is None:
            approved_in_test = self.test.predicted["probability"].to_numpy() < lowest_positive(threshold)
        else:
            approved_in_test = self.test.predicted["points"].to_numpy() >= points
        references = {group.column: group.name for group in groups if group.is_reference}
        validated = _Decisions(groups, approved, metadata)
        tested = _Decisions(with_references(self.test_groups, references), approved_in_test, self.test.metadata)
        return Audit(
            label=summary.label,
            threshold=threshold,
            points=points,
            approval_rate=validated.approval_rate,
            test_approval_rate=tested.approval_rate,
            groups=figures,
            test_ratios={key: tested.ratio(key) for key in tested.groups},
            disparities=self._disparities(figures, references, validated, tested),
            proxies=summary.proxies,
            used=[model.columns[j].name for j in model.used],
            crossed=self.crossed,
            final_rows=self.final_rows,
            lacks_declined=self._lacks_declined,
            unmeasured_rules=self._unmeasured,
        )

    def _points_at(self, threshold: float) -> int | None:
        """Return the lowest approved score if this is a cut-off in points, which lies halfway between two scores."""
        scale = points_scale_of(self.evaluated.model)
        if scale is None or not 0 < threshold < 1:
            return None
        points = float(scale.points(logit(threshold))) + 0.5
        return round(points) if math.isclose(points, round(points), abs_tol=1e-6) else None

    def _disparities(
        self, figures: list[GroupFigures], references: dict[str, str], validated: "_Decisions", tested: "_Decisions"
    ) -> list[Disparity]:
        """Compare each group with its reference. The largest group can be the one that is approved less often."""
        direct, inverted = [], []
        for one in figures:
            if not one.judged or one.is_reference:
                continue
            key, reference, is_crossed = (one.column, one.group), references[one.column], one.column in self.crossed
            if one.impact_ratio.value <= 1 or is_crossed:
                direct.append(Disparity(*key, reference, is_crossed, one.impact_ratio, tested.ratio(key)))
            else:
                ratios = validated.ratio(key, inverted=True), tested.ratio(key, inverted=True)
                inverted.append(Disparity(one.column, reference, one.group, False, *ratios))
        # Some small group is always approved more often by luck, which says nothing about the largest.
        if not all(one.is_crossed for one in direct) or any(one.is_significant for one in inverted):
            inverted = [one for one in inverted if one.is_significant]
        return [one for one in (*direct, *inverted) if not np.isnan(one.ratio.value)]


class _Decisions:
    """The approvals among one set of rows, with its groups by column and name."""

    def __init__(self, groups: list[Group], approved: np.ndarray, metadata: RowMetadata) -> None:
        self.groups = {(group.column, group.name): group for group in groups}
        self.approval_rate = float(np.average(approved, weights=metadata.weight)) if len(approved) else math.nan
        self._approved, self._metadata = approved, metadata

    def ratio(self, key: tuple[str, str], inverted: bool = False) -> Estimate:
        """Return a group's impact ratio, or with `inverted` that of its reference group to it."""
        group = self.groups.get(key)
        if group is None:
            return UNKNOWN
        if inverted:
            group = replace(group, members=group.reference, reference=group.members)
        return impact_ratio(group, self._approved, self._metadata)
