"""The gates that compare a model with the baseline, and its test score with its cross-validated score."""

import math
from dataclasses import replace

import numpy as np
from scipy.special import ndtri

from ...config import Gates
from ...display.formats import metric_name
from ...metrics.significance import UNKNOWN, Estimate, pooled, with_error, z_score
from ..calibration import LEAST_EVENTS
from ..evidence import EvaluatedModel
from ..policy.approved_auc import aucs_under
from .gate import NOT_JUDGED, PASSED, Gate, GateCode, gain_text, judged, source_text

# In cross-validation each row is used for both training and scoring, which doubles the variance of a useless score.
_CROSS_VALIDATED = math.sqrt(2)


def beats_baseline(evaluated: EvaluatedModel, corrected: Estimate, limits: Gates) -> Gate:
    """Require a significant gain over a model that has no features.

    The gains in cross-validation and on the test set come from different rows, so they are pooled.
    """
    summary, rows = evaluated.summary, evaluated.unseen
    task, name, performance = summary.task, summary.task.headline, summary.performance
    counts = summary.profile["class_counts"]
    if counts and min(counts.values()) < limits.min_positives and len(counts) == 2:
        label = min(counts, key=counts.__getitem__)
        figure = f"only {counts[label]} rows of the class '{label}'"
        limit = f"{limits.min_positives} rows of each class"
        return Gate(GateCode.BASELINE, NOT_JUDGED, figure, limit, {"positives": counts[label]}, required=True)

    def gain_over(baseline: Estimate, model: Estimate, chance_error: float | None, r2_error: float) -> Estimate:
        gain = task.directions[name] * (model.value - baseline.value)
        if chance_error is None:
            # Both RMSEs rise and fall with the spread of the same rows. R² is free of that, so its error is paired.
            return with_error(gain, r2_error * baseline.value**2 / max(baseline.value + model.value, 1e-300))
        # A few positives that happen to rank well give a narrow interval, so a useless score's error is the minimum.
        return with_error(gain, float(np.fmax(model.error_towards(baseline.value), chance_error)))

    by_chance = task.chance_error(rows.y, rows.metadata)
    of_folds, of_test = (one.get("r2", UNKNOWN).error for one in (performance.corrected, performance.test_intervals))
    of_folds *= _CROSS_VALIDATED
    if summary.has_test_set:
        on_folds = by_chance and _CROSS_VALIDATED * by_chance / math.sqrt(evaluated.train_to_test)
        tested = gain_over(summary.baseline.test_intervals[name], performance.test_intervals[name], by_chance, of_test)
        gain = pooled([gain_over(summary.baseline.corrected[name], corrected, on_folds, of_folds), tested])
    else:
        gain = gain_over(
            summary.baseline.corrected[name], corrected, by_chance and _CROSS_VALIDATED * by_chance, of_folds
        )
    needed = -ndtri(limits.alpha) * gain.error
    figure, limit = (
        f"{metric_name(name)} {gain_text(gain.value)}{source_text(summary)}",
        f"better by over {needed:,.3f}",
    )
    return judged(GateCode.BASELINE, gain.value > needed, figure, limit, gain=gain.value, needed=needed)


def test_confirms(evaluated: EvaluatedModel, corrected: Estimate, limits: Gates, under: float | None = None) -> Gate:
    """Require that the test score is not significantly worse than the corrected cross-validated score.

    If the test set holds booked loans, both scores are of the PDs that are `under` the cut-off.
    """
    if not evaluated.summary.has_test_set:
        return Gate(GateCode.TEST_SET, NOT_JUDGED, "the search had test_size=0", "a test set")
    task, name = evaluated.summary.task, evaluated.summary.task.headline
    direction = task.directions[name]
    test = evaluated.summary.performance.test_intervals[name]
    if under is not None:
        on_folds, test = aucs_under(evaluated, under)
        corrected = on_folds.shifted(corrected.value - evaluated.summary.performance.corrected[name].value)
    worse, better = -direction * math.inf, direction * math.inf
    error = math.hypot(corrected.error_towards(worse), test.error_towards(better))
    allowed = -ndtri(limits.alpha)
    worst = corrected.value - direction * allowed * error
    tested = f"{metric_name(name)} {test.value:,.3f} on the test set{'' if under is None else ' among the approved'}"
    gate = judged(
        GateCode.TEST_SET,
        z_score(direction * (corrected.value - test.value), error) <= allowed,
        f"{tested}, {corrected.value:,.3f} in cross-validation",
        f"{'at least' if direction > 0 else 'at most'} {worst:,.3f} on test set",
        test=test.value,
        corrected=corrected.value,
        worst_allowed=worst,
    )
    strata = task.strata(evaluated.held_out.y)
    if gate.result == PASSED and strata is not None and len(task.labels) == 2:
        fewest = int(np.bincount(strata, minlength=2).min())
        if fewest < LEAST_EVENTS:
            figure = f"{tested}, with only {fewest} rows of one class"
            return replace(gate, result=NOT_JUDGED, figure=figure, limit=f"{LEAST_EVENTS} rows of each class")
    return gate
