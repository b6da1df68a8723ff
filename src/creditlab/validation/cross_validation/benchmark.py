"""An existing score, evaluated on the same folds and test set as the models."""

from dataclasses import dataclass

import numpy as np
from scipy.special import logit

from ...data.dataset import Dataset
from ...display.charts import Figure
from ...metrics.calibration import fit_sigmoid
from ...metrics.classification import roc_auc
from ...prepare.row_metadata import or_ones
from ...tasks.task import Predictions
from .out_of_fold import OutOfFold
from .performance import Performance, shown_rows, unsearched_performance

BENCHMARK = "benchmark"  # in place of a family
_PRIOR_ROWS = 5  # the rate of a category or of missing values is shrunk to the overall rate by so many rows


@dataclass(frozen=True)
class BenchmarkScale:
    """The conversion of an existing score to log-odds, relative to those of the overall default rate."""

    blank: float
    slope: float = 0.0  # below 0 where a higher score is safer
    intercept: float = 0.0
    is_probability: bool = False
    levels: list[float] | None = None  # for a score of categories, the log-odds of each

    @classmethod
    def learn(cls, values: np.ndarray, y: np.ndarray, weight: np.ndarray, levels: int | None) -> "BenchmarkScale":
        """Fit the conversion. `levels` is the number of categories, or None for a numeric score."""
        rate = np.average(y, weights=weight)

        def own_rate(rows: np.ndarray) -> float:
            prior = _PRIOR_ROWS * weight.mean()
            return float(logit((weight[rows] @ y[rows] + prior * rate) / (weight[rows].sum() + prior)) - logit(rate))

        known = ~np.isnan(values)
        if levels is not None:
            return cls(own_rate(~known), levels=[own_rate(values == code) for code in range(levels + 1)])
        if len(np.unique(y[known])) < 2:
            return cls(own_rate(~known))
        is_probability = bool(values[known].min() > 0 and values[known].max() < 1)
        x = _straightened(values[known], is_probability)
        direction = 1 if roc_auc(y[known], x, weight[None, known])[0] >= 0.5 else -1
        slope, intercept = fit_sigmoid(y[known], direction * x, weight=weight[known])
        return cls(own_rate(~known), direction * slope, intercept - float(logit(rate)), is_probability)

    def scores(self, values: np.ndarray) -> np.ndarray:
        blank = np.isnan(values)
        if self.levels is not None:
            return np.array([*self.levels, self.blank])[np.where(blank, -1, values).astype(int)]
        return np.where(blank, self.blank, self.slope * _straightened(values, self.is_probability) + self.intercept)


def _straightened(values: np.ndarray, is_probability: bool) -> np.ndarray:
    return logit(np.clip(values, 1e-12, 1 - 1e-12)) if is_probability else values


@dataclass(frozen=True)
class Benchmark:
    """A benchmark as a search's summary stores it."""

    name: str
    scale: BenchmarkScale  # learned on all training rows
    performance: Performance
    charts: list[Figure]
    note: str


@dataclass(frozen=True)
class ScoredBenchmark:
    benchmark: Benchmark
    out_of_fold: Predictions
    test: Predictions


def assess_benchmark(dataset: Dataset, name: str, seed: int) -> ScoredBenchmark:
    """Evaluate the column `name` as a score, in cross-validation and on the test set."""
    task, plan, y = dataset.task, dataset.plan, dataset.train.y
    values, weight = dataset.train_metadata.benchmarks[name], or_ones(dataset.train.weight, len(y))
    column = dataset.table.metadata_columns.readers[name]

    def scale_from(rows: np.ndarray) -> BenchmarkScale:
        return BenchmarkScale.learn(values[rows], y[rows], weight[rows], len(column.levels) if column.nominal else None)

    oof = OutOfFold.from_dataset(dataset, plan)
    cv = oof.evaluate(np.concatenate([scale_from(fold.train).scores(values[fold.valid]) for fold in plan.folds]))
    scale = scale_from(plan.rows)
    test = task.predictions(cv.output, scale.scores(dataset.test_metadata.benchmarks[name]))
    shown_y, shown, metadata = shown_rows(dataset, cv, test)
    charts = task.charts(shown_y, shown, cv.output, metadata)
    note = _note(name, scale, values)
    if scale.is_probability and task.is_pd:
        given = np.where(
            np.isnan(metadata.benchmarks[name]), shown["probability"], metadata.benchmarks[name].clip(0, 1)
        )
        as_given = {one.name: one for one in task.charts(shown_y, {**shown, "probability": given}, cv.output, metadata)}
        charts = [as_given[one.name] if one.name == "calibration" else one for one in charts]
        known = ~np.isnan(values)
        mean, rate = (np.average(one[known], weights=weight[known]) for one in (values, y))
        note += (
            f" As a PD it averages {mean:.2%}, against {rate:.2%} observed. The calibration chart shows it "
            "as it stands, and the metrics after refitting. To test it, use creditlab validate."
        )
    performance = unsearched_performance(dataset, oof, cv, test, seed)
    benchmark = Benchmark(name, scale, performance, charts, note)
    return ScoredBenchmark(benchmark, cv.predictions, test)


def _note(name: str, scale: BenchmarkScale, values: np.ndarray) -> str:
    if scale.levels is not None:
        said = f"Each category of '{name}' is scored by its rate of positives in the training rows."
    else:
        said = f"A higher '{name}' means a {'higher' if scale.slope > 0 else 'lower'} probability, as in training."
    if blank := np.isnan(values).mean():
        said += f" Missing values ({blank:.1%}) are scored by their own rate of positives."
    return said
