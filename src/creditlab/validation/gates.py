"""What a model must show before it becomes the champion."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy.special import ndtri

from ..config import Gates
from ..data.dataset import row_hashes
from ..errors import listing
from ..metrics.calibration import calibration_error
from ..metrics.significance import z_score
from ..scoring import StoredModel
from ..scoring.columns import BadInput, read_columns
from ..tasks import Task
from .performance import Performance
from .summary import Summary

Result = Literal["passed", "FAILED", "not judged"]
PASSED: Result = "passed"
FAILED: Result = "FAILED"
NOT_JUDGED: Result = "not judged"
RELOADS = "reloads alike"


@dataclass(frozen=True)
class Gate:
    name: str
    result: Result
    figure: str  # what was seen, in words
    limit: str = ""
    evidence: dict[str, float] = field(default_factory=dict)  # the numbers behind the two

    @property
    def refuses(self) -> bool:
        return self.result == FAILED


@dataclass(frozen=True)
class HeldOut:
    """The test rows, in the columns that the model reads, with what it said of them."""

    frame: pd.DataFrame
    y: np.ndarray
    groups: np.ndarray | None
    predicted: pd.DataFrame


@dataclass(frozen=True)
class Candidate:
    """What the gates know of a search."""

    summary: Summary
    model: StoredModel
    held_out: HeldOut
    training_hashes: np.ndarray


def _gate(name: str, holds: bool, figure: str, limit: str, **evidence: float) -> Gate:
    return Gate(name, PASSED if holds else FAILED, figure, limit, {key: float(n) for key, n in evidence.items()})


def check_gates(candidate: Candidate, champion: Candidate | None, limits: Gates) -> list[Gate]:
    """Every gate that can be judged before the model is registered."""
    summary = candidate.summary
    return [
        clean_data(summary),
        beats_baseline(summary.task, summary.performance, summary.baseline, limits),
        test_confirms(summary, limits),
        calibrated(candidate, limits),
        not_worse_than_champion(candidate, champion, limits),
    ]


def clean_data(summary: Summary) -> Gate:
    blocking = summary.blocking
    figure = f"{len(blocking)} severe findings not accepted"
    if blocking:
        figure += f": {listing(blocking, 8)}"
    return _gate("data checks", not blocking, figure, "none", severe_findings=len(blocking))


def beats_baseline(task: Task, ours: Performance, theirs: Performance, limits: Gates) -> Gate:
    """The corrected and the test score rest on different rows, so their evidence adds up."""
    name = task.headline
    pairs = (ours.corrected[name], theirs.corrected[name]), (ours.test_intervals[name], theirs.test_intervals[name])
    gains = np.array([task.directions[name] * (model.value - baseline.value) for model, baseline in pairs])
    precision = 1 / np.maximum([model.error**2 + baseline.error**2 for model, baseline in pairs], 1e-24)
    gain = gains @ precision / precision.sum()
    needed = -ndtri(limits.alpha) / np.sqrt(precision.sum())
    figure, limit = f"{name} better by {gain:.3f}", f"more than {needed:.3f}"
    return _gate("beats the baseline", gain > needed, figure, limit, gain=gain, needed=needed)


def test_confirms(summary: Summary, limits: Gates) -> Gate:
    name = summary.task.headline
    direction = summary.task.directions[name]
    expected, seen = summary.performance.corrected[name], summary.performance.test_intervals[name]
    error = float(np.hypot(expected.error, seen.error))
    allowed = -ndtri(limits.alpha)
    worst = expected.value - direction * allowed * error
    return _gate(
        "test set confirms",
        z_score(direction * (expected.value - seen.value), error) <= allowed,
        f"test {name} {seen.value:.3f}, corrected {expected.value:.3f}",
        f"test no worse than {worst:.3f}",
        test=seen.value,
        corrected=expected.value,
        worst_allowed=worst,
    )


def calibrated(candidate: Candidate, limits: Gates) -> Gate:
    task, model, rows = candidate.summary.task, candidate.model, candidate.held_out
    scores = model.pipeline.score(read_columns(model.columns, rows.frame)[0])
    pairs = task.calibration_pairs(rows.y, task.predictions(model.output, scores))
    if pairs is None:
        return Gate("calibration", NOT_JUDGED, f"a {task.name} model gives no class probabilities")
    error, by_chance = calibration_error(*pairs, limits.alpha)
    allowed = limits.max_calibration_error + by_chance
    limit = f"at most {limits.max_calibration_error:g} + {by_chance:.3f} for chance"
    return _gate("calibration", error <= allowed, f"error {error:.3f}", limit, error=error, allowed_error=allowed)


def not_worse_than_champion(candidate: Candidate, champion: Candidate | None, limits: Gates) -> Gate:
    name, task = "against the champion", candidate.summary.task
    if champion is None:
        return Gate(name, NOT_JUDGED, "there is no champion yet")
    theirs = champion.summary.task
    if theirs.name != task.name or str(theirs.labels).casefold() != str(task.labels).casefold():
        figure = f"the champion predicts {theirs.name} {theirs.labels}, this model {task.name} {task.labels}"
        return Gate(name, FAILED, figure, "the same outputs")
    most = 0
    # Either one's test rows will do, less those that the other was fitted on.
    for owner, other in ((candidate, champion), (champion, candidate)):
        rows = owner.held_out
        try:
            unseen = ~np.isin(row_hashes(read_columns(other.model.columns, rows.frame)[0]), other.training_hashes)
        except BadInput:
            continue
        y = rows.y[unseen]
        most = max(most, len(y))
        if len(y) < limits.min_shared_rows:
            continue
        ours, old = (
            task.predictions(model.output, model.pipeline.score(read_columns(model.columns, rows.frame[unseen])[0]))
            for model in (candidate.model, champion.model)
        )
        own_score, old_score = (task.evaluate(y, one, [task.headline])[task.headline] for one in (ours, old))
        if np.isnan(own_score):
            continue
        z = task.paired_z(y, ours, old, None if rows.groups is None else rows.groups[unseen])
        least = ndtri(limits.champion_alpha)
        figure = f"{task.headline} {own_score:.3f} against {old_score:.3f} on {len(y):,} rows, z {z:.2f}"
        evidence = {"candidate": own_score, "champion": old_score, "rows": len(y), "z": z, "least_z": least}
        return _gate(name, z >= least, figure, f"z at least {least:.2f}", **evidence)
    figure = f"{most} rows that both can read and neither was fitted on"
    return Gate(name, NOT_JUDGED, figure, f"at least {limits.min_shared_rows}, of each class", {"rows": most})


def reloads(served: Any, candidate: Candidate, threshold: float | None, limits: Gates) -> Gate:
    """`served` is the model as MLflow loads it. `threshold` replaces the search's own."""
    expected = candidate.held_out.predicted.copy()
    if threshold is not None:
        classes = (expected["probability"] >= threshold).astype(int)
        expected["prediction"] = np.array(candidate.summary.task.labels)[classes]
    actual = served.predict(candidate.held_out.frame)
    numbers = [name for name in expected if pd.api.types.is_float_dtype(expected[name])]
    gaps = (actual[numbers] - expected[numbers]).abs() / expected[numbers].abs().clip(lower=1)
    gap = float(gaps.to_numpy().max())
    differs = actual.drop(columns=numbers).to_numpy() != expected.drop(columns=numbers).to_numpy()
    changed = int(differs.any(axis=1).sum())
    return _gate(
        RELOADS,
        gap <= limits.max_reload_difference and not changed,
        f"largest difference {gap:.1e}, {changed} decisions changed",
        f"at most {limits.max_reload_difference:g}, and none",
        largest_difference=gap,
        decisions_changed=changed,
    )
