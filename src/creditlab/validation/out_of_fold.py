"""Everything that follows from a trial's out-of-fold scores."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..metrics.classification import MetricValues, share_below
from ..scoring.outputs import Output
from ..tasks.task import Predictions, Task


@dataclass(frozen=True)
class CvResult:
    output: Output  # calibration and threshold from all folds, for the refitted model
    predictions: Predictions  # each fold's from the other folds
    folds: MetricValues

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

    def calibration_rows(self, values: np.ndarray, part: slice) -> np.ndarray:
        """The entries that a fold may learn from: the other folds', or with time only the earlier ones'."""
        return values[: part.start] if self.forward else np.concatenate([values[: part.start], values[part.stop :]])

    def evaluate(self, scores: np.ndarray, calibrated: bool = False) -> CvResult:
        task = self.task
        whole = task.fit_output(self.y, scores, calibrated)
        predictions_of_each = []
        for part in self.parts:
            lonely = self.forward and part.start == 0
            y, known = self.calibration_rows(self.y, part), self.calibration_rows(scores, part)
            predictions_of_each.append(
                task.predictions(task.fit_output(y, known, calibrated or lonely, near=whole), scores[part])
            )
        predictions = {
            name: np.concatenate([one[name] for one in predictions_of_each]) for name in predictions_of_each[0]
        }
        folds = task.evaluate_folds(self.y, predictions, self.parts)
        if self.forward and not calibrated:
            for name in task.needing_calibration:
                folds[name][0] = np.nan
        return CvResult(whole, predictions, folds)

    def pooled(self, predictions: Predictions) -> Predictions:
        """`predictions` with ranks within each fold, so that pooling the folds compares no scores of different fits."""
        if "rank" not in predictions:
            return predictions
        columns = predictions["rank"].reshape(len(self.y), -1).T
        ranks = [np.concatenate([share_below(scores[part], scores[part]) for part in self.parts]) for scores in columns]
        return predictions | {"rank": np.column_stack(ranks).reshape(predictions["rank"].shape)}
