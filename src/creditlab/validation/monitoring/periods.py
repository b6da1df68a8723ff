"""The checks of each period. The periods share one false alarm rate."""

from dataclasses import dataclass, replace

import numpy as np

from ...config import MonitorLimits
from ...data.later.maturity import Maturity, maturity
from ...data.later.periods import Periods
from ...errors import listing
from ...prepare.row_metadata import or_ones
from ..evidence import EvaluatedModel
from .results import CheckResult, Period
from .rows import ReferenceDistributions
from .scored import MonitoredScores
from .stability import check_stability


@dataclass(frozen=True)
class OverTime:
    """The checked periods, and the rows whose outcomes can be used."""

    periods: list[Period]
    complete: np.ndarray  # the mask of the rows in periods with complete outcomes
    notes: list[str]


def assess_periods(
    scored: MonitoredScores, periods: Periods, reference: ReferenceDistributions, limits: MonitorLimits
) -> OverTime:
    """Check each period's stability, and its outcomes if they are complete."""
    dated = periods.codes >= 0
    # A period can be empty here, if all of its rows had a weight of 0.
    codes, positions, rows = np.unique(periods.codes[dated], return_inverse=True, return_counts=True)
    # Bonferroni's correction: a false alarm in any period should be as rare as one in a single file.
    each = replace(limits, alpha=limits.alpha / max(int((rows >= limits.min_rows).sum()), 1))
    lacking = np.bincount(positions, ~scored.rows.has_outcome[dated])
    mature = maturity(
        rows, lacking, rarer_rate=_rarer_rate(scored.champion), alpha=each.alpha, least_rows=limits.min_rows
    )
    weight = or_ones(scored.rows.metadata.weight, len(dated))
    assessed = []
    for code, awaiting in zip(codes, mature.awaiting.tolist(), strict=True):
        members = periods.codes == code
        share = float(weight[members].sum() / weight.sum())
        period = _period(periods.names[code], scored.take(members), reference, each, awaiting=awaiting, share=share)
        assessed.append(period)
    notes = _outcome_notes(assessed, mature) if len(scored.rows.y) else []
    if not dated.all():
        notes.append(
            f"{(~dated).sum():,} rows have no '{periods.column}'. They are used only to check overall stability."
        )
    return OverTime(assessed, np.isin(periods.codes, codes[~mature.awaiting]), notes)


def _period(
    name: str,
    scored: MonitoredScores,
    reference: ReferenceDistributions,
    limits: MonitorLimits,
    *,
    awaiting: bool,
    share: float,
) -> Period:
    def dated(readings: list[CheckResult]) -> list[CheckResult]:
        return [replace(one, period=name) for one in readings]

    outcomes = None if awaiting else scored.outcomes(limits)
    return Period(
        name=name,
        rows=len(scored.scores),
        share=share,
        with_outcome=float(scored.rows.has_outcome.mean()),
        awaits_outcomes=awaiting,
        too_few_rows=len(scored.scores) < limits.min_rows,
        stability=dated(check_stability(scored.subjects(reference), limits)),
        decisions=scored.decisions(),
        outcomes=replace(outcomes, readings=dated(outcomes.readings)) if outcomes else None,
    )


def _rarer_rate(champion: EvaluatedModel) -> float:
    """Return the share of the rarest class in the test set, or one half for a numeric target."""
    strata = champion.summary.task.strata(champion.held_out.y)
    return 0.5 if strata is None else float(np.bincount(strata, champion.held_out.metadata.weight).min() / len(strata))


def _outcome_notes(periods: list[Period], mature: Maturity) -> list[str]:
    notes = []
    if partly := [period.name for period in periods if period.awaits_outcomes and period.with_outcome]:
        notes.append(
            f"Only some outcomes are known in {listing(partly, 6)}. The first outcomes to be known are a biased "
            "sample, so they were not used."
        )
    if mature.usual_lack:
        notes.append(
            f"Even in the most complete period, {mature.usual_lack:.1%} of the outcomes are missing. They are assumed "
            "to stay unknown, as for declined applicants. If they will be known later, the observed rates are biased."
        )
    return notes
