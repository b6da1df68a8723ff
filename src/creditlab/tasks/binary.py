"""A target of two classes. Class 1 is the positive one. If it is bad, a row predicted negative is approved."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy.special import expit

from ..display.charts import Figure
from ..errors import UserError
from ..metrics import classification
from ..metrics.calibration import fit_sigmoid, newton_step
from ..metrics.significance import Estimate, delong_difference, delong_interval
from ..metrics.small_samples import auc_error, effective_rows, guard_auc, guard_share
from ..metrics.weighted import MetricValues, mean, ratio
from ..prepare.row_metadata import NO_METADATA, RowMetadata, or_ones
from ..scoring.boundaries import lowest_positive
from ..scoring.outputs import BinaryOutput, log_odds
from .charts import (
    approval_chart,
    calibration_chart,
    cost_chart,
    gains_chart,
    precision_recall_chart,
    profit_chart,
    roc_chart,
    with_class_name,
)
from .task import HIGHER, LOWER, Predictions, Task

_OF_DECISIONS = (
    "accuracy",
    "precision",
    "recall",
    "f1",
    "f1_accuracy",
    "kappa",
    "negative_precision",
    "negative_recall",
    "negative_f1",
)
_COUNTED = {*_OF_DECISIONS, "fp_rate", "cost", "accuracy_se", "tp", "fn", "fp", "tn"}  # from the confusion matrix
_DIRECTIONS = {
    **dict.fromkeys((*_OF_DECISIONS, "roc_auc", "gini", "ks", "average_precision"), HIGHER),
    **dict.fromkeys(("fp_rate", "brier", "log_loss", "cost"), LOWER),
}
METRICS = {*_COUNTED, *_DIRECTIONS, "profit"}
_SHOWN = ("roc_auc", "gini", "ks", "accuracy", "f1", "precision", "recall", "kappa", "brier", "cost")


@dataclass(frozen=True)
class Binary(Task[BinaryOutput]):
    name = "binary"
    headline = "roc_auc"
    plotted_metrics = ("f1", "accuracy")
    keys = (
        "balance",
        "threshold",
        "data.costs",
        "data.base_rate",
        "data.positive",
        "data.negative",
        "data.positive_is",
        "data.benchmark",
        "data.rejects",
        "data.declined",
        "data.exposure",
    )

    threshold: Any = "native"
    miss_cost: float = 1.0
    alarm_cost: float = 1.0
    base_rate: float | None = None  # it reaches the metrics as a weight for each class
    break_even: float | None = None  # with exposure and margin: the probability at which approving a row earns nothing
    default_rate: float | None = None  # of the population that the training rows stand for
    positive_is_good: bool = False

    @property
    def is_pd(self) -> bool:
        return not self.positive_is_good

    @property
    def built_in_directions(self) -> Mapping[str, int]:
        return _DIRECTIONS if self.break_even is None else _DIRECTIONS | {"profit": HIGHER}

    @property
    def built_in_shown(self) -> tuple[str, ...]:
        return _SHOWN if self.break_even is None else (*_SHOWN, "profit")

    @property
    def built_in_needing_calibration(self) -> Collection[str]:
        of_probabilities = {"brier", "log_loss"}
        if self.threshold == "native":
            return of_probabilities
        return of_probabilities | _COUNTED | (self.directions.keys() & {"profit"})

    def with_training_rows(self, y: np.ndarray, metadata: RowMetadata) -> Self:
        task = super().with_training_rows(y, metadata)
        # Four digits can be typed again, and keep a model that predicts exactly this rate off the cut-off.
        task = replace(task, default_rate=float(f"{np.average(y, weights=metadata.weight):.4g}"))
        if metadata.gain is None or metadata.loss is None:
            return task
        gain, loss = (np.average(amounts, weights=metadata.weight) for amounts in (metadata.gain, metadata.loss))
        if not gain or not loss:
            raise UserError(
                "Profit cannot be measured, because the possible gain or loss is 0 for every applicant. "
                "Check data.exposure, data.margin and data.loss_rate."
            )
        return replace(task, break_even=float(gain / (gain + loss)))

    def describe_population(self, y: np.ndarray, weight: np.ndarray) -> str:
        return f"with weights, {np.average(y, weights=weight):.1%} are positive"

    def describe(self, y: np.ndarray) -> str:
        positives = f"{y.sum():,} rows of '{self.labels[1]}' ({y.mean():.1%}, the positive class)"
        return f"{positives} and {(1 - y).sum():,} of '{self.labels[0]}'"

    def amounts(self, y: np.ndarray) -> np.ndarray:
        return y[:, None].astype(float)

    def fit_output(
        self,
        y: np.ndarray,
        scores: np.ndarray,
        calibrated: bool = False,
        near: BinaryOutput | None = None,
        metadata: RowMetadata = NO_METADATA,
    ) -> BinaryOutput:
        start = (near["slope"], near["intercept"]) if near else None
        slope, intercept = (1.0, 0.0) if calibrated else fit_sigmoid(y, scores, start, metadata.weight)
        output = BinaryOutput(task="binary", labels=self.labels, slope=slope, intercept=intercept, shift=0, threshold=0)
        output["threshold"] = self._threshold(output, y, scores, metadata)
        if self.positive_is_good:
            output["positive_is_good"] = True
        return output

    def _threshold(self, output: BinaryOutput, y: np.ndarray, scores: np.ndarray, metadata: RowMetadata) -> float:
        if self.threshold == "cost":
            # Declining an applicant is cheaper exactly when the probability is above this.
            return self.alarm_cost / (self.alarm_cost + self.miss_cost)
        if self.threshold == "profit" and self.break_even is not None:
            return self.break_even
        if self.threshold == "rate" and self.default_rate is not None:
            return self.default_rate
        if not isinstance(self.threshold, str):
            return self.threshold
        boundary = _best_f1_boundary(y, scores, metadata) if self.threshold == "f1" and len(y) else 0.0
        return float(expit(log_odds(output, np.array(boundary))))

    def threshold_of(self, output: BinaryOutput) -> float:
        return output["threshold"]

    def calibration_line(self, output: BinaryOutput) -> tuple[float, Any]:
        return output["slope"], output["intercept"]

    def working_response(self, y: np.ndarray, blended: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return newton_step(y, blended, expit(blended))

    def predictions(self, output: BinaryOutput, scores: np.ndarray) -> Predictions:
        odds = log_odds(output, scores)
        probability = expit(odds)
        return {
            "rank": scores,
            # A shift moves users' probabilities to the population's rate. Metrics use the rate of the sample.
            "probability": expit(odds - output["shift"]) if output["shift"] else probability,
            "y_pred": (probability >= lowest_positive(output["threshold"])).view(np.int8),
        }

    def quick_predictions(
        self, name: str, y: np.ndarray, scores: np.ndarray, metadata: RowMetadata = NO_METADATA
    ) -> Predictions:
        if name in self.needing_calibration:
            return super().quick_predictions(name, y, scores, metadata)
        return {"rank": scores, "y_pred": (scores >= 0).view(np.int8)}

    def compute_metrics(
        self,
        y: np.ndarray,
        predictions: Predictions,
        weightings: np.ndarray,
        names: Collection[str],
        metadata: RowMetadata,
    ) -> MetricValues:
        values: MetricValues = {}
        if not _COUNTED.isdisjoint(names):
            tp, fn, fp, tn = classification.confusion_counts(y, predictions["y_pred"], weightings)
            values |= classification.confusion_metrics(tp, fn, fp, tn, self.miss_cost, self.alarm_cost)
            if metadata.weight is not None:
                values["accuracy_se"] *= np.sqrt(ratio(weightings @ metadata.weight, weightings.sum(axis=1)))
        if "roc_auc" in names or "gini" in names:
            auc = classification.roc_auc(y, predictions["rank"], weightings)
            values |= {"roc_auc": auc, "gini": 2 * auc - 1}
        if "ks" in names or "average_precision" in names:
            values |= classification.curve_metrics(y, predictions["rank"], weightings)
        if "brier" in names or "log_loss" in names:
            missed = np.abs(y - predictions["probability"])
            values["brier"] = mean(missed**2, weightings)
            values["log_loss"] = mean(classification.log_losses(1 - missed), weightings)
        if "profit" in names:
            values["profit"] = mean(np.where(predictions["y_pred"] == 0, earnings(y, metadata), 0), weightings)
        return values

    def _plain_intervals(
        self, y: np.ndarray, predictions: Predictions, names: Collection[str], metadata: RowMetadata, seed: int
    ) -> dict[str, Estimate]:
        if not _suits_delong(y, metadata):
            return super()._plain_intervals(y, predictions, names, metadata, seed)
        auc = delong_interval(y, predictions["rank"], metadata.weight)
        estimates = {"roc_auc": auc, "gini": auc.scaled(2).shifted(-1)}
        if others := [name for name in names if name not in estimates]:
            estimates |= super()._plain_intervals(y, predictions, others, metadata, seed)
        return estimates

    def built_in_interval(
        self, name: str, estimate: Estimate, y: np.ndarray, predictions: Predictions, metadata: RowMetadata
    ) -> Estimate:
        if name == "roc_auc":
            return guard_auc(estimate, effective_rows(y == 1, metadata), effective_rows(y == 0, metadata))
        if name == "gini":
            auc = self.small_sample_interval("roc_auc", estimate.shifted(1).scaled(0.5), y, predictions, metadata)
            return auc.scaled(2).shifted(-1)
        if name == "log_loss":
            return estimate.within(*self.range_of(name))
        rows = effective_rows(_rows_behind(name, y, predictions["y_pred"]), metadata)
        if name == "profit":
            amounts = earnings(y, metadata)
            return guard_share(estimate, rows, (min(amounts.min(), 0) - 1e-12, max(amounts.max(), 0)))
        span = (0, max(self.miss_cost, self.alarm_cost)) if name == "cost" else self.range_of(name)
        return guard_share(estimate, rows, span)

    def chance_error(self, y: np.ndarray, metadata: RowMetadata) -> float:
        return auc_error(0.5, effective_rows(y == 1, metadata), effective_rows(y == 0, metadata))

    def difference(
        self, name: str, y: np.ndarray, first: Predictions, second: Predictions, metadata: RowMetadata = NO_METADATA
    ) -> Estimate:
        if name not in ("roc_auc", "gini") or not _suits_delong(y, metadata):
            return super().difference(name, y, first, second, metadata)
        gap = delong_difference(y, first["rank"], second["rank"], metadata.weight)
        return gap.scaled(2) if name == "gini" else gap

    def calibration_pairs(self, y: np.ndarray, predictions: Predictions) -> tuple[np.ndarray, np.ndarray]:
        return y, predictions["probability"]

    def guess(
        self,
        y_train: np.ndarray,
        y_test: np.ndarray,
        metadata: tuple[RowMetadata, RowMetadata] = (NO_METADATA, NO_METADATA),
    ) -> dict[str, float]:
        rate = np.average(y_train, weights=metadata[0].weight)
        negatives, positives = np.bincount(y_test, metadata[1].weight, 2)
        tp, fn, fp, tn = np.outer([positives, negatives], [rate, 1 - rate]).ravel()
        expected = classification.confusion_metrics(tp, fn, fp, tn, self.miss_cost, self.alarm_cost)
        return {name: float(value) for name, value in expected.items()} | {"roc_auc": 0.5, "gini": 0.0}

    def trial_chart(self, y: np.ndarray, predictions: Predictions, metadata: RowMetadata = NO_METADATA) -> Figure:
        return roc_chart({"": (y, predictions["rank"])}, metadata.weight)

    def charts(
        self, y: np.ndarray, predictions: Predictions, output: BinaryOutput, metadata: RowMetadata = NO_METADATA
    ) -> list[Figure]:
        scores, probability = predictions["rank"], predictions["probability"]
        weight = or_ones(metadata.weight, len(y))
        charts = [
            self.trial_chart(y, predictions, metadata),
            precision_recall_chart(y, scores, weight),
            calibration_chart(y, probability, metadata),
            gains_chart(y, scores, weight),
        ]
        if self.has_cost_chart:
            charts.append(cost_chart(y, probability, weight, self.miss_cost, self.alarm_cost))
        if not self.is_pd:
            return [with_class_name(chart, self.labels[1]) for chart in charts]
        if metadata.gain is not None:
            charts.append(profit_chart(earnings(y, metadata), probability, weight))
        return [*charts, approval_chart(probability, weight)]

    @property
    def has_cost_chart(self) -> bool:
        """Whether to chart the cost. Where profit is known, a count of errors would only contradict it."""
        return self.break_even is None or not self.is_pd or (self.miss_cost, self.alarm_cost) != (1, 1)


def earnings(y: np.ndarray, metadata: RowMetadata) -> np.ndarray:
    """Return what each applicant earns if approved."""
    assert metadata.gain is not None and metadata.loss is not None
    return np.where(y == 1, -metadata.loss, metadata.gain)


def _rows_behind(name: str, y: np.ndarray, y_pred: np.ndarray) -> np.ndarray:
    """Return the mask of the rows that a metric is a share of. If it mixes the classes, that is the smaller class."""
    if name in ("accuracy", "brier", "cost", "profit"):
        return np.ones(len(y), dtype=bool)
    masks = {
        "precision": y_pred == 1,
        "negative_precision": y_pred == 0,
        "recall": y == 1,
        "negative_recall": y == 0,
        "negative_f1": y == 0,
        "fp_rate": y == 0,
    }
    return masks.get(name, y == np.bincount(y, minlength=2).argmin())


def _best_f1_boundary(y: np.ndarray, scores: np.ndarray, metadata: RowMetadata) -> float:
    """Return the score halfway between the last one that the best F1 predicts positive and the next lower one."""
    weight = or_ones(metadata.weight, len(y))
    distinct, tp, fp = classification.running_counts(y, scores, weight[None])
    best = np.argmax(tp / (tp + fp + weight @ y))
    next_down = np.append(distinct[1:], distinct[-1] - 1)
    return (distinct[best] + next_down[best]) / 2


def _suits_delong(y: np.ndarray, metadata: RowMetadata) -> bool:
    """Return whether DeLong's variance applies: it needs independent rows, and two of each class."""
    return metadata.groups is None and np.bincount(y, minlength=2).min() > 1
