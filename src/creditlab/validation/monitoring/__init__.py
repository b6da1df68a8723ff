"""The checks of new rows against the training data and the validated performance.

Every limit includes an allowance for sampling error.
"""

import pandas as pd

from ...config import MonitorLimits
from ..evidence import EvaluatedModel
from ..fairness.following import followed_ratios
from ..policy.rows import binary_output, unrecalibrated_threshold
from .baseline import Baseline
from .periods import assess_periods
from .results import SCORE, CheckCode, CheckResult, Monitoring
from .rows import LaterSample, ReferenceDistributions
from .scored import MonitoredScores
from .stability import check_stability, columns_frame, score_shares

__all__ = [
    "SCORE",
    "Baseline",
    "CheckCode",
    "CheckResult",
    "LaterSample",
    "Monitoring",
    "ReferenceDistributions",
    "assess",
]


def assess(champion: EvaluatedModel, baseline: Baseline, rows: LaterSample, limits: MonitorLimits) -> Monitoring:
    """Check all the rows together, and each period separately if the rows have periods."""
    scored = MonitoredScores.from_sample(champion, rows)
    subjects = scored.subjects(baseline.distributions)
    readings = check_stability(subjects, limits)
    notes = rows.notes + rows.warnings
    if rows.periods and (undated := int((rows.periods.codes < 0).sum())):
        notes.append(f"{undated:,} rows have no '{rows.periods.column}', so they are in no period.")
    return Monitoring(
        rows=len(rows.coded),
        stability=readings,
        columns=columns_frame(subjects, readings),
        score_shares=score_shares(subjects[0]),
        outcomes=scored.outcomes(baseline.performance, limits, are_booked=rows.booking is not None),
        rows_needed=limits.min_rows,
        notes=notes,
        groups=_approval_ratios(scored),
        decisions=scored.decisions(),
        decisions_before=MonitoredScores.from_sample(champion, baseline.rows).decisions(),
        periods=assess_periods(scored, rows.periods, baseline, limits) if rows.periods else [],
        weighted=rows.metadata.weight is not None,
        of_training_rows=rows.are_training_rows,
        booking=rows.booking,
    )


def _approval_ratios(scored: MonitoredScores) -> pd.DataFrame:
    model, rows = scored.champion.model, scored.rows
    if not rows.metadata.protected or not scored.champion.summary.task.is_pd or rows.is_booked_only:
        return pd.DataFrame()
    approved = model.outputs(rows.coded, scored.scores)["probability"] < binary_output(model)["threshold"]
    return followed_ratios(scored.champion, unrecalibrated_threshold(model), approved, rows.metadata)
