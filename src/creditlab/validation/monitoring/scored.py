"""New rows with the champion's scores, and what is judged of them."""

from dataclasses import dataclass, replace

import numpy as np

from ...config import MonitorLimits
from ...scoring import StoredModel
from ...scoring.outputs import output_columns
from ..evidence import EvaluatedModel
from .outcomes import assess_outcomes, served_predictions
from .results import SCORE, Decisions, OutcomeChecks
from .rows import LaterSample, ReferenceDistributions
from .stability import MonitoredVariable


@dataclass(frozen=True)
class MonitoredScores:
    champion: EvaluatedModel
    rows: LaterSample
    scores: np.ndarray  # raw

    @classmethod
    def from_sample(cls, champion: EvaluatedModel, rows: LaterSample) -> "MonitoredScores":
        return cls(champion, rows, champion.model.pipeline.score(rows.coded))

    def take(self, kept: np.ndarray) -> "MonitoredScores":
        """Only the rows in this mask."""
        return replace(self, rows=self.rows.take(kept), scores=self.scores[kept])

    def subjects(self, frozen: ReferenceDistributions) -> list[MonitoredVariable]:
        """The score, and then each column that the model uses."""
        model, coded, weight = self.champion.model, self.rows.coded, self.rows.metadata.weight
        return [
            MonitoredVariable(SCORE, frozen.score, first_output(model, self.scores), weight),
            *(MonitoredVariable(model.columns[j].name, frozen.columns[j], coded[:, j], weight) for j in model.used),
        ]

    def outcomes(self, limits: MonitorLimits) -> OutcomeChecks | None:
        rows, known = self.rows, self.rows.has_outcome
        if not len(rows.y):
            return None
        predictions = served_predictions(self.champion, rows.coded[known], self.scores[known])
        return assess_outcomes(self.champion, rows.y, predictions, rows.metadata.take(known), limits)

    def decisions(self) -> Decisions | None:
        """None for any task but two classes."""
        if self.champion.model.output["task"] != "binary":
            return None
        served, weight = served_predictions(self.champion, self.rows.coded, self.scores), self.rows.metadata.weight
        return Decisions(
            approval_rate=float(np.average(served["y_pred"] == 0, weights=weight)),
            predicted=float(np.average(served["probability"], weights=weight)),
        )


def first_output(model: StoredModel, scores: np.ndarray) -> np.ndarray:
    """The monitored score. It is taken before any policy, as the frozen one was: a recalibration is no drift."""
    return next(iter(output_columns(model.output, scores).values())).astype(float)
