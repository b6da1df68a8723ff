"""The contract of a kind of target."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, Generic, Literal, Self, TypeVar

import numpy as np
import pandas as pd

from ..display.charts import Figure
from ..errors import UserError
from ..metrics.bootstrap import bootstrap_interval, bootstrap_weights
from ..metrics.significance import Estimate
from ..metrics.small_samples import effective_rows
from ..metrics.weighted import MetricValues
from ..prepare.row_metadata import NO_METADATA, RowMetadata, or_ones
from ..prepare.sample import Outcome
from ..scoring.outputs import Output, TaskName
from .own_metric import OwnMetric

# What metrics need to know of each row. Every array has the rows on its first axis.
#   rank         a score that matters only by its order; with more classes, rows x classes
#   probability  of the positive class; with more classes, rows x classes
#   y_pred       the predicted class's code
#   value        the predicted amount
#   curves       rows x times: the probability of no exit until then
#   incidence    rows x times: the probability of default until then, where that is not one minus `curves`
PredictionName = Literal["rank", "probability", "y_pred", "value", "curves", "incidence"]
Predictions = dict[PredictionName, np.ndarray]
OutputT = TypeVar("OutputT", bound=Output)
HIGHER, LOWER = 1, -1
_BLOCK_CELLS = 200_000
_RANGES = {  # of the metrics that are not shares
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
        weightings: (answers, n). Each row of it weights the rows for one value of a metric.
        metadata: the rows' metadata. Metrics and charts use its weights, and intervals also use its groups.
    """

    name: ClassVar[TaskName]
    headline: ClassVar[str]  # the default objective, always corrected
    plotted_metrics: ClassVar[tuple[str, ...]] = ()  # plotted against the hyperparameters, besides the objective
    keys: ClassVar[tuple[str, ...]] = ()  # the configuration keys that only this kind of target, or a few kinds, take
    own_metric_input: ClassVar[PredictionName] = "probability"  # what a user's metric gets beside the outcomes

    labels: list[Any] = field(default_factory=list)  # the user's label for each class code
    own_metrics: Mapping[str, OwnMetric] = field(default_factory=dict, kw_only=True)  # the user's, by name

    @property
    def directions(self) -> Mapping[str, int]:
        """For each metric that can be an objective, whether `HIGHER` or `LOWER` is better."""
        return {**self.built_in_directions, **{name: own.direction for name, own in self.own_metrics.items()}}

    @property
    def shown(self) -> tuple[str, ...]:
        """The metrics that tables show."""
        return (*self.built_in_shown, *self.own_metrics)

    @property
    def needing_calibration(self) -> Collection[str]:
        """The metrics that a fold can have only once it is calibrated on other folds."""
        own = self.own_metrics if self.own_metric_input == "probability" else ()
        return {*self.built_in_needing_calibration, *own}

    def measures_alike(self, name: str, other: "Task") -> bool:
        """Return whether both tasks have the metric `name`, and mean the same by it."""
        if name in self.own_metrics and name in other.own_metrics:
            return self.own_metrics[name].measures_like(other.own_metrics[name])
        return name in self.built_in_directions and name in other.built_in_directions

    @property
    @abstractmethod
    def built_in_directions(self) -> Mapping[str, int]:
        """The `directions` of the metrics that `compute_metrics` gives."""

    @property
    def built_in_shown(self) -> tuple[str, ...]:
        return tuple(self.built_in_directions)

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
        """Convert raw scores to the forms that this task's metrics read."""

    @abstractmethod
    def compute_metrics(
        self,
        y: np.ndarray,
        predictions: Predictions,
        weightings: np.ndarray,
        names: Collection[str],
        metadata: RowMetadata,
    ) -> MetricValues:
        """Return at least the metrics in `names`, each as (answers,), with NaN where one cannot be computed.

        The sampling weights are already in `weightings`.
        """

    @abstractmethod
    def built_in_interval(
        self, name: str, estimate: Estimate, y: np.ndarray, predictions: Predictions, metadata: RowMetadata
    ) -> Estimate:
        """Return the `small_sample_interval` of a built-in metric."""

    @abstractmethod
    def trial_chart(self, y: np.ndarray, predictions: Predictions, metadata: RowMetadata = NO_METADATA) -> Figure:
        """Return the chart that every trial stores. Its limits may depend only on `y`."""

    def small_sample_interval(
        self, name: str, estimate: Estimate, y: np.ndarray, predictions: Predictions, metadata: RowMetadata
    ) -> Estimate:
        """Return `estimate` within the metric's range, with a wider interval where the rows are few."""
        if own := self.own_metrics.get(name):
            return own.small_sample_interval(estimate, self.independent_rows(y, metadata))
        return self.built_in_interval(name, estimate, y, predictions, metadata)

    def range_of(self, name: str) -> tuple[float, float]:
        """Return the lowest and the highest value that a metric can have."""
        if own := self.own_metrics.get(name):
            return (own.range[0], own.range[1]) if own.range else (-np.inf, np.inf)
        return _RANGES.get(name, (0, 1))

    @property
    def is_pd(self) -> bool:
        """Whether the model gives a probability of a bad outcome, so that it has approvals and a lending policy."""
        return False

    @property
    def outcome(self) -> Outcome:
        return Outcome(self.name, len(self.labels))

    @property
    def built_in_needing_calibration(self) -> Collection[str]:
        return ()

    def with_training_rows(self, y: np.ndarray, metadata: RowMetadata) -> Self:
        """Return the task with the settings that follow from the training rows."""
        for name, metric in self.own_metrics.items() if metadata.weight is not None else ():
            if not metric.uses_weights:
                raise UserError(
                    f"The metric {name} ignores sample_weight, and the rows have weights, so it would describe the "
                    "sample and not the population. Use the weights in its function."
                )
        return self

    def strata(self, y: np.ndarray) -> np.ndarray | None:
        """Return the codes (n,) whose shares every split keeps, or None if splits are not stratified."""
        return y

    def independent_rows(self, y: np.ndarray, metadata: RowMetadata) -> float:
        """Return the number of independent, unweighted rows that hold as much evidence as these."""
        return effective_rows(np.ones(len(y), dtype=bool), metadata)

    def describe_population(self, y: np.ndarray, weight: np.ndarray) -> str:
        """Describe the target with weights, to follow the text of `describe`."""
        return "weighted"

    def describe(self, y: np.ndarray) -> str:
        return ", ".join(f"{label}: {count:,}" for label, count in zip(self.labels, np.bincount(y), strict=True))

    def actual(self, y: np.ndarray) -> dict[str, np.ndarray]:
        """Return the actual outcomes, as columns with the user's labels."""
        return {"actual": np.array(self.labels)[y]}

    def amounts(self, y: np.ndarray) -> np.ndarray:
        """Return (n, k) numbers that stand for the target in correlations and blending."""
        return (y[:, None] == np.arange(len(self.labels))).astype(float)

    def threshold_of(self, output: OutputT) -> float | None:
        """Return the probability from which a row is predicted positive, if the task has one."""
        return None

    def calibration_line(self, output: OutputT) -> tuple[float, Any]:
        """Return the slope and offset that put raw scores on the scale where models are blended."""
        return 1.0, 0.0

    def working_response(self, y: np.ndarray, blended: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the targets and weights of a least-squares approximation of the loss near calibrated scores."""
        return y, np.full(len(y), 1 / max(np.mean((y - blended) ** 2), 1e-300))

    def charts(
        self, y: np.ndarray, predictions: Predictions, output: OutputT, metadata: RowMetadata = NO_METADATA
    ) -> list[Figure]:
        """Return a winner's charts. The first is `trial_chart`."""
        return [self.trial_chart(y, predictions, metadata)]

    def confusion(
        self, y: np.ndarray, predictions: Predictions, metadata: RowMetadata = NO_METADATA
    ) -> pd.DataFrame | None:
        """Return actual x predicted counts for a target of classes. With weights, the counts are weighted."""
        classes = self.outcome.classes
        if not classes:
            return None
        counts = np.bincount(y * classes + predictions["y_pred"], metadata.weight, classes**2)
        counts = np.rint(counts).astype(int).reshape(classes, classes)
        return pd.DataFrame(counts, pd.Index(self.labels, name="actual"), self.labels)

    def calibration_pairs(self, y: np.ndarray, predictions: Predictions) -> tuple[np.ndarray, np.ndarray] | None:
        """Return events (n,) as 0 and 1 with their predicted probabilities, or None if the task has none."""
        return None

    def level_pairs(self, y: np.ndarray, predictions: Predictions) -> tuple[np.ndarray, np.ndarray]:
        """Return each row's observed and expected outcome (n,), whose means agree if the model's level is right."""
        pairs = self.calibration_pairs(y, predictions)
        assert pairs is not None
        return pairs

    def guess(
        self,
        y_train: np.ndarray,
        y_test: np.ndarray,
        metadata: tuple[RowMetadata, RowMetadata] = (NO_METADATA, NO_METADATA),
    ) -> dict[str, float]:
        """Return the expected test metrics of random guessing at the training rate, if the task has classes.

        `metadata` is that of the training rows, and then that of the test set.
        """
        return {}

    def chance_error(self, y: np.ndarray, metadata: RowMetadata) -> float | None:
        """Return the standard error of the headline metric for random scores, if the rows alone determine it."""
        return None

    def quick_predictions(
        self, name: str, y: np.ndarray, scores: np.ndarray, metadata: RowMetadata = NO_METADATA
    ) -> Predictions:
        """Return one fold's predictions from that fold alone, good enough to select features by the metric `name`."""
        output = self.fit_output(y, scores, calibrated=name not in self.needing_calibration, metadata=metadata)
        return self.predictions(output, scores)

    def evaluate(
        self,
        y: np.ndarray,
        predictions: Predictions,
        names: Collection[str] | None = None,
        metadata: RowMetadata = NO_METADATA,
    ) -> dict[str, float]:
        """Return the metrics on all rows."""
        names = names or self.directions
        values = self.compute_metrics(y, predictions, or_ones(metadata.weight, len(y))[None], names, metadata)
        values |= self._own_values(y, predictions, np.ones((1, len(y))), names, metadata)
        return {name: float(one[0]) for name, one in values.items()}

    def evaluate_many(
        self,
        y: np.ndarray,
        predictions: Predictions,
        weightings: np.ndarray,
        names: Collection[str] | None = None,
        metadata: RowMetadata = NO_METADATA,
    ) -> MetricValues:
        """Return the metrics under each row of `weightings`, computed in blocks to limit memory."""
        step = max(_BLOCK_CELLS // len(y), 10)
        blocks = []
        for start in range(0, len(weightings), step):
            lines = weightings[start : start + step].astype(float, order="F")
            if metadata.weight is not None:
                lines *= metadata.weight
            blocks.append(self.compute_metrics(y, predictions, lines, names or self.directions, metadata))
        values = {name: np.concatenate([block[name] for block in blocks]) for name in blocks[0]}
        return values | self._own_values(y, predictions, weightings, names or self.directions, metadata)

    def _own_values(
        self,
        y: np.ndarray,
        predictions: Predictions,
        weightings: np.ndarray,
        names: Collection[str],
        metadata: RowMetadata,
    ) -> MetricValues:
        return {
            name: metric.values(y, predictions[self.own_metric_input], weightings, or_ones(metadata.weight, len(y)))
            for name, metric in self.own_metrics.items()
            if name in names
        }

    def intervals(
        self,
        y: np.ndarray,
        predictions: Predictions,
        names: Collection[str] | None = None,
        metadata: RowMetadata = NO_METADATA,
        seed: int = 0,
    ) -> dict[str, Estimate]:
        """Return each metric with its 95% interval. The model must not have been fitted on these rows."""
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
        """Return a metric of the first predictions minus that of the second, paired on the same rows."""
        weightings = np.vstack([np.ones(len(y), np.uint8), bootstrap_weights(len(y), metadata.groups, 0)])
        one, other = (self.evaluate_many(y, each, weightings, [name], metadata)[name] for each in (first, second))
        return bootstrap_interval(one[0] - other[0], (one - other)[1:])
