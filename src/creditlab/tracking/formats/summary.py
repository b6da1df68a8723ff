"""The keys of `summary.json`, and of `profile.json` and `findings.json`, which repeat parts of it."""

from typing import Any

from ...data.checks.finding import Finding
from ...data.profile import Profile
from ...data.schema.metadata_columns import MetadataColumns
from ...data.schema.target import TargetReader
from ...display.charts import Figure, Series
from ...metrics.significance import Estimate
from ...scoring.columns import Column
from ...tasks import Binary, Fraction, Multiclass, Regression, Survival, Task
from ...tasks.charts import chart
from ...tasks.own_metric import OwnMetric
from ...validation.cross_validation.benchmark import Benchmark, BenchmarkScale
from ...validation.cross_validation.performance import Performance
from ...validation.fairness.proxies import Proxy
from ...validation.summary import SearchSummary
from .records import Codec, Record, as_fields, dict_of, list_of, optional

_SERIES = list_of(Record(Series, "label", "x", "y", "style"))


def _write_chart(figure: Figure) -> dict[str, Any]:
    limits = [*figure.x.limits, *figure.y.limits]
    return {
        "name": figure.name,
        "title": figure.title,
        "x_label": figure.x.label,
        "y_label": figure.y.label,
        "lines": _SERIES.write(list(figure.series)),
        "diagonal": figure.diagonal,
        "limits": None if None in limits else limits,
    }


_CHARTS = list_of(
    Codec(_write_chart, lambda stored: chart(stored["name"], _SERIES.read(stored["lines"]), stored["limits"]))
)
_OWN_METRICS = dict_of(
    Record(OwnMetric, "name", "direction", "function", "sources", "check_values", "uses_weights", "range")
)
_TASKS: dict[str, Record[Any]] = {
    "binary": Record(
        Binary,
        *("labels", "threshold", "miss_cost", "alarm_cost", "base_rate", "break_even"),
        *("default_rate", "positive_is_good"),
        own_metrics=_OWN_METRICS,
    ),
    "multiclass": Record(Multiclass, "labels", own_metrics=_OWN_METRICS),
    "regression": Record(Regression, "labels", own_metrics=_OWN_METRICS),
    "fraction": Record(Fraction, "labels", own_metrics=_OWN_METRICS),
    "survival": Record(
        Survival, "labels", "grid", "times", "competing", "censored", "age", "period_rows", own_metrics=_OWN_METRICS
    ),
}
_TASK: Codec[Task[Any]] = Codec(
    lambda task: {"name": task.name} | _TASKS[task.name].write(task), lambda stored: _TASKS[stored["name"]].read(stored)
)
_ESTIMATES = dict_of(Record(Estimate, "value", "low", "high"))
_PERFORMANCE = Record(
    Performance, "cv", "cv_std", "folds", "test", corrected=_ESTIMATES, test_intervals=_ESTIMATES, nested=_ESTIMATES
)
_COLUMN = Record(
    Column,
    *("name", "nominal", "missing", "decimal", "levels", "spellings"),
    *("words_of", "hundred_percent", "labels", "widens_singles"),
)
_METADATA_COLUMNS = Record(
    MetadataColumns, "weight", "exposure", "loss_rate", "margin", "benchmarks", "protected", readers=dict_of(_COLUMN)
)
_SCALE = Record(BenchmarkScale, "blank", "slope", "intercept", "is_probability", "levels")
_FINDINGS = list_of(Record(Finding, "severity", "column", "message", "code", "accepted"))
_PROFILE = Record(
    Profile,
    *("name", "rows", "train_rows", "test_rows", "target", "balance"),
    *("class_counts", "columns", "correlations", "notes", "moves", "recipe", "exclusions", "waterfall"),
)
SUMMARY = Record(
    # The store gives the name as it stands. The label stands in for it until then.
    lambda **fields: SearchSummary(label=fields["given_label"], **fields),
    *("run_id", "family", "objective", "params", "columns", "trials", "failed_trials", "threshold", "guess"),
    *("valid_to_train", "split_id", "split", "notes", "command", "seed", "importance", "token_budget"),
    label="given_label",
    figures=("performance", _PERFORMANCE),
    baseline=_PERFORMANCE,
    task_settings=("task", _TASK),
    target=Record(TargetReader, "classes", "loan", column=_COLUMN, time=optional(_COLUMN), entry=optional(_COLUMN)),
    profile=as_fields(_PROFILE),
    findings=_FINDINGS,
    charts=_CHARTS,
    exhibits="artifacts",
    benchmarks=list_of(Record(Benchmark, "name", "note", scale=_SCALE, performance=_PERFORMANCE, charts=_CHARTS)),
    side_columns=("metadata_columns", as_fields(_METADATA_COLUMNS)),
    proxies=list_of(Record(Proxy, "protected", "group", "predictor", "roc_auc", "low", "high")),
    of_first_release="ranked_by_score_alone",
)
