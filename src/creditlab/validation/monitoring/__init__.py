"""The checks of new rows against the training data and the validated performance.

Every limit includes an allowance for sampling error.
"""

from ...config import MonitorLimits
from ..evidence import EvaluatedModel
from .baseline import Baseline
from .groups import impact_ratios
from .periods import assess_periods
from .results import SCORE, CheckCode, CheckResult, Monitoring
from .rows import LaterSample, ReferenceDistributions
from .scored import MonitoredScores
from .stability import check_stability, columns_frame, score_shares
from .trends import check_latest, trends_of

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
    """Check all the rows together, and if they have periods, each period and the latest ones together."""
    scored = MonitoredScores.from_sample(champion, rows)
    subjects = scored.subjects(baseline.distributions)
    readings = check_stability(subjects, limits)
    notes = rows.notes + rows.warnings
    if rows.periods and (undated := int((rows.periods.codes < 0).sum())):
        notes.append(f"{undated:,} rows have no '{rows.periods.column}', so they are in no period.")
    # Booked loans have few defaults, so their ranking's check accepts more false alarms in order to notice a loss.
    outcomes = scored.outcomes(baseline.performance, limits, limits.booked_alpha if rows.booking else None)
    periods = assess_periods(scored, rows.periods, baseline, limits) if rows.periods else []
    is_over_time = rows.periods is not None and rows.periods.are_times
    trends = trends_of(scored, periods, outcomes) if outcomes and is_over_time else {}
    return Monitoring(
        rows=len(rows.coded),
        stability=readings,
        columns=columns_frame(subjects, readings),
        score_shares=score_shares(subjects[0]),
        outcomes=outcomes,
        rows_needed=limits.min_rows,
        notes=notes,
        groups=impact_ratios(scored),
        decisions=scored.decisions(),
        decisions_before=MonitoredScores.from_sample(champion, baseline.rows).decisions(),
        final_decisions=rows.final_decisions("these rows", champion.model, scored.scores),
        periods=periods,
        weighted=rows.metadata.weight is not None,
        of_training_rows=rows.are_training_rows,
        booking=rows.booking,
        is_over_time=is_over_time,
        trends=trends,
        latest=check_latest(scored, trends, baseline, limits),
    )
