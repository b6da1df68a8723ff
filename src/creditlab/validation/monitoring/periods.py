"""The checks of each period. The periods share one false alarm rate."""

from dataclasses import replace

import numpy as np

from ...config import MonitorLimits
from ...data.later.periods import Periods
from ...prepare.row_metadata import or_ones
from .baseline import Baseline
from .results import CheckResult, Period
from .scored import MonitoredScores
from .stability import check_stability


def assess_periods(
    scored: MonitoredScores, periods: Periods, baseline: Baseline, limits: MonitorLimits
) -> list[Period]:
    """Check each period's stability, and its outcomes if they are complete."""
    # A period can be empty here, if all of its rows had a weight of 0.
    codes, rows = np.unique(periods.codes[periods.codes >= 0], return_counts=True)
    # Bonferroni's correction: a false alarm in any period should be as rare as one in a single file.
    each = replace(limits, alpha=limits.alpha / max(int((rows >= limits.min_rows).sum()), 1))
    weight = or_ones(scored.rows.metadata.weight, len(periods.codes))
    assessed = []
    for code in codes:
        members = periods.codes == code
        share = float(weight[members].sum() / weight.sum())
        assessed.append(_period(periods.names[code], scored.take(members), baseline, each, share))
    return assessed


def _period(name: str, scored: MonitoredScores, baseline: Baseline, limits: MonitorLimits, share: float) -> Period:
    def dated(readings: list[CheckResult]) -> list[CheckResult]:
        return [replace(one, period=name) for one in readings]

    outcomes = scored.outcomes(baseline.performance, limits)
    return Period(
        name=name,
        rows=len(scored.scores),
        share=share,
        with_outcome=float(scored.rows.has_outcome.mean()),
        awaits_outcomes=outcomes is None,
        too_few_rows=len(scored.scores) < limits.min_rows,
        stability=dated(check_stability(scored.subjects(baseline.distributions), limits)),
        decisions=scored.decisions(),
        outcomes=replace(outcomes, readings=dated(outcomes.readings)) if outcomes else None,
    )
