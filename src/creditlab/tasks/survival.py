"""A time to an event, which some rows have not reached yet. `y` holds the time and the event."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from ..metrics.calibration import score_bands
from ..metrics.charts import Chart, line
from ..metrics.survival import concordance, integrated_brier_losses, kaplan_meier
from ..metrics.weighted import MetricValues, mean
from ..prepare.sample import Outcome
from ..scoring.outputs import SurvivalOutput
from .task import HIGHER, LOWER, Predictions, Task

# By the number of bands, which tied risks can make fewer than three.
_BAND_NAMES = {1: ["all rows"], 2: ["lower risk", "higher risk"], 3: ["low risk", "middle risk", "high risk"]}


@dataclass(frozen=True)
class Survival(Task[SurvivalOutput]):
    name = "survival"
    headline = "concordance"
    directions: ClassVar = {"concordance": HIGHER, "integrated_brier": LOWER}
    shown = tuple(directions)
    keys = ("data.event_time", "data.times", "data.positive", "data.negative")

    grid: list[float] = field(default_factory=list)  # the Brier score is integrated over these times
    times: list[float] = field(default_factory=list)  # predictions are given at these

    @property
    def outcome(self) -> Outcome:
        return Outcome(self.name, 0, (*self.grid, *self.times))

    def strata(self, y: np.ndarray) -> np.ndarray:
        return y[:, 1].astype(int)

    def describe(self, y: np.ndarray) -> str:
        return f"event '{self.labels[1]}': {y[:, 1].sum():,.0f} ({y[:, 1].mean():.1%}); times up to {y[:, 0].max():g}"

    def actual(self, y: np.ndarray) -> dict[str, np.ndarray]:
        return {"actual": np.array(self.labels)[self.strata(y)], "time": y[:, 0]}

    def amounts(self, y: np.ndarray) -> np.ndarray:
        return y[:, 1:]

    def fit_output(
        self, y: np.ndarray, scores: np.ndarray, calibrated: bool = False, near: SurvivalOutput | None = None
    ) -> SurvivalOutput:
        return {"task": "survival", "grid": list(self.outcome.times), "times": self.times}

    def predictions(self, output: SurvivalOutput, scores: np.ndarray) -> Predictions:
        return {"rank": scores[:, 0], "curves": scores[:, 1 : len(self.grid) + 1]}

    def compute_metrics(
        self, y: np.ndarray, predictions: Predictions, weightings: np.ndarray, names: Collection[str]
    ) -> MetricValues:
        values = {}
        if "concordance" in names:
            values["concordance"] = concordance(y[:, 0], y[:, 1], predictions["rank"], weightings)
        if "integrated_brier" in names:
            values["integrated_brier"] = mean(
                integrated_brier_losses(y[:, 0], y[:, 1], predictions["curves"], np.array(self.grid)), weightings
            )
        return values

    def trial_chart(self, y: np.ndarray, predictions: Predictions) -> Chart:
        band = score_bands(predictions["rank"], 3)
        end = float(y[:, 0].max())
        at = np.linspace(0, end, 200)
        names = _BAND_NAMES[band.max() + 1]
        lines = [
            line(name, at, kaplan_meier(y[band == b, 0], y[band == b, 1], at), "steps") for b, name in enumerate(names)
        ]
        return Chart(
            "survival",
            "Observed survival by predicted risk",
            "Time",
            "Share without the event",
            lines,
            limits=(0, end, 0, 1),
        )
