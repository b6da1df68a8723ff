"""The inputs of monitoring: the reference distributions from training, and the new rows."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from ...data.dataset import Dataset
from ...data.later.booking import Booking
from ...data.later.periods import Periods
from ...errors import UserError
from ...metrics.stability import Distribution
from ...prepare.row_metadata import NO_METADATA, RowMetadata
from ...scoring import StoredModel
from ...scoring.outputs import output_columns
from ..evidence import EvaluatedModel
from ..policy.applicants import screen, with_benchmarks
from ..policy.final_decisions import NO_OUTCOME, FinalDecisions, Screening
from ..policy.rows import Declined, ScoredRows


@dataclass(frozen=True)
class ReferenceDistributions:
    """The distributions that new rows are compared with."""

    columns: list[Distribution]  # of the training rows, in the model's order
    score: Distribution  # of the test set or the folds, because scores on the training rows are more extreme

    @classmethod
    def from_model(cls, dataset: Dataset, evaluated: EvaluatedModel) -> "ReferenceDistributions":
        """Learn the distributions of a search's winner, with or without a test set."""
        own, sample = evaluated.examples, evaluated.sample
        scores = first_output(evaluated.model, sample.expected_scores) if sample else own.predicted.iloc[:, 0]
        train = dataset.train
        return cls.learn(evaluated.model, train.coded, train.weight, np.asarray(scores, float), own.metadata.weight)

    @classmethod
    def learn(
        cls,
        model: StoredModel,
        coded: np.ndarray,
        weight: np.ndarray | None,
        scores: np.ndarray,
        score_weight: np.ndarray | None,
    ) -> "ReferenceDistributions":
        columns = [
            Distribution.learn(values, len(column.levels) if column.nominal else None, weight)
            for column, values in zip(model.columns, coded.T, strict=True)
        ]
        return cls(columns, Distribution.learn(scores, weight=score_weight))


