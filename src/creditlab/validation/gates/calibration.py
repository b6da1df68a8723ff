"""Are the probabilities right, for the whole book and band by band?"""

from dataclasses import replace

from ...config import Gates
from ...metrics.rates import rate_bands
from ..calibration import LEAST_EVENTS, check_level, learnt_error
from ..evidence import EvaluatedModel
from .gate import NOT_JUDGED, PASSED, Gate, GateCode, judged


def calibrated(candidate: EvaluatedModel, limits: Gates) -> Gate:
    task, rows = candidate.summary.task, candidate.held_out
    pairs = task.calibration_pairs(rows.y, rows.predictions)
    if pairs is None:
        return Gate(GateCode.CALIBRATION, NOT_JUDGED, f"a {task.name} model gives no class probabilities")
    learnt = learnt_error(pairs, rows.metadata, candidate.train_to_test)
    whole = check_level(pairs, rows.metadata, tolerance=limits.max_odds_ratio, alpha=limits.alpha, learnt_error=learnt)

    bands = rate_bands(*pairs, rows.metadata)
    rate = float(bands.share @ bands.observed)
    tolerance = min(limits.max_calibration_error, limits.max_relative_calibration_error * min(rate, 1 - rate))
    by_chance = bands.error_by_chance(limits.alpha)
    gate = judged(
        GateCode.CALIBRATION,
        not whole.failed and bands.error <= tolerance + by_chance,
        f"{whole.totals}; odds off by a factor of {whole.factor:,.2f}; error by band {bands.error:.3f}",
        f"a factor of {whole.allowed:,.2f}; error at most {tolerance:.2g} + {by_chance:.2g} for chance",
        predicted=whole.level.predicted,
        observed=whole.level.observed,
        odds_ratio=whole.level.odds_ratio,
        allowed_factor=whole.allowed,
        error=bands.error,
        allowed_error=tolerance + by_chance,
    )
    if gate.result == PASSED and not whole.enough_events:
        return replace(gate, result=NOT_JUDGED, figure=whole.totals, limit=f"{LEAST_EVENTS} of each class are needed")
    return gate
