"""A target that is an amount."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import ClassVar, cast

import numpy as np

from ..display.charts import Figure, thinned_series
from ..display.formats import number_text
from ..metrics.significance import Estimate
from ..metrics.weighted import MetricValues, mean, ratio
from ..prepare.row_metadata import NO_METADATA, RowMetadata
from ..scoring.outputs import RegressionOutput, TaskName
from .charts import chart
from .task import HIGHER, LOWER, Predictions, Task


@dataclass(frozen=True)
class Regression(Task[RegressionOutput]):
    name: ClassVar[TaskName] = "regression"
    headline = "rmse"
    own_metric_input = "value"

    @property
    def built_in_directions(self) -> Mapping[str, int]:
        return {"rmse": LOWER, "mae": LOWER, "r2": HIGHER}

    def strata(self, y: np.ndarray) -> None:
        return None

    def describe(self, y: np.ndarray) -> str:
        return f"an amount from {number_text(y.min())} to {number_text(y.max())}, mean {number_text(y.mean())}"

    def actual(self, y: np.ndarray) -> dict[str, np.ndarray]:
        return {"actual": y}

    def amounts(self, y: np.ndarray) -> np.ndarray:
        return y[:, None]

    def fit_output(
        self,
        y: np.ndarray,
        scores: np.ndarray,
        calibrated: bool = False,
        near: RegressionOutput | None = None,
        metadata: RowMetadata = NO_METADATA,
    ) -> RegressionOutput:
        return cast(RegressionOutput, {"task": self.name})

    def predictions(self, output: RegressionOutput, scores: np.ndarray) -> Predictions:
        return {"value": scores}

    def compute_metrics(
        self,
        y: np.ndarray,
        predictions: Predictions,
        weightings: np.ndarray,
        names: Collection[str],
        metadata: RowMetadata,
    ) -> MetricValues:
        errors = predictions["value"] - y
        centred = y - y.mean()
        squared = mean(errors**2, weightings)
        variance = mean(centred**2, weightings) - mean(centred, weightings) ** 2
        return {
            "rmse": np.sqrt(squared),
            "mae": mean(np.abs(errors), weightings),
            "r2": 1 - ratio(squared, variance, np.nan),
        }

    def built_in_interval(
        self, name: str, estimate: Estimate, y: np.ndarray, predictions: Predictions, metadata: RowMetadata
    ) -> Estimate:
        return estimate.within(*self.range_of(name))

    def level_pairs(self, y: np.ndarray, predictions: Predictions) -> tuple[np.ndarray, np.ndarray]:
        return y, predictions["value"]

    def trial_chart(self, y: np.ndarray, predictions: Predictions, metadata: RowMetadata = NO_METADATA) -> Figure:
        low, high = float(y.min()), float(y.max())
        dots = thinned_series("", y, predictions["value"], "dots")
        return chart("predicted_against_actual", [dots], (low, high, low, high))