@dataclass(frozen=True)
class LaterSample:
    """Rows from after the search, as the model reads them, with the outcomes that are known."""

    coded: np.ndarray  # rows x the model's columns
    y: np.ndarray  # of the rows that have an outcome
    has_outcome: np.ndarray
    metadata: RowMetadata = NO_METADATA
    notes: list[str] = field(default_factory=list)  # about the outcomes
    warnings: list[str] = field(default_factory=list)  # about the rows themselves
    other_scores: dict[str, np.ndarray] = field(default_factory=dict)  # other models' raw scores
    # The cells that hold a new category, with NaN elsewhere. Columns without new categories are left out.
    new_levels: pd.DataFrame = field(default_factory=pd.DataFrame)
    periods: Periods | None = None
    are_training_rows: bool = False
    booking: Booking | None = None  # if only the approved have outcomes
    mature: np.ndarray | None = None  # the mask of the rows in complete periods; None means all
    approved: np.ndarray | None = None  # the mask of the rows under the cut-off of `booking`; None means all
    common_threshold: float | None = None  # if the declined are absent, the PD under which no period lacks applicants
    expected_scores: np.ndarray | None = None  # only for training rows, whose own scores may be too extreme
    screening: Screening | None = None  # by the rules and flags of a model of default

    def scores(self, model: StoredModel) -> np.ndarray:
        """Return the raw scores of the rows."""
        return model.pipeline.score(self.coded) if self.expected_scores is None else self.expected_scores

    def outcomes_among(self, kept: np.ndarray | None) -> np.ndarray:
        """Return every row's outcome, or `NO_OUTCOME` if it has none or is outside the mask `kept`."""
        y = np.full(len(self.coded), NO_OUTCOME)
        y[self.has_outcome] = self.y
        return y if kept is None else np.where(kept, y, NO_OUTCOME)

    def final_decisions(self, name: str, model: StoredModel, scores: np.ndarray | None = None) -> FinalDecisions | None:
        """Measure the model's whole policy, unless these are booked loans only. Give the raw `scores` if known."""
        if self.screening is None or self.is_booked_only:
            return None
        y = self.outcomes_among(self.mature)
        probability = model.outputs(self.coded, self.scores(model) if scores is None else scores)["probability"]
        return FinalDecisions.measure(name, model, self.screening, probability, y, self.metadata)

    @property
    def usable(self) -> np.ndarray:
        """The mask of the rows whose outcomes can be used."""
        return np.all([self.has_outcome, *(mask for mask in (self.mature, self.approved) if mask is not None)], axis=0)

    @property
    def is_booked_only(self) -> bool:
        """Whether the declined applicants are absent, so that no share of these rows is an approval rate."""
        return self.booking is not None and not self.booking.has_declined

    def in_periods(self, names: Sequence[str]) -> np.ndarray:
        """Return the mask of the rows in these periods, or of all rows if none is named."""
        if self.periods is None or not names:
            return np.ones(len(self.coded), dtype=bool)
        return np.isin(self.periods.codes, [self.periods.names.index(name) for name in names])

    def take(self, kept: np.ndarray) -> "LaterSample":
        """Return the rows in the mask `kept`."""
        return replace(
            self,
            coded=self.coded[kept],
            y=self.y[kept[self.has_outcome]],
            has_outcome=self.has_outcome[kept],
            metadata=self.metadata.take(kept),
            other_scores={key: scores[kept] for key, scores in self.other_scores.items()},
            new_levels=self.new_levels.reindex(np.flatnonzero(kept)).reset_index(drop=True),
            periods=self.periods.take(kept) if self.periods else None,
            mature=None if self.mature is None else self.mature[kept],
            approved=None if self.approved is None else self.approved[kept],
            expected_scores=None if self.expected_scores is None else self.expected_scores[kept],
            screening=self.screening and self.screening.take(kept),
        )

    def as_selected(self) -> "LaterSample":
        """Leave out the few booked loans above the cut-off, so that the rows are selected like their baseline."""
        if not self.is_booked_only or self.approved is None:
            return self
        if not self.approved.any():
            raise UserError("No row has a PD under the cut-off, so these are not booked loans. Remove data.booked.")
        return self.take(self.approved)

    def weighed(self) -> "LaterSample":
        """Drop the rows of weight 0, and scale the other weights to a mean of 1."""
        if self.metadata.weight is None:
            return self
        kept = self.metadata.weight > 0
        if not kept.any():
            raise UserError("Every new row has a weight of 0. Fix the weights, or remove their column.")
        metadata = replace(self.metadata, weight=self.metadata.weight / self.metadata.weight[kept].mean())
        return replace(self, metadata=metadata).take(kept)


def comparable_rows(model: StoredModel, rows: LaterSample, threshold: float | None) -> np.ndarray:
    """Return the mask of the rows whose stability is checked: those under `threshold` that no rule stops, if any."""
    everyone = np.ones(len(rows.coded), dtype=bool)
    if threshold is None:
        return everyone
    under = model.outputs(rows.coded, rows.scores(model))["probability"] < threshold
    if rows.screening:
        under &= ~rows.screening.caught.any(axis=1)
    return under if under.any() else everyone


def example_rows(champion: EvaluatedModel, with_declined: bool = False) -> LaterSample:
    """Return the champion's test set, or else its sample of training rows, in the same form as new rows."""
    model, own = champion.model, champion.examples
    scores = champion.sample.expected_scores if champion.sample else None
    frame, metadata = with_benchmarks(own.frame, own.metadata, champion), own.metadata
    if with_declined and champion.validated and (declined := champion.validated.declined):
        frame = pd.concat([frame, with_benchmarks(declined.frame, declined.metadata, champion)], ignore_index=True)
        theirs = Declined.scored(model, declined)
        metadata = ScoredRows("", own.y, metadata, np.zeros(len(own.y)), declined=theirs).door.metadata
        scores = None if scores is None else np.append(scores, declined.scores)
    screening = screen(model, frame) if model.policy.decisions.rules else None
    has_outcome = np.arange(len(frame)) < len(own.y)
    return LaterSample(model.read(frame), own.y, has_outcome, metadata, expected_scores=scores, screening=screening)


def first_output(model: StoredModel, scores: np.ndarray) -> np.ndarray:
    """Return the monitored score. Like its reference it ignores the policy, so a recalibration is not seen as drift."""
    return next(iter(output_columns(model.output, scores).values())).astype(float)
