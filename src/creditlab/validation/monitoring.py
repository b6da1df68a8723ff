"""New rows against what was frozen at training. A limit fails only when it is passed beyond chance."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import betainc, betaincinv, ndtri

from ..config import MonitorLimits
from ..metrics.calibration import score_bands
from ..metrics.significance import Estimate
from ..metrics.stability import Distribution, stability_index
from ..scoring import StoredModel
from ..scoring.outputs import Output, output_columns
from .summary import Summary

SCORE = "(score)"


@dataclass(frozen=True)
class Reading:
    check: str
    subject: str
    value: float
    limit: float  # the configured one, plus what chance allows at this sample size

    @property
    def failed(self) -> bool:
        return bool(self.value > self.limit)


@dataclass(frozen=True)
class Monitoring:
    rows: int
    readings: list[Reading]
    columns: pd.DataFrame
    score_shares: pd.DataFrame
    performance: Estimate | None = None
    validated: Estimate | None = None
    bands: pd.DataFrame | None = None
    outcomes: int = 0

    @property
    def failures(self) -> list[Reading]:
        return [reading for reading in self.readings if reading.failed]

    @property
    def verdict(self) -> str:
        if not self.failures:
            return f"All {len(self.readings)} readings on {self.rows:,} rows are within their limits."
        return f"{len(self.failures)} of {len(self.readings)} readings on {self.rows:,} rows are past their limits."


@dataclass(frozen=True)
class Frozen:
    """What new rows are compared with."""

    columns: list[Distribution]  # of the training rows, in the model's order
    score: Distribution  # of the test rows


@dataclass(frozen=True)
class NewRows:
    coded: np.ndarray  # rows x the model's columns
    y: np.ndarray  # of the rows that have an outcome
    has_outcome: np.ndarray


def assess(model: StoredModel, summary: Summary, frozen: Frozen, rows: NewRows, limits: MonitorLimits) -> Monitoring:
    scores = model.pipeline.score(rows.coded)
    shown = next(iter(output_columns(model.output, scores).values())).astype(float)
    subjects = [
        (SCORE, frozen.score, shown),
        *zip((column.name for column in model.columns), frozen.columns, rows.coded.T, strict=True),
    ]
    # One false alarm among all the columns should be as rare as alpha says.
    readings = [
        reading for subject in subjects for reading in _stability(*subject, limits, limits.alpha / len(subjects))
    ]
    result = Monitoring(len(scores), readings, _columns_frame(subjects, readings), _score_shares(frozen.score, shown))
    if not len(rows.y):
        return result
    return _with_outcomes(result, summary, model.output, rows.y, scores[rows.has_outcome], limits)


def _stability(
    name: str, frozen: Distribution, values: np.ndarray, limits: MonitorLimits, alpha: float
) -> Iterator[Reading]:
    before, now = np.array(frozen.counts), frozen.count(values)
    index, by_chance = stability_index(before, now, alpha)
    yield Reading("psi", name, index, limits.max_psi + by_chance)
    if name == SCORE:
        return
    n, m, z = before.sum(), now.sum(), -ndtri(alpha / 2)
    pooled = (before[-1] + now[-1]) / (n + m)
    chance = z * np.sqrt(pooled * (1 - pooled) * (1 / n + 1 / m))
    yield Reading("missing_change", name, abs(now[-1] / m - before[-1] / n), limits.max_missing_change + chance)
    if frozen.level_bins is not None:
        allowed = min(limits.max_unseen_share + frozen.expected_unseen, 1)
        yield Reading(
            "unseen_share",
            name,
            np.mean(values == len(frozen.level_bins) - 1),
            allowed + z * np.sqrt(allowed * (1 - allowed) / m),
        )


def _columns_frame(subjects: list[tuple[str, Distribution, np.ndarray]], readings: list[Reading]) -> pd.DataFrame:
    found = {(reading.check, reading.subject): reading for reading in readings}
    rows = [
        {
            "column": name,
            "psi": found["psi", name].value,
            "psi_limit": found["psi", name].limit,
            "missing_before": frozen.counts[-1] / sum(frozen.counts),
            "missing_now": np.isnan(values).mean(),
            "unseen_levels": found["unseen_share", name].value if frozen.level_bins is not None else np.nan,
            "past_limit": ", ".join(r.check for r in readings if r.subject == name and r.failed),
        }
        for name, frozen, values in subjects
    ]
    return pd.DataFrame(rows[:1] + sorted(rows[1:], key=lambda row: -row["psi"]))


def _score_shares(frozen: Distribution, scores: np.ndarray) -> pd.DataFrame:
    before, now = np.array(frozen.counts[:-1]), frozen.count(scores)[:-1]
    return pd.DataFrame(
        {"band": np.arange(1, len(now) + 1), "at validation": before / before.sum(), "now": now / now.sum()}
    )


def _with_outcomes(
    result: Monitoring, summary: Summary, output: Output, y: np.ndarray, scores: np.ndarray, limits: MonitorLimits
) -> Monitoring:
    task = summary.task
    name = task.headline
    readings = list(result.readings)
    if output["task"] == "binary":
        # New rows come from the population, so here the probabilities are judged at its rate.
        output = output | {"intercept": output["intercept"] + output["shift"], "shift": 0.0}
    predictions = task.predictions(output, scores)
    now, before = task.intervals(y, predictions, None, 0)[name], summary.performance.corrected[name]
    if not np.isnan(now.value):
        allowed = limits.max_performance_drop * abs(before.value) - ndtri(limits.alpha) * np.hypot(
            now.error, before.error
        )
        readings.append(
            Reading("performance_drop", name, task.directions[name] * (before.value - now.value), float(allowed))
        )
    bands = None
    if calibration_pairs := task.calibration_pairs(y, predictions):
        bands = rate_bands(*calibration_pairs, limits)
        readings += [
            Reading("rate_gap", f"band {b.band}", abs(b.observed - b.predicted), b.allowed_gap)
            for b in bands.itertuples()
        ]
    return replace(result, readings=readings, performance=now, validated=before, bands=bands, outcomes=len(y))


def rate_bands(events: np.ndarray, probability: np.ndarray, limits: MonitorLimits) -> pd.DataFrame:
    """Predicted against observed rates. A small Jeffreys p says that the band's risk is underestimated."""
    band = score_bands(probability)
    rows, hits = np.bincount(band), np.bincount(band, events)
    predicted, observed = np.bincount(band, probability) / rows, hits / rows
    shape, tail = (hits + 0.5, rows - hits + 0.5), limits.alpha / len(rows) / 2
    reach = np.where(predicted < observed, observed - betaincinv(*shape, tail), betaincinv(*shape, 1 - tail) - observed)
    figures = {"rows": rows, "predicted": predicted, "observed": observed, "jeffreys_p": betainc(*shape, predicted)}
    return pd.DataFrame(
        {"band": np.arange(1, len(rows) + 1), **figures, "allowed_gap": limits.max_rate_gap + np.maximum(reach, 0)}
    )
