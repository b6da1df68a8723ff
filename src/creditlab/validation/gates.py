"""What a model must show before it becomes the champion."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

from ..config import Gates
from ..data.dataset import row_hashes
from ..errors import listing
from ..metrics.calibration import calibration_error
from ..metrics.significance import z_score
from ..scoring.columns import BadInput, read_columns
from ..tasks import Task
from ..tracking.stored_search import StoredSearch
from .summary import Performance, Summary

PASSED, FAILED, NOT_JUDGED = "passed", "FAILED", "not judged"


@dataclass(frozen=True)
class Gate:
    name: str
    result: str
    figure: str
    limit: str = ""


def _gate(name: str, holds: bool, figure: str, limit: str) -> Gate:
    return Gate(name, PASSED if holds else FAILED, figure, limit)


def judge(candidate: StoredSearch, champion: StoredSearch | None, limits: Gates) -> list[Gate]:
    """Every gate that can be judged before the model is registered."""
    summary = candidate.summary
    return [
        clean_data(summary),
        beats_baseline(summary.task, summary.figures, summary.baseline, limits),
        test_confirms(summary, limits),
        calibrated(candidate, limits),
        not_worse_than_champion(candidate, champion, limits),
    ]


def clean_data(summary: Summary) -> Gate:
    blocking = [finding.key for finding in summary.findings if finding.blocks]
    return _gate(
        "data checks",
        not blocking,
        f"{len(blocking)} severe findings not accepted" + f": {listing(blocking, 8)}" * bool(blocking),
        "none",
    )


def beats_baseline(task: Task, ours: Performance, theirs: Performance, limits: Gates) -> Gate:
    """The corrected and the test figure rest on different rows, so their evidence adds up."""
    name = task.headline
    pairs = (ours.corrected[name], theirs.corrected[name]), (ours.test_intervals[name], theirs.test_intervals[name])
    gains = np.array([task.directions[name] * (model.value - baseline.value) for model, baseline in pairs])
    precision = 1 / np.maximum([model.error**2 + baseline.error**2 for model, baseline in pairs], 1e-24)
    gain, needed = gains @ precision / precision.sum(), -ndtri(limits.alpha) / np.sqrt(precision.sum())
    return _gate("beats the baseline", gain > needed, f"{name} better by {gain:.3f}", f"more than {needed:.3f}")


def test_confirms(summary: Summary, limits: Gates) -> Gate:
    name = summary.task.headline
    expected, seen = summary.figures.corrected[name], summary.figures.test_intervals[name]
    shortfall, error = (
        summary.task.directions[name] * (expected.value - seen.value),
        float(np.hypot(expected.error, seen.error)),
    )
    allowed = -ndtri(limits.alpha)
    worst = expected.value - summary.task.directions[name] * allowed * error
    figure = f"test {name} {seen.value:.3f}, corrected {expected.value:.3f}"
    return _gate("test set confirms", z_score(shortfall, error) <= allowed, figure, f"test no worse than {worst:.3f}")


def calibrated(candidate: StoredSearch, limits: Gates) -> Gate:
    task, model, rows = candidate.summary.task, candidate.model(), candidate.held_out
    calibration_pairs = task.calibration_pairs(
        rows.y, task.predictions(model.output, model.pipeline.score(read_columns(model.columns, rows.frame)[0]))
    )
    if calibration_pairs is None:
        return Gate("calibration", NOT_JUDGED, f"a {task.name} model gives no class probabilities")
    error, by_chance = calibration_error(*calibration_pairs, limits.alpha)
    limit = f"at most {limits.max_calibration_error:g} + {by_chance:.3f} for chance"
    return _gate("calibration", error <= limits.max_calibration_error + by_chance, f"error {error:.3f}", limit)


def not_worse_than_champion(candidate: StoredSearch, champion: StoredSearch | None, limits: Gates) -> Gate:
    name, task = "against the champion", candidate.summary.task
    if champion is None:
        return Gate(name, NOT_JUDGED, "there is no champion yet")
    if (theirs := champion.summary.task).name != task.name or str(theirs.labels).casefold() != str(
        task.labels
    ).casefold():
        return Gate(
            name,
            FAILED,
            f"the champion predicts {theirs.name} {theirs.labels}, this model {task.name} {task.labels}",
            "the same outputs",
        )
    models, most = (candidate.model(), champion.model()), 0
    # Either one's test rows will do, less those that the other was fitted on.
    for owner, other in ((candidate, 1), (champion, 0)):
        rows = owner.held_out
        try:
            coded = [read_columns(model.columns, rows.frame)[0] for model in models]
        except BadInput:
            continue
        unseen = ~np.isin(row_hashes(coded[other]), (candidate, champion)[other].training_hashes())
        y, most = rows.y[unseen], max(most, int(unseen.sum()))
        if len(y) < limits.min_shared_rows:
            continue
        predictions_of_each = [
            task.predictions(model.output, model.pipeline.score(one[unseen]))
            for model, one in zip(models, coded, strict=True)
        ]
        own, old = (
            task.evaluate(y, predictions, [task.headline])[task.headline] for predictions in predictions_of_each
        )
        if not np.isnan(own):
            z, least = (
                task.paired_z(
                    y,
                    predictions_of_each[0],
                    predictions_of_each[1],
                    None if rows.groups is None else rows.groups[unseen],
                ),
                ndtri(limits.champion_alpha),
            )
            return _gate(
                name,
                z >= least,
                f"{task.headline} {own:.3f} against {old:.3f} on {len(y):,} rows, z {z:.2f}",
                f"z at least {least:.2f}",
            )
    return Gate(
        name,
        NOT_JUDGED,
        f"{most} rows that both can read and neither was fitted on",
        f"at least {limits.min_shared_rows}, of each class",
    )


def reloads(served: Any, candidate: StoredSearch, threshold: float | None, limits: Gates) -> Gate:
    """`served` is the model as MLflow loads it. `threshold` replaces the search's own."""
    rows = candidate.held_out
    expected, actual = rows.predicted.copy(), served.predict(rows.frame)
    if threshold is not None:
        expected["prediction"] = np.array(candidate.summary.task.labels)[(expected["probability"] >= threshold) * 1]
    numbers = [name for name in expected if pd.api.types.is_float_dtype(expected[name])]
    gap = float(((actual[numbers] - expected[numbers]).abs() / expected[numbers].abs().clip(lower=1)).to_numpy().max())
    changed = int(
        (actual.drop(columns=numbers).to_numpy() != expected.drop(columns=numbers).to_numpy()).any(axis=1).sum()
    )
    figure = f"largest difference {gap:.1e}, {changed} decisions changed"
    return _gate(
        "reloads alike",
        gap <= limits.max_reload_difference and not changed,
        figure,
        f"at most {limits.max_reload_difference:g}, and none",
    )
