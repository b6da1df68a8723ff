"""New rows together with the champion's scores."""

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
    """Rows that are scored once, and then checked as a whole and by period."""

    champion: EvaluatedModel
    rows: LaterSample
    scores: np.ndarray  # raw

    @classmethod
    def from_sample(cls, champion: EvaluatedModel, rows: LaterSample) -> "MonitoredScores":
        return cls(champion, rows, champion.model.pipeline.score(rows.coded))

    def take(self, kept: np.ndarray) -> "MonitoredScores":
        """Return the rows in the mask `kept`."""
        return replace(self, rows=self.rows.take(kept), scores=self.scores[kept])

    def subjects(self, reference: ReferenceDistributions) -> list[MonitoredVariable]:
        """Return the score, followed by each feature that the model uses."""
        model, coded, weight = self.champion.model, self.rows.coded, self.rows.metadata.weight
        return [
            MonitoredVariable(SCORE, reference.score, first_output(model, self.scores), weight),
            *(MonitoredVariable(model.columns[j].name, reference.columns[j], coded[:, j], weight) for j in model.used),
        ]

    def outcomes(self, limits: MonitorLimits) -> OutcomeChecks | None:
        """Check the rows that have an outcome, or return None if there are none."""
        rows, known = self.rows, self.rows.has_outcome
        if not len(rows.y):
            return None
        predictions = served_predictions(self.champion, rows.coded[known], self.scores[known])
        return assess_outcomes(self.champion, rows.y, predictions, rows.metadata.take(known), limits)

    def decisions(self) -> Decisions | None:
        """Return the approval rate and the mean PD, or None if the task is not binary."""
        if self.champion.model.output["task"] != "binary":
            return None
        served, weight = served_predictions(self.champion, self.rows.coded, self.scores), self.rows.metadata.weight
        return Decisions(
            approval_rate=float(np.average(served["y_pred"] == 0, weights=weight)),
            predicted=float(np.average(served["probability"], weights=weight)),
        )


def first_output(model: StoredModel, scores: np.ndarray) -> np.ndarray:
    """Return the monitored score. Like its reference it ignores the policy, so a recalibration is not seen as drift."""
    return next(iter(output_columns(model.output, scores).values())).astype(float)
