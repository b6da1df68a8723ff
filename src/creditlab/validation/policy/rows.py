"""Scored rows with outcomes, and their weighted means with intervals."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import cast

import numpy as np
from scipy.special import expit, logit

from ...metrics.shares import mean_among, share_among
from ...metrics.significance import Estimate
from ...prepare.row_metadata import RowMetadata, or_ones
from ...scoring import StoredModel
from ...scoring.outputs import BinaryOutput, log_odds
from ...scoring.policy import PointsScale, Policy
from ...scoring.scorers.scorecard import ScorecardState
from ..evidence import EvaluatedModel, HoldoutSet, OutOfFoldPredictions
from ..stored_applicants import DeclinedApplicants
from .final_decisions import NO_OUTCOME, FinalDecisions


@dataclass(frozen=True)
class ScoredRows:
    """Rows with their outcomes and the model's scores before any policy. Each array has one entry for each row."""

    name: str  # completes a sentence, as in "the test set"
    y: np.ndarray
    metadata: RowMetadata
    log_odds: np.ndarray
    points: np.ndarray | None = None  # of a scorecard
    rivals: Mapping[str, np.ndarray] = field(default_factory=dict)  # other scores by label; higher is riskier
    booked: bool = False  # whether these are approved loans only, so that no share of them is an approval rate
    applicants: "ScoredRows | None" = None  # the rows that give approval rates, if these do not; their `y` is unused
    highest_known: float = 1.0  # with booked loans, the PD from which there are no outcomes
    declined: "Declined | None" = None  # the applicants whom the policy of that time declined
    final_decisions: FinalDecisions | None = None  # of the whole later file that these rows come from

    @classmethod
    def from_scores(
        cls,
        name: str,
        model: StoredModel,
        y: np.ndarray,
        metadata: RowMetadata,
        scores: np.ndarray,
        points: np.ndarray | None,
    ) -> "ScoredRows":
        """Build the rows from raw scores. If a scorecard's `points` are not given, they are derived from the odds."""
        odds = log_odds(binary_output(model), scores)
        scale = points_scale_of(model)
        if scale and points is None:
            points = np.rint(scale.points(odds))
        return cls(name, y, metadata, odds, points)

    @classmethod
    def from_coded(
        cls, name: str, model: StoredModel, y: np.ndarray, metadata: RowMetadata, coded: np.ndarray
    ) -> "ScoredRows":
        """Score rows that `model` has read."""
        scores = model.pipeline.score(coded)
        return cls.from_scores(name, model, y, metadata, scores, model.outputs(coded, scores).get("points"))

    @property
    def weight(self) -> np.ndarray:
        return or_ones(self.metadata.weight, len(self.y))

    @cached_property
    def door(self) -> "ScoredRows":
        """All who came through the door: these rows, and then the declined, whose `y` is `NO_OUTCOME`."""
        if self.declined is None:
            return self
        theirs, share = self.declined.rows, self.declined.share
        weight = np.append((1 - share) * self.weight / self.weight.sum(), share * theirs.weight / theirs.weight.sum())
        ours, groups = self.metadata.protected, self.metadata.groups
        if groups is not None:
            groups = np.append(groups, groups.max() + 1 + np.arange(len(theirs.y)))
        protected = {
            name: np.append(ours[name], own) for name, own in theirs.metadata.protected.items() if name in ours
        }
        metadata = RowMetadata(weight * len(weight), groups, protected=protected)
        points = None if self.points is None or theirs.points is None else np.append(self.points, theirs.points)
        return ScoredRows(
            self.name, np.append(self.y, theirs.y), metadata, np.append(self.log_odds, theirs.log_odds), points
        )

    @property
    def has_approval_rate(self) -> bool:
        return not self.booked or self.applicants is not None

    @property
    def can_measure_profit(self) -> bool:
        """Whether the rows have an exposure and a margin, so that profit can be calculated."""
        return self.metadata.gain is not None

    def probability(self, policy: Policy) -> np.ndarray:
        return expit(policy.log_odds(self.log_odds, self.points))

    def mean(self, values: np.ndarray) -> Estimate:
        return mean_among(values, np.ones(len(values), dtype=bool), self.metadata)

    def share(self, events: np.ndarray, among: np.ndarray) -> Estimate:
        return share_among(events, among, self.metadata)


@dataclass(frozen=True)
class Declined:
    """Declined applicants, as one model scores them."""

    rows: ScoredRows
    share: float  # of all applicants
    apparent_log_odds: np.ndarray

    @classmethod
    def scored(cls, model: StoredModel, stored: DeclinedApplicants, by_another: bool = False) -> "Declined":
        """Score them by the model of the search that stored them, or `by_another`, which may raise `BadInput`."""
        scores = model.pipeline.score(model.read(stored.frame)) if by_another else stored.scores
        y = np.full(len(scores), NO_OUTCOME)
        rows = ScoredRows.from_scores("the declined", model, y, stored.metadata, scores, None)
        return cls(rows, stored.share, stored.apparent_log_odds)


def cross_validation_rows(model: StoredModel, rows: OutOfFoldPredictions | None) -> ScoredRows:
    """Return a binary search's cross-validation rows, with the benchmarks' scores to compare with."""
    assert rows is not None
    scored = ScoredRows.from_scores(
        "the cross-validation rows", model, rows.y, rows.metadata, rows.predictions["rank"], None
    )
    declined = Declined.scored(model, rows.declined) if rows.declined else None
    return replace(scored, rivals={key: one["rank"] for key, one in rows.benchmarks.items()}, declined=declined)


def holdout_rows(model: StoredModel, rows: HoldoutSet) -> ScoredRows:
    """Return a binary search's test set, with the benchmarks' scores to compare with."""
    points = rows.predicted["points"].to_numpy() if "points" in rows.predicted else None
    scored = ScoredRows.from_scores("the test set", model, rows.y, rows.metadata, rows.predictions["rank"], points)
    return replace(scored, rivals={key: one["rank"] for key, one in rows.benchmarks.items()})


def own_samples(evaluated: EvaluatedModel) -> list[ScoredRows]:
    """Return a binary search's cross-validation rows, and then its test set if it has one."""
    model = evaluated.model
    validated = cross_validation_rows(model, evaluated.validated)
    tested = [holdout_rows(model, evaluated.held_out)] if evaluated.summary.has_test_set else []
    return [validated, *(replace(rows, declined=validated.declined) for rows in tested)]


def binary_output(model: StoredModel) -> BinaryOutput:
    assert model.output["task"] == "binary"
    return model.output


def unrecalibrated_threshold(model: StoredModel) -> float | None:
    """Return the cut-off on the search's original probabilities that gives the same decisions as `model`."""
    if model.output["task"] != "binary":
        return None
    policy, threshold = model.policy, model.output["threshold"]
    if (points := policy.lowest_approved(threshold)) is not None:
        threshold = policy.threshold_at(points)  # whole points decide, so only the nearest such cut-off matters
    return unrecalibrated(policy, threshold)


def unrecalibrated(policy: Policy, probability: float) -> float:
    """Return the PD of the search's own model that the policy turns into `probability`."""
    line = policy.recalibration
    return float(expit((logit(probability) - line.shift) / line.slope)) if line else probability


def points_scale_of(model: StoredModel) -> PointsScale | None:
    if model.pipeline.state["kind"] != "scorecard":
        return None
    state = cast(ScorecardState, model.pipeline.state)
    return PointsScale(state["base_score"], state["base_odds"], state["points_to_double"])
