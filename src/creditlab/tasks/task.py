"""The contract of a kind of target."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from ..metrics.bootstrap import around, draw
from ..metrics.charts import Chart
from ..metrics.classification import MetricValues
from ..metrics.significance import Estimate, z_score
from ..prepare.sample import Outcome
from ..scoring.outputs import Output

# What measures need to know of each row's prediction. `rank`, where present, matters only by its order.
Predictions = dict[str, np.ndarray]
HIGHER, LOWER = 1, -1
_BLOCK_CELLS = 200_000


@dataclass(frozen=True)
class Task(ABC):
    name: ClassVar[str]
    headline: ClassVar[str]  # the default objective, always corrected
    directions: ClassVar[Mapping[str, int]]  # of the measures that can be objectives
    shown: ClassVar[tuple[str, ...]]  # in the terminal
    pictured: ClassVar[tuple[str, ...]] = ()  # over the hyperparameters, beside the objective
    keys: ClassVar[tuple[str, ...]] = ()  # of the keys that only some kinds of target take

    labels: list[Any] = field(default_factory=list)

    @property
    def outcome(self) -> Outcome:
        return Outcome(self.name, len(self.labels))

    @property
    def needing_calibration(self) -> Collection[str]:
        """Measures that a fold cannot have without other folds to calibrate on."""
        return ()

    def plain(self) -> dict[str, Any]:
        return {"name": self.name, **asdict(self)}

    def strata(self, y: np.ndarray) -> np.ndarray | None:
        return y

    def describe(self, y: np.ndarray) -> str:
        return ", ".join(f"{label}: {count:,}" for label, count in zip(self.labels, np.bincount(y), strict=True))

    def actual(self, y: np.ndarray) -> dict[str, np.ndarray]:
        """The truth, as columns in the user's terms."""
        return {"actual": np.array(self.labels)[y]}

    def amounts(self, y: np.ndarray) -> np.ndarray:
        """Rows x numbers that stand for the target, for correlations and blending."""
        return (y[:, None] == np.arange(len(self.labels))).astype(float)

    def fit_output(
        self, y: np.ndarray, scores: np.ndarray, calibrated: bool = False, near: Output | None = None
    ) -> Output:
        """What turns raw scores into outputs. `calibrated` scores are left alone; `near` is a starting point."""
        return {"task": self.name}

    def calibration_line(self, output: Output) -> tuple[float, Any]:
        """The slope and offset that put raw scores on the scale where models are blended."""
        return 1.0, 0.0

    def working_response(self, y: np.ndarray, blended: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Targets and weights of the least-squares problem that approximates the loss near calibrated scores."""
        return y, np.full(len(y), 1 / max(np.mean((y - blended) ** 2), 1e-300))

    @abstractmethod
    def predictions(self, output: Output, scores: np.ndarray) -> Predictions: ...

    @abstractmethod
    def compute_metrics(
        self, y: np.ndarray, predictions: Predictions, weightings: np.ndarray, names: Collection[str]
    ) -> MetricValues:
        """At least the measures in `names`, for each line of row weights."""

    @abstractmethod
    def trial_chart(self, y: np.ndarray, predictions: Predictions) -> Chart:
        """Every trial's picture. Its limits may depend on `y` alone."""

    def charts(self, y: np.ndarray, predictions: Predictions, output: Output) -> list[Chart]:
        return [self.trial_chart(y, predictions)]

    def confusion(self, y: np.ndarray, predictions: Predictions) -> pd.DataFrame | None:
        if "y_pred" not in predictions:
            return None
        classes = len(self.labels)
        counts = np.bincount(y * classes + predictions["y_pred"], minlength=classes**2).reshape(classes, classes)
        return pd.DataFrame(counts, pd.Index(self.labels, name="actual"), self.labels)

    def calibration_pairs(self, y: np.ndarray, predictions: Predictions) -> tuple[np.ndarray, np.ndarray] | None:
        """Events and the probabilities claimed for them, where calibration has a meaning."""
        return None

    def guess(self, y_train: np.ndarray, y_test: np.ndarray) -> dict[str, float]:
        """Expected measures of guessing at random at the training rate, where that has a meaning."""
        return {}

    def quick_predictions(self, name: str, y: np.ndarray, scores: np.ndarray) -> Predictions:
        """A view of one fold from that fold alone, good enough to steer a choice of columns by `name`."""
        return self.predictions(self.fit_output(y, scores, name not in self.needing_calibration), scores)

    def evaluate_many(
        self, y: np.ndarray, predictions: Predictions, weightings: np.ndarray, names: Collection[str] | None = None
    ) -> MetricValues:
        step = max(_BLOCK_CELLS // len(y), 10)
        blocks = [
            self.compute_metrics(
                y, predictions, weightings[start : start + step].astype(float, order="F"), names or self.directions
            )
            for start in range(0, len(weightings), step)
        ]
        return {name: np.concatenate([block[name] for block in blocks]) for name in blocks[0]}

    def evaluate_folds(self, y: np.ndarray, predictions: Predictions, parts: Sequence[slice]) -> MetricValues:
        masks = np.zeros((len(parts), len(y)), dtype=bool)
        for mask, part in zip(masks, parts, strict=True):
            mask[part] = True
        return self.evaluate_many(y, predictions, masks)

    def evaluate(
        self, y: np.ndarray, predictions: Predictions, names: Collection[str] | None = None
    ) -> dict[str, float]:
        values = self.compute_metrics(y, predictions, np.ones((1, len(y))), names or self.directions)
        return {name: float(one[0]) for name, one in values.items()}

    def signed_objective(
        self, name: str, y: np.ndarray, predictions: Predictions, weightings: np.ndarray
    ) -> np.ndarray:
        """A measure turned so that higher is better, and with no figure as the worst."""
        return np.nan_to_num(
            self.directions[name] * self.evaluate_many(y, predictions, weightings, [name])[name], nan=-np.inf
        )

    def intervals(
        self, y: np.ndarray, predictions: Predictions, groups: np.ndarray | None, seed: int
    ) -> dict[str, Estimate]:
        values, drawn = self.evaluate(y, predictions), self.evaluate_many(y, predictions, draw(len(y), groups, seed))
        return {name: around(values[name], drawn[name]) for name in self.directions}

    def paired_z(self, y: np.ndarray, first: Predictions, second: Predictions, groups: np.ndarray | None) -> float:
        """By how many standard errors the first headline measure is better than the second, on the same rows."""
        weightings = np.vstack([np.ones(len(y), np.uint8), draw(len(y), groups, 0)])
        one, other = (
            self.evaluate_many(y, predictions, weightings, [self.headline])[self.headline]
            for predictions in (first, second)
        )
        gaps = self.directions[self.headline] * (one - other)
        return z_score(gaps[0], float(np.nanstd(gaps[1:], ddof=1)))
