"""Does the model still rank, and are its probabilities still right?"""

import math
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import ndtri

from ...config import MonitorLimits
from ...display.formats import metric_name
from ...metrics.jeffreys import jeffreys_interval, jeffreys_p
from ...metrics.rates import Bands, rate_bands
from ...metrics.significance import Estimate
from ...prepare.row_metadata import RowMetadata
from ...tasks.task import Predictions
from ..calibration import LEAST_EVENTS, check_level, learnt_error
from ..evidence import EvaluatedModel
from ..policy.grades import back_test
from .results import CheckCode, CheckResult, OutcomeChecks, Rates


def served_predictions(champion: EvaluatedModel, coded: np.ndarray, scores: np.ndarray) -> Predictions:
    """With the probabilities that users get: under the policy, and for format 1 at the population's rate."""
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
    champion: EvaluatedModel, y: np.ndarray, predictions: Predictions, metadata: RowMetadata, limits: MonitorLimits
) -> OutcomeChecks:
    task, policy = champion.summary.task, champion.model.policy
    outcomes = _ranking(champion, task.intervals(y, predictions, [task.headline], metadata)[task.headline], y, limits)
    if policy.grades:
        outcomes = replace(outcomes, grades=back_test(policy, y, predictions["probability"], metadata))
    pairs = task.calibration_pairs(y, predictions)
    return outcomes if pairs is None else _with_rates(outcomes, champion, pairs, metadata, limits)


def _ranking(champion: EvaluatedModel, now: Estimate, y: np.ndarray, limits: MonitorLimits) -> OutcomeChecks:
    task, name = champion.summary.task, champion.summary.task.headline
    before = champion.summary.performance.corrected[name]
    error = math.hypot(now.error_towards(before.value), before.error_towards(now.value))
    allowed = limits.max_performance_drop * abs(before.value) - ndtri(limits.alpha) * error
    drop = CheckResult(
        CheckCode.PERFORMANCE_DROP, name, task.directions[name] * (before.value - now.value), float(allowed)
    )
    strata = task.strata(y)
    rarer = len(y) if strata is None else len(y) - np.bincount(strata).max()
    if drop.failed or (rarer >= LEAST_EVENTS and not math.isnan(allowed)):
        return OutcomeChecks(len(y), now, before, [drop])
    needed = f"{metric_name(name)} needs {LEAST_EVENTS} rows with the rarer outcome, and has {rarer}"
    return OutcomeChecks(len(y), now, before, [], not_judged=[needed])


def _with_rates(
    outcomes: OutcomeChecks,
    champion: EvaluatedModel,
    pairs: tuple[np.ndarray, np.ndarray],
    metadata: RowMetadata,
    limits: MonitorLimits,
) -> OutcomeChecks:
    learnt = _learnt_error(champion)
    whole = check_level(pairs, metadata, tolerance=limits.max_odds_ratio, alpha=limits.alpha, learnt_error=learnt)
    bands = bands_frame(rate_bands(*pairs, metadata), limits, learnt)
    readings = [
        CheckResult(CheckCode.ODDS_RATIO, "the whole book", whole.factor, whole.allowed),
        *(
            CheckResult(CheckCode.RATE_GAP, f"band {b.band}", abs(b.observed - b.predicted), b.allowed_gap)
            for b in bands.itertuples()
        ),
    ]
    not_judged = list(outcomes.not_judged)
    if not whole.enough_events:
        readings = [reading for reading in readings if reading.failed]
        not_judged.append(f"calibration needs {LEAST_EVENTS} predicted or observed rows of each outcome")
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


def _learnt_error(champion: EvaluatedModel) -> float:
    """Of the level, from the rows that last set it."""
    if recalibration := champion.model.policy.recalibration:
        return recalibration.error
    test = champion.held_out
    test_pairs = champion.summary.task.calibration_pairs(test.y, test.predictions)
    assert test_pairs is not None
    return learnt_error(test_pairs, test.metadata, champion.train_to_test)


def bands_frame(bands: Bands, limits: MonitorLimits, learnt: float = 0.0) -> pd.DataFrame:
    """Predicted against observed rates. A small Jeffreys p says that the band's risk is underestimated.

    A gap may reach the smaller of the absolute and the relative limit, plus what chance allows: in these rows, by the
    Jeffreys interval, and in those that the model learnt from, where `learnt` is the error of its level in log-odds.
    """
    predicted, observed = bands.predicted, bands.observed
    alpha = limits.alpha / len(observed)
    low, high = jeffreys_interval(bands, alpha)
    reach = np.where(predicted < observed, observed - low, high - observed)
    # A band's own level is learnt about half as exactly as the whole book's, since the slope is uncertain too.
    learnt_reach = -ndtri(alpha / 2) * 2 * learnt * predicted * (1 - predicted)
    # In the safest bands a large ratio is a small matter, so the book's rate is the least that a gap is relative to.
    relative = limits.max_relative_rate_gap * np.maximum(predicted, bands.share @ predicted)
    return pd.DataFrame(
        {
            "band": np.arange(1, len(observed) + 1),
            "rows": bands.rows,
            "predicted": predicted,
            "observed": observed,
            "jeffreys_p": jeffreys_p(bands),
            "allowed_gap": np.minimum(limits.max_rate_gap, relative) + np.hypot(np.maximum(reach, 0), learnt_reach),
        }
    )
