"""A target that is a share of something, such as the loss given default."""

from dataclasses import dataclass

import numpy as np

from ..display.charts import Figure, thinned_series
from ..display.formats import share_text
from ..metrics.mean_bands import mean_bands
from ..prepare.row_metadata import NO_METADATA, RowMetadata
from ..scoring.outputs import RegressionOutput
from .charts import chart
from .regression import Regression
from .task import Predictions


@dataclass(frozen=True)
class Fraction(Regression):
    """An amount from 0 to 1. Every model's predictions stay within those bounds."""

    name = "fraction"

    def describe(self, y: np.ndarray) -> str:
        ends = f"{share_text(np.mean(y == 0))} are 0 and {share_text(np.mean(y == 1))} are 1"
        return f"a fraction with a mean of {y.mean():.3f}; {ends}"

    def charts(
        self, y: np.ndarray, predictions: Predictions, output: RegressionOutput, metadata: RowMetadata = NO_METADATA
    ) -> list[Figure]:
        bands = mean_bands(y, predictions["value"], metadata)
        top = min(1.1 * float(max(bands.predicted.max(), bands.observed.max())), 1.0)
        by_band = chart(
            "mean_by_band", [thinned_series("", bands.predicted, bands.observed, "marked")], (0, top, 0, top)
        )
        return [self.trial_chart(y, predictions, metadata), by_band]
