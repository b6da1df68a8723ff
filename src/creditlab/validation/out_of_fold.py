"""Everything that follows from a trial's out-of-fold scores."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..metrics.classification import Values, share_below
from ..scoring.outputs import Output
from ..tasks.task import Task, View


@dataclass(frozen=True)
class Judgement:
    output: Output  # calibration and threshold from all folds, for the refitted model
    view: View  # each fold's from the other folds
    folds: Values

    def mean(self, name: str) -> float:
        return fold_mean(self.folds[name])

    def metrics(self) -> dict[str, float]:
        means = {f"cv_{name}": self.mean(name) for name in self.folds}
        return means | {f"cv_{name}_std": fold_std(values) for name, values in self.folds.items()}


def fold_mean(values: np.ndarray) -> float:
    """Over the folds that have a figure."""
    known = values[~np.isnan(values)]
    return float(known.sum() / len(known)) if len(known) else np.nan


def fold_std(values: np.ndarray) -> float:
    known = values[~np.isnan(values)]
    return float(np.sqrt(((known - fold_mean(known)) ** 2).sum() / max(len(known) - 1, 1)))


@dataclass(frozen=True)
class OutOfFold:
    """The validation sides, one after another."""

    task: Task
    y: np.ndarray
    sizes: list[int]
    forward: bool = False
    groups: np.ndarray | None = None

    @cached_property
    def parts(self) -> list[slice]:
        return [slice(end - size, end) for size, end in zip(self.sizes, np.cumsum(self.sizes), strict=True)]

    def donors(self, values: np.ndarray, part: slice) -> np.ndarray:
        """The entries that a fold may learn from: the other folds', or with time only the earlier ones'."""
        return values[: part.start] if self.forward else np.concatenate([values[: part.start], values[part.stop :]])

    def judge(self, scores: np.ndarray, calibrated: bool = False) -> Judgement:
        task = self.task
        whole = task.fit_output(self.y, scores, calibrated)
        views = []
        for part in self.parts:
            lonely = self.forward and part.start == 0
            y, known = self.donors(self.y, part), self.donors(scores, part)
            views.append(task.view(task.fit_output(y, known, calibrated or lonely, near=whole), scores[part]))
        view = {name: np.concatenate([one[name] for one in views]) for name in views[0]}
        folds = task.measure_parts(self.y, view, self.parts)
        if self.forward and not calibrated:
            for name in task.needing_calibration:
                folds[name][0] = np.nan
        return Judgement(whole, view, folds)

    def pooled(self, view: View) -> View:
        """`view` with ranks within each fold, so that pooling the folds compares no scores of different fits."""
        if "rank" not in view:
            return view
        columns = view["rank"].reshape(len(self.y), -1).T
        ranks = [np.concatenate([share_below(scores[part], scores[part]) for part in self.parts]) for scores in columns]
        return view | {"rank": np.column_stack(ranks).reshape(view["rank"].shape)}
