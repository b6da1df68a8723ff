"""New rows against what was frozen at training. A limit fails only when it is passed beyond chance."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from ...config import MonitorLimits
from ...data.dataset import Dataset
from ...errors import UserError
from ...metrics.stability import Distribution
from ...prepare.side import NO_SIDE, Side
from ...scoring.outputs import output_columns
from ..evidence import Candidate
from ..fairness.following import followed_ratios
from ..policy.rows import unrecalibrated_threshold
from .outcomes import assess_outcomes, served_predictions
from .readings import SCORE, Monitoring, Reading
from .stability import Subject, columns_frame, score_shares, stability_readings

__all__ = ["SCORE", "Frozen", "Monitoring", "NewRows", "Reading", "assess"]


@dataclass(frozen=True)
class Frozen:
    """What new rows are compared with."""

    columns: list[Distribution]  # of the training rows, in the model's order
    score: Distribution  # of the test rows: on its own training rows a model's scores are more extreme

    @classmethod
    def of(cls, dataset: Dataset, predicted: pd.DataFrame) -> "Frozen":
        columns = [
            Distribution.learn(values, len(column.levels) if column.nominal else None, dataset.train.weight)
            for column, values in zip(dataset.train.columns, dataset.train.coded.T, strict=True)
        ]
        return cls(columns, Distribution.learn(predicted.iloc[:, 0].to_numpy(float), weight=dataset.test_side.weight))


@dataclass(frozen=True)
class NewRows:
    coded: np.ndarray  # rows x the model's columns
    y: np.ndarray  # of the rows that have an outcome
    has_outcome: np.ndarray
    side: Side = NO_SIDE
    notes: list[str] = field(default_factory=list)  # on the outcomes
    warnings: list[str] = field(default_factory=list)  # on the rows themselves
    other_scores: dict[str, np.ndarray] = field(default_factory=dict)  # other models' raw scores

    def weighed(self) -> "NewRows":
        """Without rows of weight 0, and with the others' weights scaled to a mean of 1."""
        if self.side.weight is None:
            return self
        kept = self.side.weight > 0
        if not kept.any():
            raise UserError("Every new row has a weight of 0. Mend the weights, or remove their column.")
        side = replace(self.side, weight=self.side.weight / self.side.weight[kept].mean()).take(kept)
        return replace(
            self,
            coded=self.coded[kept],
            y=self.y[kept[self.has_outcome]],
            has_outcome=self.has_outcome[kept],
            side=side,
            other_scores={key: scores[kept] for key, scores in self.other_scores.items()},
        )


def assess(champion: Candidate, frozen: Frozen, rows: NewRows, limits: MonitorLimits) -> Monitoring:
    model, weight = champion.model, rows.side.weight
    scores = model.pipeline.score(rows.coded)
    # Before any policy, as the frozen scores were: a recalibration is no drift.
    first_output = next(iter(output_columns(model.output, scores).values()))
    score = Subject(SCORE, frozen.score, first_output.astype(float), weight)
    subjects = [
        score,
        *(Subject(model.columns[j].name, frozen.columns[j], rows.coded[:, j], weight) for j in model.used),
    ]
    readings = stability_readings(subjects, limits)
    outcomes = None
    if len(rows.y):
        known = rows.has_outcome
        predictions = served_predictions(champion, rows.coded[known], scores[known])
        outcomes = assess_outcomes(champion, rows.y, predictions, rows.side.take(known), limits)
    return Monitoring(
        rows=len(scores),
        stability=readings,
        columns=columns_frame(subjects, readings),
        score_shares=score_shares(score),
        outcomes=outcomes,
        rows_needed=limits.min_rows,
        notes=rows.notes + rows.warnings,
        groups=_approval_ratios(champion, rows, scores),
    )


def _approval_ratios(champion: Candidate, rows: NewRows, scores: np.ndarray) -> pd.DataFrame:
    model = champion.model
    if not rows.side.protected or model.output["task"] != "binary":
        return pd.DataFrame()
    approved = model.outputs(rows.coded, scores)["probability"] < model.output["threshold"]
    return followed_ratios(champion, unrecalibrated_threshold(model), approved, rows.side)
