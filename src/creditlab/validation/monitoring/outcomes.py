"""The checks that need outcomes: performance and calibration."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import ndtri

from ...config import MonitorLimits
from ...display.formats import metric_name
from ...metrics.jeffreys import jeffreys_interval, jeffreys_p
from ...metrics.rates import Bands, rate_bands
from ...metrics.significance import Z95, Estimate
from ...prepare.row_metadata import RowMetadata
from ...tasks.task import Predictions
from ..calibration import LEAST_EVENTS, check_calibration, intercept_error
from ..evidence import EvaluatedModel
from ..level import check_level
from ..policy.grades import back_test
from .results import CheckCode, CheckResult, OutcomeChecks, Rates


def served_predictions(champion: EvaluatedModel, coded: np.ndarray, scores: np.ndarray) -> Predictions:
    """Return the predictions with the probabilities that users get, after any recalibration or change of prior."""
    model = champion.model
    predictions = champion.summary.task.predictions(model.output, scores)
    if model.output["task"] != "binary":
        return predictions
    probability = model.outputs(coded, scores)["probability"]
    return {
        **predictions,
        "probability": probability,
        "y_pred": (probability >= model.output["threshold"]).view(np.int8),
    }


def assess_outcomes(
    champion: EvaluatedModel,
    validated: Estimate,
    y: np.ndarray,
    predictions: Predictions,
    metadata: RowMetadata,
    limits: MonitorLimits,
    ranking_alpha: float | None,
) -> OutcomeChecks:
    """Check the performance against `validated`, and the level of the predictions against the outcomes.

    With a `ranking_alpha`, a drop in performance fails when it is both over its limit and significant at that level.
    Otherwise the sampling error is added to the limit, which raises fewer alarms.
    """
    task, policy = champion.summary.task, champion.model.policy
    now = task.intervals(y, predictions, [task.headline], metadata)[task.headline]
    outcomes = _ranking(champion, validated, now, y, limits, ranking_alpha)
    if policy.grades:
        outcomes = replace(outcomes, grades=back_test(policy, y, predictions["probability"], metadata))
    pairs = task.calibration_pairs(y, predictions)
    if pairs is not None:
        return _with_rates(outcomes, champion, pairs, metadata, limits)
    means = check_level(champion, y, predictions, metadata, tolerance=limits.max_level_gap, alpha=limits.alpha)
    readings = [CheckResult(CheckCode.LEVEL_GAP, "the whole book", means.gap, means.allowed), *_of_bands(means.bands)]
    outcomes = replace(outcomes, means=means, bands=means.bands)
    if not means.failed and not means.is_precise:
        readings = [one for one in readings if one.failed]
        outcomes = replace(outcomes, not_judged=[*outcomes.not_judged, "the level needs more outcomes"])
    return replace(outcomes, readings=outcomes.readings + readings)


def _of_bands(bands: pd.DataFrame | None) -> list[CheckResult]:
    return [
        CheckResult(CheckCode.RATE_GAP, f"band {band.band}", abs(band.observed - band.predicted), band.allowed_gap)
        for band in (() if bands is None else bands.itertuples())
    ]


def _ranking(
    champion: EvaluatedModel, before: Estimate, now: Estimate, y: np.ndarray, limits: MonitorLimits, alpha: float | None
) -> OutcomeChecks:
    task, name = champion.summary.task, champion.summary.task.headline
    error = math.hypot(now.error_towards(before.value), before.error_towards(now.value))
    tolerance = limits.max_performance_drop * abs(before.value)
    allowed = tolerance - ndtri(limits.alpha) * error if alpha is None else np.maximum(tolerance, -ndtri(alpha) * error)
    drop = CheckResult(
        CheckCode.PERFORMANCE_DROP, name, task.directions[name] * (before.value - now.value), float(allowed)
    )
    strata = task.strata(y)
    rarer = len(y) if strata is None else len(y) - np.bincount(strata).max()
    if drop.failed or (rarer >= LEAST_EVENTS and not math.isnan(allowed)):
        return OutcomeChecks(len(y), now, before, [drop], has_fallen=drop.value > max(tolerance, Z95 * error))
    needed = f"{metric_name(name)} needs {LEAST_EVENTS} rows with the rarer outcome, and has {rarer}"
    if rarer >= LEAST_EVENTS:
        needed = f"{metric_name(name)} needs more rows of this kind at validation to compare with"
    return OutcomeChecks(len(y), now, before, [], not_judged=[needed])


def _with_rates(
    outcomes: OutcomeChecks,
    champion: EvaluatedModel,
    pairs: tuple[np.ndarray, np.ndarray],
    metadata: RowMetadata,
    limits: MonitorLimits,
) -> OutcomeChecks:
    model_error = _champion_error(champion)
    whole = check_calibration(
        pairs, metadata, tolerance=limits.max_odds_ratio, alpha=limits.alpha, model_error=model_error
    )
    bands = bands_frame(rate_bands(*pairs, metadata), limits, model_error)
    readings = [CheckResult(CheckCode.ODDS_RATIO, "the whole book", whole.factor, whole.allowed), *_of_bands(bands)]
    not_judged = list(outcomes.not_judged)
    if not whole.enough_events:
        readings = [one for one in readings if one.failed]
        not_judged.append("calibration needs more rows with the rarer outcome")
    return replace(
        outcomes,
        readings=outcomes.readings + readings,
        level=whole.level,
        rates=_rates(pairs, metadata),
        bands=bands,
        not_judged=not_judged,
    )


def _rates(pairs: tuple[np.ndarray, np.ndarray], metadata: RowMetadata) -> Rates:
    book = rate_bands(*pairs, metadata, np.zeros(len(pairs[0]), dtype=int))
    low, high = jeffreys_interval(book, 0.05)
    return Rates(book.predicted.item(), Estimate(book.observed.item(), low.item(), high.item()).within(0, 1))


def _champion_error(champion: EvaluatedModel) -> float:
    """Return the standard error of the model's intercept, from its recalibration or else from its training."""
    if recalibration := champion.model.policy.recalibration:
        return recalibration.error
    own = champion.unseen
    pairs = champion.summary.task.calibration_pairs(own.y, own.predictions)
    assert pairs is not None
    return intercept_error(pairs, own.metadata, champion.train_to_test)


def bands_frame(bands: Bands, limits: MonitorLimits, model_error: float = 0.0) -> pd.DataFrame:
    """Return each band's predicted and observed rate, its Jeffreys p, and the gap that is allowed.

    The allowed gap is the smaller of the absolute and the relative limit, plus the sampling error. That error combines
    the Jeffreys interval of these rows with `model_error`, the standard error of the model's intercept in log-odds.
    """
    predicted, observed = bands.predicted, bands.observed
    alpha = limits.alpha / len(observed)
    low, high = jeffreys_interval(bands, alpha)
    reach = np.where(predicted < observed, observed - low, high - observed)
    # A band's log-odds have about twice the error of the intercept, because the slope is uncertain too.
    model_reach = -ndtri(alpha / 2) * 2 * model_error * predicted * (1 - predicted)
    # A large ratio matters little in the safest bands, so the limit is relative to at least the overall rate.
    relative = limits.max_relative_rate_gap * np.maximum(predicted, bands.share @ predicted)
    return pd.DataFrame(
        {
            "band": np.arange(1, len(observed) + 1),
            "rows": bands.rows,
            "predicted": predicted,
            "observed": observed,
            "jeffreys_p": jeffreys_p(bands),
            "allowed_gap": np.minimum(limits.max_rate_gap, relative) + np.hypot(np.maximum(reach, 0), model_reach),
        }
    )
