"""The gate on the accuracy of the predicted probabilities, or on the level of other predictions."""

from dataclasses import replace

from ...config import Gates
from ...display.formats import counted, number_text, share_text
from ...metrics.rates import rate_bands
from ..calibration import check_calibration, count_of_events, intercept_error
from ..evidence import EvaluatedModel
from ..level import check_level, level_text
from .gate import NOT_JUDGED, PASSED, Gate, GateCode, judged, source_text


def calibrated(evaluated: EvaluatedModel, limits: Gates) -> Gate:
    """Require the test set's outcomes to match the probabilities, both overall and in each band of the score."""
    task, rows = evaluated.summary.task, evaluated.unseen
    pairs = task.calibration_pairs(rows.y, rows.predictions)
    if pairs is None:
        return _level_holds(evaluated, limits)
    if not evaluated.summary.has_test_set:
        # The probabilities were fitted to these outcomes, so they would agree with them whatever the truth.
        return Gate(GateCode.CALIBRATION, NOT_JUDGED, "all rows were used to calibrate it", "a test set")
    model_error = intercept_error(pairs, rows.metadata, evaluated.train_to_test)
    whole = check_calibration(
        pairs, rows.metadata, tolerance=limits.max_odds_ratio, alpha=limits.alpha, model_error=model_error
    )

    bands = rate_bands(*pairs, rows.metadata)
    rate = float(bands.share @ bands.observed)
    tolerance = min(limits.max_calibration_error, limits.max_relative_calibration_error * min(rate, 1 - rate))
    by_chance = bands.error_by_chance(limits.alpha)
    # With more than two classes, the calibrated event is that the most probable class is the true one.
    events = "defaults" if task.is_pd else f"of '{task.labels[1]}'" if task.name == "binary" else "correct"
    totals = f"{whole.level.observed:,.0f} {events}, {count_of_events(whole.level.predicted)} predicted"
    gate = judged(
        GateCode.CALIBRATION,
        not whole.failed and bands.error <= tolerance + by_chance,
        f"{totals}: odds ratio {number_text(whole.level.odds_ratio, 3)}; band error {share_text(bands.error)}",
        f"{1 / whole.allowed:.2f} to {whole.allowed:,.2f}; at most {share_text(tolerance + by_chance)}",
        predicted=whole.level.predicted,
        observed=whole.level.observed,
        odds_ratio=whole.level.odds_ratio,
        allowed_factor=whole.allowed,
        error=bands.error,
        allowed_error=tolerance + by_chance,
    )
    if gate.result == PASSED and not whole.enough_events:
        return replace(gate, result=NOT_JUDGED, figure=f"{totals}: too few to judge", limit="more rows of each class")
    return gate


def _level_holds(evaluated: EvaluatedModel, limits: Gates) -> Gate:
    rows = evaluated.unseen
    level = check_level(
        evaluated, rows.y, rows.predictions, rows.metadata, tolerance=limits.max_level_gap, alpha=limits.alpha
    )
    figure = level_text(evaluated.summary.task, level) + source_text(evaluated.summary)
    limit, holds = f"a gap of at most {share_text(level.allowed)}", not (level.failed or level.wrong_bands)
    if level.bands is not None:
        figure += f"; wrong in {len(level.wrong_bands)} of {counted(len(level.bands), 'band')}"
        limit += "; in none"
    if holds and not level.is_precise:
        return Gate(GateCode.CALIBRATION, NOT_JUDGED, f"{figure}: too few rows to judge", "more rows")
    return judged(
        GateCode.CALIBRATION,
        holds,
        figure,
        limit,
        predicted=level.predicted,
        observed=level.observed,
        gap=level.gap,
        allowed_gap=level.allowed,
    )
