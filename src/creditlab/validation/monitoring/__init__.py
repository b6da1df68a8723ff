"""New rows against what was frozen at training. A limit fails only when it is passed beyond chance."""


import numpy as np
import pandas as pd

from ...config import MonitorLimits
from ...scoring.outputs import output_columns
from ..evidence import Candidate
from ..fairness.following import followed_ratios
from ..policy.rows import unrecalibrated_threshold
from .outcomes import assess_outcomes, served_predictions
from .readings import SCORE, Monitoring, Reading
from .rows import Frozen, NewRows
from .stability import Subject, columns_frame, score_shares, stability_readings

__all__ = ["SCORE", "Frozen", "Monitoring", "NewRows", "Reading", "assess"]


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
