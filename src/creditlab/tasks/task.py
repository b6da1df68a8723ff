"""The contract of a kind of target."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, ClassVar, Generic, Literal, TypeVar

import numpy as np
import pandas as pd

from ..metrics.bootstrap import around, draw
from ..metrics.charts import Chart
from ..metrics.significance import Estimate, z_score
from ..metrics.weighted import MetricValues
from ..prepare.sample import Outcome
from ..scoring.outputs import Output, TaskName

# What metrics need to know of each row. Every array has the rows on its first axis.
#   rank         a score that matters only by its order; with more classes, rows x classes
#   probability  of the positive class; with more classes, rows x classes
#   y_pred       the predicted class's code
#   value        the predicted amount
#   curves       rows x times: the chance of lasting
Predictions = dict[Literal["rank", "probability", "y_pred", "value", "curves"], np.ndarray]
OutputT = TypeVar("OutputT", bound=Output)
HIGHER, LOWER = 1, -1
_BLOCK_CELLS = 200_000


@dataclass(frozen=True)
class Task(ABC, Generic[OutputT]):
    """A kind of target, with its metrics, its stratification and its charts. No other code branches on the kind.

    The arguments of its methods:
        y: the truth for n rows. Class codes (n,), amounts (n,), or times and events (n, 2).
        scores: a model's raw scores, (n,) or (n, k), as a scorer gives them.
        output: what turns raw scores into the user's columns, such as the calibration and the threshold.
        weightings: (answers, n). Each line weighs the rows for one value of a metric.
        groups: (n,), each row's customer, or None where rows are independent.
    """

    name: ClassVar[TaskName]
    headline: ClassVar[str]  # the default objective, always corrected
    directions: ClassVar[Mapping[str, int]]  # of the metrics that can be objectives
    shown: ClassVar[tuple[str, ...]]  # in the terminal
    pictured: ClassVar[tuple[str, ...]] = ()  # over the hyperparameters, beside the objective
    keys: ClassVar[tuple[str, ...]] = ()  # of the keys that only some kinds of target take

    labels: list[Any] = field(default_factory=list)  # the user's label for each class code

    @abstractmethod
    def fit_output(
        self, y: np.ndarray, scores: np.ndarray, calibrated: bool = False, near: OutputT | None = None
    ) -> OutputT:
        """Learn the output from out-of-fold scores. `calibrated` scores are left alone; `near` is a starting point."""

    @abstractmethod
    def predictions(self, output: OutputT, scores: np.ndarray) -> Predictions:
        """Raw scores in the forms that this task's metrics read."""

    @abstractmethod
    def compute_metrics(
        self, y: np.ndarray, predictions: Predictions, weightings: np.ndarray, names: Collection[str]
    ) -> MetricValues:
        """At least the metrics in `names`, each as (answers,). NaN where the weighted rows cannot give one."""

    @abstractmethod
    def trial_chart(self, y: np.ndarray, predictions: Predictions) -> Chart:
        """Every trial's picture. Its limits may depend on `y` alone."""

    @property
    def outcome(self) -> Outcome:
        return Outcome(self.name, len(self.labels))

    @property
    def needing_calibration(self) -> Collection[str]:
        """Metrics that a fold cannot have without other folds to calibrate on."""
        return ()

    def plain(self) -> dict[str, Any]:
        return {"name": self.name, **asdict(self)}

    def strata(self, y: np.ndarray) -> np.ndarray | None:
        """The codes (n,) that splits keep in proportion."""
        return y

    def describe(self, y: np.ndarray) -> str:
        return ", ".join(f"{label}: {count:,}" for label, count in zip(self.labels, np.bincount(y), strict=True))

    def actual(self, y: np.ndarray) -> dict[str, np.ndarray]:
        """The truth, as columns in the user's terms."""
        return {"actual": np.array(self.labels)[y]}

    def amounts(self, y: np.ndarray) -> np.ndarray:
        """(n, k) numbers that stand for the target, for correlations and blending."""
        return (y[:, None] == np.arange(len(self.labels))).astype(float)

    def threshold_of(self, output: OutputT) -> float | None:
        """The probability from which a row is called positive, where the task has one."""
        return None

    def calibration_line(self, output: OutputT) -> tuple[float, Any]:
        """The slope and offset that put raw scores on the scale where models are blended."""
        return 1.0, 0.0

    def working_response(self, y: np.ndarray, blended: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Targets and weights of the least-squares problem that approximates the loss near calibrated scores."""
        return y, np.full(len(y), 1 / max(np.mean((y - blended) ** 2), 1e-300))

    def charts(self, y: np.ndarray, predictions: Predictions, output: OutputT) -> list[Chart]:
        """A winner's charts. The first is `trial_chart`."""
        return [self.trial_chart(y, predictions)]

    def confusion(self, y: np.ndarray, predictions: Predictions) -> pd.DataFrame | None:
        """Actual x predicted counts, for a target of classes."""
        classes = self.outcome.classes
        if not classes:
            return None
        counts = np.bincount(y * classes + predictions["y_pred"], minlength=classes**2).reshape(classes, classes)
        return pd.DataFrame(counts, pd.Index(self.labels, name="actual"), self.labels)

    def calibration_pairs(self, y: np.ndarray, predictions: Predictions) -> tuple[np.ndarray, np.ndarray] | None:
        """Events (n,) as 0 and 1, and the probabilities given for them, where calibration has a meaning."""
        return None

    def guess(self, y_train: np.ndarray, y_test: np.ndarray) -> dict[str, float]:
        """Expected metrics of guessing at random at the training rate, where that has a meaning."""
        return {}

    def quick_predictions(self, name: str, y: np.ndarray, scores: np.ndarray) -> Predictions:
        """One fold's predictions from that fold alone, good enough to steer a choice of columns by `name`."""
        output = self.fit_output(y, scores, calibrated=name not in self.needing_calibration)
        return self.predictions(output, scores)

    def evaluate(
        self, y: np.ndarray, predictions: Predictions, names: Collection[str] | None = None
    ) -> dict[str, float]:
        """The metrics on all rows."""
        values = self.compute_metrics(y, predictions, np.ones((1, len(y))), names or self.directions)
        return {name: float(one[0]) for name, one in values.items()}

    def evaluate_many(
        self, y: np.ndarray, predictions: Predictions, weightings: np.ndarray, names: Collection[str] | None = None
    ) -> MetricValues:
        """`compute_metrics`, a few lines of weights at a time so that memory stays bounded."""
        step = max(_BLOCK_CELLS // len(y), 10)
        blocks = []
        for start in range(0, len(weightings), step):
            lines = weightings[start : start + step].astype(float, order="F")
            blocks.append(self.compute_metrics(y, predictions, lines, names or self.directions))
        return {name: np.concatenate([block[name] for block in blocks]) for name in blocks[0]}

    def evaluate_folds(self, y: np.ndarray, predictions: Predictions, parts: Sequence[slice]) -> MetricValues:
        masks = np.zeros((len(parts), len(y)), dtype=bool)
        for mask, part in zip(masks, parts, strict=True):
            mask[part] = True
        return self.evaluate_many(y, predictions, masks)

    def signed_objective(
        self, name: str, y: np.ndarray, predictions: Predictions, weightings: np.ndarray
    ) -> np.ndarray:
        """A metric turned so that higher is better, and with no value as the worst."""
        values = self.evaluate_many(y, predictions, weightings, [name])[name]
        return np.nan_to_num(self.directions[name] * values, nan=-np.inf)

    def intervals(
        self, y: np.ndarray, predictions: Predictions, groups: np.ndarray | None, seed: int
    ) -> dict[str, Estimate]:
        """Each metric with its 95% interval, on rows that the model never met."""
        values = self.evaluate(y, predictions)
        drawn = self.evaluate_many(y, predictions, draw(len(y), groups, seed))
        return {name: around(values[name], drawn[name]) for name in self.directions}

    def paired_z(self, y: np.ndarray, first: Predictions, second: Predictions, groups: np.ndarray | None) -> float:
        """By how many standard errors the first headline metric is better than the second, on the same rows."""
        name = self.headline
        weightings = np.vstack([np.ones(len(y), np.uint8), draw(len(y), groups, 0)])
        one, other = (self.evaluate_many(y, each, weightings, [name])[name] for each in (first, second))
        gaps = self.directions[name] * (one - other)
        return z_score(gaps[0], float(np.nanstd(gaps[1:], ddof=1)))
