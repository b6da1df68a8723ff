"""The contract of a kind of target."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, Generic, Literal, Self, TypeVar

import numpy as np
import pandas as pd

from ..display.charts import Figure
from ..metrics.bootstrap import bootstrap_interval, bootstrap_weights
from ..metrics.significance import Estimate
from ..metrics.weighted import MetricValues
from ..prepare.row_metadata import NO_METADATA, RowMetadata, or_ones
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
_RANGES = {  # of the metrics that are no shares
    **dict.fromkeys(("gini", "kappa"), (-1, 1)),
    **dict.fromkeys(("log_loss", "cost", "rmse", "mae"), (0, np.inf)),
    "r2": (-np.inf, 1),
    "profit": (-np.inf, np.inf),
}


@dataclass(frozen=True)
class Task(ABC, Generic[OutputT]):
    """A kind of target, with its metrics, its stratification and its charts. No other code branches on the kind.

    The arguments of its methods:
        y: the truth for n rows. Class codes (n,), amounts (n,), or times and events (n, 2).
        scores: a model's raw scores, (n,) or (n, k), as a scorer gives them.
        output: what turns raw scores into the user's columns, such as the calibration and the threshold.
        weightings: (answers, n). Each line weighs the rows for one value of a metric.
        side: the rows' side data. Metrics and charts honour its weights, and intervals its customers.
    """

    name: ClassVar[TaskName]
    headline: ClassVar[str]  # the default objective, always corrected
    plotted_metrics: ClassVar[tuple[str, ...]] = ()  # over the hyperparameters, beside the objective
    keys: ClassVar[tuple[str, ...]] = ()  # of the keys that only some kinds of target take

    labels: list[Any] = field(default_factory=list)  # the user's label for each class code

    @property
    @abstractmethod
    def directions(self) -> Mapping[str, int]:
        """`HIGHER` or `LOWER` is better, for each metric that can be an objective."""

    @property
    def shown(self) -> tuple[str, ...]:
        """The metrics that tables show."""
        return tuple(self.directions)

    @abstractmethod
    def fit_output(
        self,
        y: np.ndarray,
        scores: np.ndarray,
        calibrated: bool = False,
        near: OutputT | None = None,
        metadata: RowMetadata = NO_METADATA,
    ) -> OutputT:
        """Learn the output from out-of-fold scores. `calibrated` scores are left alone; `near` is a starting point."""

    @abstractmethod
    def predictions(self, output: OutputT, scores: np.ndarray) -> Predictions:
        """Raw scores in the forms that this task's metrics read."""

    @abstractmethod
    def compute_metrics(
        self,
        y: np.ndarray,
        predictions: Predictions,
        weightings: np.ndarray,
        names: Collection[str],
        metadata: RowMetadata,
    ) -> MetricValues:
        """At least the metrics in `names`, each as (answers,). NaN where the weighted rows cannot give one.

        The sampling weights are already in `weightings`.
        """

    @abstractmethod
    def small_sample_interval(
        self, name: str, estimate: Estimate, y: np.ndarray, predictions: Predictions, metadata: RowMetadata
    ) -> Estimate:
        """`estimate` within the metric's range, and widened where the rows are too few for its own interval."""

    @abstractmethod
    def trial_chart(self, y: np.ndarray, predictions: Predictions, metadata: RowMetadata = NO_METADATA) -> Figure:
        """Every trial's picture. Its limits may depend on `y` alone."""

    def range_of(self, name: str) -> tuple[float, float]:
        """The lowest and the highest value that a metric can have."""
        return _RANGES.get(name, (0, 1))

    @property
    def outcome(self) -> Outcome:
        return Outcome(self.name, len(self.labels))

    @property
    def needing_calibration(self) -> Collection[str]:
        """Metrics that a fold cannot have without other folds to calibrate on."""
        return ()

    def with_metadata(self, metadata: RowMetadata) -> Self:
        """With whatever the training rows' side data settles."""
        return self

    def strata(self, y: np.ndarray) -> np.ndarray | None:
        """The codes (n,) that splits keep in proportion."""
        return y

    def describe_population(self, y: np.ndarray, weight: np.ndarray) -> str:
        """What weights make of `describe`."""
        return "weighted"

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

    def charts(
        self, y: np.ndarray, predictions: Predictions, output: OutputT, metadata: RowMetadata = NO_METADATA
    ) -> list[Figure]:
        """A winner's charts. The first is `trial_chart`."""
        return [self.trial_chart(y, predictions, metadata)]

    def confusion(
        self, y: np.ndarray, predictions: Predictions, metadata: RowMetadata = NO_METADATA
    ) -> pd.DataFrame | None:
        """Actual x predicted counts, for a target of classes. With weights, of as many rows of the population."""
        classes = self.outcome.classes
        if not classes:
            return None
        counts = np.bincount(y * classes + predictions["y_pred"], metadata.weight, classes**2)
        counts = np.rint(counts).astype(int).reshape(classes, classes)
        return pd.DataFrame(counts, pd.Index(self.labels, name="actual"), self.labels)

    def calibration_pairs(self, y: np.ndarray, predictions: Predictions) -> tuple[np.ndarray, np.ndarray] | None:
        """Events (n,) as 0 and 1, and the probabilities given for them, where calibration has a meaning."""
        return None

    def guess(
        self,
        y_train: np.ndarray,
        y_test: np.ndarray,
        sides: tuple[RowMetadata, RowMetadata] = (NO_METADATA, NO_METADATA),
    ) -> dict[str, float]:
        """Expected metrics of guessing at random at the training rate, where that has a meaning."""
        return {}

    def chance_error(self, y: np.ndarray, metadata: RowMetadata) -> float | None:
        """The standard error of the headline metric of a model with no skill, where the rows alone settle it."""
        return None

    def quick_predictions(
        self, name: str, y: np.ndarray, scores: np.ndarray, metadata: RowMetadata = NO_METADATA
    ) -> Predictions:
        """One fold's predictions from that fold alone, good enough to steer a choice of columns by `name`."""
        output = self.fit_output(y, scores, calibrated=name not in self.needing_calibration, metadata=metadata)
        return self.predictions(output, scores)

    def evaluate(
        self,
        y: np.ndarray,
        predictions: Predictions,
        names: Collection[str] | None = None,
        metadata: RowMetadata = NO_METADATA,
    ) -> dict[str, float]:
        """The metrics on all rows."""
        values = self.compute_metrics(
            y, predictions, or_ones(metadata.weight, len(y))[None], names or self.directions, metadata
        )
        return {name: float(one[0]) for name, one in values.items()}

    def evaluate_many(
        self,
        y: np.ndarray,
        predictions: Predictions,
        weightings: np.ndarray,
        names: Collection[str] | None = None,
        metadata: RowMetadata = NO_METADATA,
    ) -> MetricValues:
        """The metrics under each line of `weightings`, a few lines at a time so that memory stays bounded."""
        step = max(_BLOCK_CELLS // len(y), 10)
        blocks = []
        for start in range(0, len(weightings), step):
            lines = weightings[start : start + step].astype(float, order="F")
            if metadata.weight is not None:
                lines *= metadata.weight
            blocks.append(self.compute_metrics(y, predictions, lines, names or self.directions, metadata))
        return {name: np.concatenate([block[name] for block in blocks]) for name in blocks[0]}

    def intervals(
        self,
        y: np.ndarray,
        predictions: Predictions,
        names: Collection[str] | None = None,
        metadata: RowMetadata = NO_METADATA,
        seed: int = 0,
    ) -> dict[str, Estimate]:
        """Each metric with its 95% interval, on rows that the model never met."""
        names = names or self.directions
        estimates = self._plain_intervals(y, predictions, names, metadata, seed)
        return {name: self.small_sample_interval(name, estimates[name], y, predictions, metadata) for name in names}

    def _plain_intervals(
        self, y: np.ndarray, predictions: Predictions, names: Collection[str], metadata: RowMetadata, seed: int
    ) -> dict[str, Estimate]:
        values = self.evaluate(y, predictions, names, metadata)
        drawn = self.evaluate_many(y, predictions, bootstrap_weights(len(y), metadata.groups, seed), names, metadata)
        return {name: bootstrap_interval(values[name], drawn[name]) for name in names}

    def difference(
        self, name: str, y: np.ndarray, first: Predictions, second: Predictions, metadata: RowMetadata = NO_METADATA
    ) -> Estimate:
        """A metric of the first predictions less that of the second, paired on the same rows."""
        weightings = np.vstack([np.ones(len(y), np.uint8), bootstrap_weights(len(y), metadata.groups, 0)])
        one, other = (self.evaluate_many(y, each, weightings, [name], metadata)[name] for each in (first, second))
        return bootstrap_interval(one[0] - other[0], (one - other)[1:])
