"""The checks of new rows against the training data and the validated performance.

Every limit includes an allowance for sampling error.
"""

import pandas as pd

from ...config import MonitorLimits
from ..evidence import EvaluatedModel
from ..fairness.following import followed_ratios
from ..policy.rows import unrecalibrated_threshold
from .periods import assess_periods
from .results import SCORE, CheckCode, CheckResult, Monitoring
from .rows import LaterSample, ReferenceDistributions, held_out_rows
from .scored import MonitoredScores
from .stability import check_stability, columns_frame, score_shares

__all__ = ["SCORE", "CheckCode", "CheckResult", "LaterSample", "Monitoring", "ReferenceDistributions", "assess"]

_MAY_BE_BIASED = (
    "If the missing outcomes will be known later, the known ones are a biased sample. "
    "Monitor by month to leave out the months whose outcomes are incomplete."
)


def assess(
    champion: EvaluatedModel, reference: ReferenceDistributions, rows: LaterSample, limits: MonitorLimits
) -> Monitoring:
    """Check all the rows together, and each period separately if the rows have periods."""
    scored = MonitoredScores.from_sample(champion, rows)
    subjects = scored.subjects(reference)
    readings = check_stability(subjects, limits)
    if rows.periods:
        over_time = assess_periods(scored, rows.periods, reference, limits)
        periods, notes = over_time.periods, over_time.notes
        outcomes = scored.take(over_time.complete).outcomes(limits)
    else:
        periods, notes = [], [_MAY_BE_BIASED] if 0 < len(rows.y) < len(rows.coded) else []
        outcomes = scored.outcomes(limits)
    return Monitoring(
        rows=len(rows.coded),
        stability=readings,
        columns=columns_frame(subjects, readings),
        score_shares=score_shares(subjects[0]),
        outcomes=outcomes,
        rows_needed=limits.min_rows,
        notes=rows.notes + notes + rows.warnings,
        groups=_approval_ratios(scored),
        decisions=scored.decisions(),
        decisions_before=MonitoredScores.from_sample(champion, held_out_rows(champion)).decisions(),
        periods=periods,
        weighted=rows.metadata.weight is not None,
    )


def _approval_ratios(scored: MonitoredScores) -> pd.DataFrame:
    model, rows = scored.champion.model, scored.rows
    if not rows.metadata.protected or model.output["task"] != "binary":
        return pd.DataFrame()
    approved = model.outputs(rows.coded, scored.scores)["probability"] < model.output["threshold"]
    return followed_ratios(scored.champion, unrecalibrated_threshold(model), approved, rows.metadata)
