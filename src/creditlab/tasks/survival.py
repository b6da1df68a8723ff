"""A time to an event, which some rows have not reached yet. `y` holds the time observed, and how it ended."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from ..display.charts import Figure, thinned_series
from ..metrics.rates import score_bands
from ..metrics.significance import Estimate
from ..metrics.small_samples import auc_error, effective_rows, guard_auc, guard_share
from ..metrics.survival import aalen_johansen, concordance, integrated_brier_losses, kaplan_meier
from ..metrics.weighted import MetricValues, mean, ratio
from ..prepare.row_metadata import NO_METADATA, RowMetadata
from ..prepare.sample import COMPETING, DEFAULTED, Outcome
from ..scoring.curves import LAST_PERIOD, split_curves
from ..scoring.outputs import SurvivalOutput
from .charts import calibration_chart, chart, roc_chart
from .task import HIGHER, LOWER, Predictions, Task

# By the number of bands, which tied risks can make fewer than three.
_BAND_NAMES = {1: ["all rows"], 2: ["lower risk", "higher risk"], 3: ["low risk", "medium risk", "high risk"]}


@dataclass(frozen=True)
class Survival(Task[SurvivalOutput]):
    name = "survival"
    headline = "concordance"
    own_metric_input = "rank"
    keys = ("data.event_time", "data.entry_time", "data.competing", "data.times", "data.positive", "data.negative")

    grid: list[float] = field(default_factory=list)  # the Brier score is integrated over these times
    times: list[float] = field(default_factory=list)  # predictions are given at these
    competing: str = ""  # the labels of the exits that are not default; `labels[0]` includes them
    censored: str = ""  # the rest of `labels[0]`, if there is a competing exit
    age: str | None = None  # the column of the present age, from which a row's time counts
    period_rows: bool = False  # each row is the one period that ends at that age

    @property
    def built_in_directions(self) -> Mapping[str, int]:
        return {"concordance": HIGHER, "integrated_brier": LOWER}

    @property
    def outcome(self) -> Outcome:
        times = (*([LAST_PERIOD] if self.period_rows else self.grid), *self.times)
        return Outcome(self.name, 0, times, bool(self.competing), self.age, self.period_rows)

    def strata(self, y: np.ndarray) -> np.ndarray:
        return (y[:, 1] == DEFAULTED).astype(int)

    def describe(self, y: np.ndarray) -> str:
        def count(code: int) -> str:
            return f"{np.sum(y[:, 1] == code):,} ({np.mean(y[:, 1] == code):.1%})"

        competing = f"; competing exit '{self.competing}': {count(COMPETING)}" if self.competing else ""
        span = "a row for each loan and period" if self.period_rows else f"times up to {y[:, 0].max():g}"
        return f"event '{self.labels[1]}': {count(DEFAULTED)}{competing}; {span}"

    def actual(self, y: np.ndarray) -> dict[str, np.ndarray]:
        labels = [self.censored, self.labels[1], self.competing] if self.competing else self.labels
        return {"actual": np.array(labels)[y[:, 1].astype(int)], "time": y[:, 0]}

    def amounts(self, y: np.ndarray) -> np.ndarray:
        return self.strata(y)[:, None].astype(float)

    def fit_output(
        self,
        y: np.ndarray,
        scores: np.ndarray,
        calibrated: bool = False,
        near: SurvivalOutput | None = None,
        metadata: RowMetadata = NO_METADATA,
    ) -> SurvivalOutput:
        return {"task": "survival", "grid": list(self.outcome.times), "times": self.times}

    def predictions(self, output: SurvivalOutput, scores: np.ndarray) -> Predictions:
        survival, default = (one[:, : len(self.grid)] for one in split_curves(scores[:, 1:], len(output["grid"])))
        if not (self.competing or self.age):
            return {"rank": scores[:, 0], "curves": survival}
        # The chance of default then also depends on the competing exit or the age, which the risk leaves out.
        return {"rank": default.mean(axis=1), "curves": survival, "incidence": default}

    def compute_metrics(
        self,
        y: np.ndarray,
        predictions: Predictions,
        weightings: np.ndarray,
        names: Collection[str],
        metadata: RowMetadata,
    ) -> MetricValues:
        values = {}
        if "concordance" in names:
            values["concordance"] = concordance(y[:, 0], y[:, 1], predictions["rank"], weightings)
        if "integrated_brier" in names:
            values["integrated_brier"] = mean(
                integrated_brier_losses(
                    y[:, 0], y[:, 1], 1 - _incidence(predictions), np.array(self.grid), metadata.weight
                ),
                weightings,
            )
        return values

    def built_in_interval(
        self, name: str, estimate: Estimate, y: np.ndarray, predictions: Predictions, metadata: RowMetadata
    ) -> Estimate:
        events, everyone = self._sizes(y, metadata)
        return guard_auc(estimate, events, everyone) if name == "concordance" else guard_share(estimate, everyone)

    def chance_error(self, y: np.ndarray, metadata: RowMetadata) -> float:
        return auc_error(0.5, *self._sizes(y, metadata))

    def independent_rows(self, y: np.ndarray, metadata: RowMetadata) -> float:
        # A loan reaches a period only by outlasting the earlier ones, so each is a new trial.
        return super().independent_rows(y, replace(metadata, groups=None) if self.period_rows else metadata)

    def _sizes(self, y: np.ndarray, metadata: RowMetadata) -> tuple[float, float]:
        """Return the effective numbers of events and of rows. Concordance pairs these, as AUC pairs the classes."""
        return effective_rows(y[:, 1] == DEFAULTED, metadata), self.independent_rows(y, metadata)

    def level_pairs(self, y: np.ndarray, predictions: Predictions) -> tuple[np.ndarray, np.ndarray]:
        """Return each row's default and its cumulative hazard of default, up to its own time or the grid's end."""
        grid, start = np.array([0, *self.grid]), np.zeros((len(y), 1))
        survival, lengths = np.hstack([start + 1, predictions["curves"]]), np.diff(grid)
        hazards = np.diff(-np.log(survival.clip(1e-12)))
        if (y[:, 0] % 1 == 0).all() and (grid % 1 == 0).all():
            # In whole periods, the expected exits are the sum of each period's chance, and not of its rate.
            periods = np.maximum(lengths, 1)
            hazards = -periods * np.expm1(-hazards / periods)
        hazards *= ratio(np.diff(np.hstack([start, _incidence(predictions)])), -np.diff(survival))
        # The hazard is taken as constant between two times of the grid.
        parts = np.clip((np.minimum(y[:, :1], grid[-1]) - grid[:-1]) / np.maximum(lengths, 1e-300), 0, 1)
        parts[:, lengths == 0] = 1
        return self.strata(y) * (y[:, 0] <= grid[-1]), (parts * hazards).sum(axis=1)

    def trial_chart(self, y: np.ndarray, predictions: Predictions, metadata: RowMetadata = NO_METADATA) -> Figure:
        if self.period_rows:
            return roc_chart({"": (self.strata(y), predictions["rank"])}, metadata.weight)
        band = score_bands(predictions["rank"], 3, metadata.weight)
        end = float(y[:, 0].max())
        at = np.linspace(0, end, 200)
        curves, estimator = [], aalen_johansen if self.competing else kaplan_meier
        for number, name in enumerate(_BAND_NAMES[band.max() + 1]):
            rows = band == number
            observed = estimator(y[rows, 0], y[rows, 1], at, metadata.take(rows).weight)
            curves.append(thinned_series(name, at, observed, "steps"))
        if not self.competing:
            return chart("survival", curves, (0, end, 0, 1))
        top = len(_BAND_NAMES) * float(aalen_johansen(y[:, 0], y[:, 1], at[-1:], metadata.weight)[0])
        return chart("incidence", curves, (0, end, 0, min(top, 1) or 1))

    def charts(
        self, y: np.ndarray, predictions: Predictions, output: SurvivalOutput, metadata: RowMetadata = NO_METADATA
    ) -> list[Figure]:
        by_band = [calibration_chart(self.strata(y), predictions["rank"], metadata)] if self.period_rows else []
        return [self.trial_chart(y, predictions, metadata), *by_band]


def _incidence(predictions: Predictions) -> np.ndarray:
    return predictions["incidence"] if "incidence" in predictions else 1 - predictions["curves"]
