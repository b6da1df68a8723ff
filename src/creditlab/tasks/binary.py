"""Two classes. Class 1 is the positive one."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from scipy.special import expit, logit

from ..metrics import classification
from ..metrics.calibration import fit_sigmoid, newton_step
from ..metrics.charts import Chart, roc_chart
from ..metrics.significance import Estimate, delong_interval, delong_test
from ..metrics.weighted import MetricValues, mean
from ..scoring.outputs import BinaryOutput, log_odds
from .binary_charts import calibration_chart, cut_off_charts, gains_chart, precision_recall_chart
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


@dataclass(frozen=True)
class Binary(Task[BinaryOutput]):
    name = "binary"
    headline = "roc_auc"
    directions: ClassVar = _DIRECTIONS
    shown = ("roc_auc", "accuracy", "f1", "precision", "recall", "kappa", "brier", "cost")
    pictured = ("f1", "accuracy")
    keys = ("balance", "threshold", "data.costs", "data.base_rate", "data.positive", "data.negative")

    threshold: Any = "native"
    miss_cost: float = 1.0
    alarm_cost: float = 1.0
    base_rate: float | None = None

    @property
    def needing_calibration(self) -> Collection[str]:
        of_probabilities = {"brier", "log_loss"}
        return of_probabilities if self.threshold == "native" else of_probabilities | _COUNTED

    def describe(self, y: np.ndarray) -> str:
        return (
            f"positive class '{self.labels[1]}': {y.sum():,} ({y.mean():.1%}); negative '{self.labels[0]}': "
            f"{(1 - y).sum():,}"
        )

    def amounts(self, y: np.ndarray) -> np.ndarray:
        return y[:, None].astype(float)

    def fit_output(
        self, y: np.ndarray, scores: np.ndarray, calibrated: bool = False, near: BinaryOutput | None = None
    ) -> BinaryOutput:
        start = (near["slope"], near["intercept"]) if near else None
        slope, intercept = (1.0, 0.0) if calibrated else fit_sigmoid(y, scores, start)
        shift = 0.0
        if self.base_rate and y.any() and not y.all():
            shift = float(logit(self.base_rate) - logit(y.mean()))
        output = BinaryOutput(
            task="binary", labels=self.labels, slope=slope, intercept=intercept, shift=shift, threshold=0.5
        )
        output["threshold"] = self._threshold(output, y, scores)
        return output

    def _threshold(self, output: BinaryOutput, y: np.ndarray, scores: np.ndarray) -> float:
        if self.threshold == "cost":
            # Calling a row positive is cheaper exactly when its probability passes this.
            return self.alarm_cost / (self.alarm_cost + self.miss_cost)
        if not isinstance(self.threshold, str):
            return self.threshold
        boundary = _best_f1_boundary(y, scores) if self.threshold == "f1" and len(y) else 0.0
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
            # The rows at hand come from the sample, so their probabilities are judged at its rate.
            "probability": expit(odds - output["shift"]) if output["shift"] else probability,
            "y_pred": (probability >= output["threshold"]).view(np.int8),
        }

    def quick_predictions(self, name: str, y: np.ndarray, scores: np.ndarray) -> Predictions:
        if name in self.needing_calibration:
            return super().quick_predictions(name, y, scores)
        return {"rank": scores, "y_pred": (scores >= 0).view(np.int8)}

    def compute_metrics(
        self, y: np.ndarray, predictions: Predictions, weightings: np.ndarray, names: Collection[str]
    ) -> MetricValues:
        values: MetricValues = {}
        if not _COUNTED.isdisjoint(names):
            tp, fn, fp, tn = classification.confusion_counts(y, predictions["y_pred"], weightings)
            values |= classification.confusion_metrics(tp, fn, fp, tn, self.miss_cost, self.alarm_cost)
        if "roc_auc" in names or "gini" in names:
            auc = classification.roc_auc(y, predictions["rank"], weightings)
            values |= {"roc_auc": auc, "gini": 2 * auc - 1}
        if "ks" in names or "average_precision" in names:
            values |= classification.curve_metrics(y, predictions["rank"], weightings)
        if "brier" in names or "log_loss" in names:
            missed = np.abs(y - predictions["probability"])
            values |= {
                "brier": mean(missed**2, weightings),
                "log_loss": mean(classification.log_losses(1 - missed), weightings),
            }
        return values

    def intervals(
        self, y: np.ndarray, predictions: Predictions, groups: np.ndarray | None, seed: int
    ) -> dict[str, Estimate]:
        found = super().intervals(y, predictions, groups, seed)
        if _suits_delong(y, groups):
            auc = delong_interval(y, predictions["rank"])
            found |= {"roc_auc": auc, "gini": Estimate(2 * auc.value - 1, 2 * auc.low - 1, 2 * auc.high - 1)}
        return found

    def paired_z(self, y: np.ndarray, first: Predictions, second: Predictions, groups: np.ndarray | None) -> float:
        if _suits_delong(y, groups):
            return delong_test(y, first["rank"], second["rank"])[0]
        return super().paired_z(y, first, second, groups)

    def calibration_pairs(self, y: np.ndarray, predictions: Predictions) -> tuple[np.ndarray, np.ndarray]:
        return y, predictions["probability"]

    def guess(self, y_train: np.ndarray, y_test: np.ndarray) -> dict[str, float]:
        tp, fn, fp, tn = np.outer([y_test.sum(), (1 - y_test).sum()], [y_train.mean(), 1 - y_train.mean()]).ravel()
        expected = classification.confusion_metrics(tp, fn, fp, tn, self.miss_cost, self.alarm_cost)
        return {name: float(value) for name, value in expected.items()} | {"roc_auc": 0.5}

    def trial_chart(self, y: np.ndarray, predictions: Predictions) -> Chart:
        return roc_chart({"": (y, predictions["rank"])})

    def charts(self, y: np.ndarray, predictions: Predictions, output: BinaryOutput) -> list[Chart]:
        scores = predictions["rank"]
        return [
            self.trial_chart(y, predictions),
            precision_recall_chart(y, scores),
            calibration_chart(y, predictions["probability"]),
            gains_chart(y, scores),
            *cut_off_charts(y, expit(log_odds(output, scores)), self.miss_cost, self.alarm_cost),
        ]


def _best_f1_boundary(y: np.ndarray, scores: np.ndarray) -> float:
    """Halfway between the last score that the best F1 calls positive and the next one down."""
    distinct, tp, fp = classification.running_counts(y, scores, np.ones((1, len(y))))
    best = np.argmax(tp / (tp + fp + y.sum()))
    next_down = np.append(distinct[1:], distinct[-1] - 1)
    return (distinct[best] + next_down[best]) / 2


def _suits_delong(y: np.ndarray, groups: np.ndarray | None) -> bool:
    """DeLong's variance assumes independent rows, and needs two of each class."""
    return groups is None and np.bincount(y, minlength=2).min() > 1
