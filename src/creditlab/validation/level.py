"""The check of the level of predicted amounts, or of predicted events over time. The gate and monitoring share it."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtri

from ..display.formats import number_text
from ..metrics.mean_bands import MeanBands, mean_bands
from ..metrics.shares import mean_among
from ..prepare.row_metadata import RowMetadata
from ..tasks import Fraction, Regression, Task
from ..tasks.task import Predictions
from .evidence import EvaluatedModel


@dataclass(frozen=True)
class LevelCheck:
    """The mean observed and the mean predicted outcome of some rows, with the limit of their gap."""

    observed: float
    predicted: float
    gap: float  # as a share of the prediction
    allowed: float
    bands: pd.DataFrame | None = None  # of a fraction's prediction, as `_bands_frame` gives them

    @property
    def failed(self) -> bool:
        return self.gap > self.allowed

    @property
    def wrong_bands(self) -> list[int]:
        """The numbers of the bands whose gap is over its limit."""
        if self.bands is None:
            return []
        return self.bands.query("abs(observed - predicted) > allowed_gap")["band"].tolist()

    @property
    def is_precise(self) -> bool:
        """Whether there are enough rows to notice outcomes that are twice the prediction."""
        return self.allowed < 1


def check_level(
    evaluated: EvaluatedModel,
    y: np.ndarray,
    predictions: Predictions,
    metadata: RowMetadata,
    *,
    tolerance: float,
    alpha: float,
) -> LevelCheck:
    """Check that the mean prediction is right to within the share `tolerance`, or the sampling error if that is larger.

    The sampling error combines that of these rows with that of the rows that the model was trained on.
    """
    task, own = evaluated.summary.task, evaluated.unseen
    observed, predicted = task.level_pairs(y, predictions)
    model_error = _error(task, own.y, own.predictions, own.metadata) / math.sqrt(evaluated.train_to_test)
    by_chance = -ndtri(alpha / 2) * math.hypot(_error(task, y, predictions, metadata), model_error)

    def mean(values: np.ndarray) -> float:
        return float(np.average(values, weights=metadata.weight))

    # Amounts of both signs may have a mean near zero, so their gap is relative to their mean size.
    scale = max(mean(np.abs(observed if observed.min() < 0 else predicted)), 1e-300)
    gap = abs(mean(observed) - mean(predicted)) / scale
    bands = None
    if isinstance(task, Fraction):
        bands = _bands_frame(mean_bands(observed, predicted, metadata), tolerance, alpha, model_error)
    return LevelCheck(mean(observed), mean(predicted), gap, max(tolerance, by_chance / scale), bands)


def _bands_frame(bands: MeanBands, tolerance: float, alpha: float, model_error: float) -> pd.DataFrame:
    """Return each band's means, the two-sided p of their paired t-test, and the gap that is allowed."""
    alpha, p = alpha / len(bands.rows), bands.p_values()
    # The slope is uncertain too, which about doubles the model's error in a band.
    by_chance = np.hypot(bands.reach(alpha), -ndtri(alpha / 2) * 2 * model_error)
    # A large ratio matters little in the lowest bands, so the limit is relative to at least the overall mean.
    material = tolerance * np.maximum(bands.predicted, bands.share @ bands.predicted)
    return pd.DataFrame(
        {
            "band": np.arange(1, len(p) + 1),
            "rows": bands.rows,
            "predicted": bands.predicted,
            "observed": bands.observed,
            "t_test_p": p,
            "allowed_gap": np.maximum(material, by_chance),
        }
    )


def level_text(task: Task, level: LevelCheck) -> str:
    """Say what was observed and what was predicted."""
    if isinstance(task, Regression):
        return f"a mean of {number_text(level.observed)} observed, and {number_text(level.predicted)} predicted"
    return f"{1000 * level.observed:,.1f} events in 1,000 rows observed, and {1000 * level.predicted:,.1f} predicted"


def _error(task: Task, y: np.ndarray, predictions: Predictions, metadata: RowMetadata) -> float:
    observed, predicted = task.level_pairs(y, predictions)
    everyone = np.ones(len(y), dtype=bool)
    error = mean_among(observed - predicted, everyone, metadata).error
    if task.strata(y) is None:
        return error
    # Few observed events would give too small an error, so that of the predicted count is the least.
    return max(error, math.sqrt(np.average(predicted, weights=metadata.weight) / task.independent_rows(y, metadata)))
