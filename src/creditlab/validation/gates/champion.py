"""The gate that compares a model with the champion that it would replace."""

import math

import numpy as np
from scipy.special import ndtri

from ...config import Gates
from ...display.formats import metric_name
from ...metrics.significance import corrected_t_test, z_score
from ...tasks import Task
from ..evidence import EvaluatedModel
from .gate import FAILED, NOT_JUDGED, PASSED, Gate, GateCode, judged
from .shared_rows import CommonTestSet, shared_rows

_LEAST_FOLDS = 5


def not_worse_than_champion(evaluated: EvaluatedModel, champion: EvaluatedModel | None, limits: Gates) -> Gate:
    """Require that the model is not significantly worse, on rows that neither model was trained on."""
    if champion is None:
        return Gate(GateCode.CHAMPION, NOT_JUDGED, "there is no champion yet")
    task, theirs = evaluated.summary.task, champion.summary.task
    is_alike = isinstance(task, type(theirs)) or isinstance(theirs, type(task))  # a fraction is also an amount
    if not is_alike or str(theirs.labels).casefold() != str(task.labels).casefold():
        figure = f"the champion predicts {theirs.name} {theirs.labels}, this model {task.name} {task.labels}"
        return Gate(GateCode.CHAMPION, FAILED, figure, "the same kind of target")
    if champion.summary.run_id == evaluated.summary.run_id:
        return Gate(GateCode.CHAMPION, PASSED, "this is the champion's own model")

    least_of_a_class = math.ceil(limits.min_shared_rows / 3)
    untested = [one for one in (evaluated, champion) if not one.summary.has_test_set]
    if len(untested) == 2 and evaluated.summary.split_id == champion.summary.split_id:
        return _compared_in_folds(evaluated, champion, limits, least_of_a_class)
    most = 0
    for rows in shared_rows(evaluated, champion):
        most = max(most, len(rows.y))
        fewest = _fewest_of_a_class(task, rows.y)
        if len(rows.y) >= limits.min_shared_rows and fewest >= 2:
            gate = _compared(task, rows, limits)
            # A few rows can show that a model is worse, but not that it is no worse.
            if gate.result == FAILED or fewest >= least_of_a_class:
                return gate
    figure = f"only {most:,} rows are known to be new to both models"
    if untested:
        who = "both" if len(untested) == 2 else "this model" if untested[0] is evaluated else "the champion"
        figure += f"; {who} had test_size=0"
    limit = f"{limits.min_shared_rows} rows, {least_of_a_class} of each class"
    return Gate(GateCode.CHAMPION, NOT_JUDGED, figure, limit, {"rows": most}, required=True)


def _fewest_of_a_class(task: Task, y: np.ndarray) -> int:
    """Count the rows outside the largest class, so that one rare class of many does not prevent a comparison."""
    strata = task.strata(y)
    return len(y) if strata is None else len(y) - int(np.bincount(strata, minlength=1).max())


def _compared_in_folds(evaluated: EvaluatedModel, champion: EvaluatedModel, limits: Gates, least_rows: int) -> Gate:
    """Compare the corrected scores of two searches that share their folds, by the test that ranks searches."""
    summary, name = evaluated.summary, evaluated.summary.task.headline
    ours, theirs = (one.summary.performance for one in (evaluated, champion))
    gains = summary.task.directions[name] * np.subtract(ours.folds[name], theirs.folds[name], dtype=float)
    gains = gains[~np.isnan(gains)]
    half = corrected_t_test(gains, summary.valid_to_train) / 2
    p = half if gains.sum() < 0 else 1 - half
    is_worse = p < limits.champion_alpha
    if not is_worse and (
        len(gains) < _LEAST_FOLDS or _fewest_of_a_class(summary.task, evaluated.unseen.y) < least_rows
    ):
        figure = f"both had test_size=0, and {len(gains)} folds of {len(evaluated.unseen.y):,} rows are too few"
        limit = f"{_LEAST_FOLDS} folds, {least_rows} rows of each class"
        return Gate(GateCode.CHAMPION, NOT_JUDGED, figure, limit, {"folds": len(gains)}, required=True)
    candidate, standing = ours.corrected[name].value, theirs.corrected[name].value
    return judged(
        GateCode.CHAMPION,
        not is_worse,
        f"{metric_name(name)} {candidate:,.3f}, and {standing:,.3f} for the champion, in the same {len(gains)} folds",
        "not significantly worse",
        candidate=candidate,
        champion=standing,
        folds=len(gains),
        p=p,
    )


def _compared(task: Task, rows: CommonTestSet, limits: Gates) -> Gate:
    name = task.headline
    ours, theirs = (task.evaluate(rows.y, one, [name], rows.metadata)[name] for one in (rows.first, rows.second))
    difference = task.difference(name, rows.y, rows.first, rows.second, rows.metadata)
    z = z_score(task.directions[name] * difference.value, difference.error)
    least = ndtri(limits.champion_alpha)
    return judged(
        GateCode.CHAMPION,
        z >= least,
        f"{metric_name(name)} {ours:,.3f}, and {theirs:,.3f} for the champion, on {len(rows.y):,} rows",
        "not significantly worse",
        candidate=ours,
        champion=theirs,
        rows=len(rows.y),
        z=z,
        least_z=least,
    )
