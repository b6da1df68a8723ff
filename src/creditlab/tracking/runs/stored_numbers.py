"""Everything that a finished search computed and kept, as plain data, so that two searches can be compared."""

import io
import re
from typing import Any

import pandas as pd

from ...scoring.storage import unpack
from ..formats.files import DISTRIBUTIONS_FILE, SUMMARY_FILE, TEST_ROWS_FILE, TRIAL_SCORES_FILE, VALIDATED_ROWS_FILE
from ..formats.model_folder import DATA_FILE, MODEL
from ..formats.upgrades import load, load_as_written, redefined_tables, withdrawn_charts
from ..store.client import Run
from .stored_search import StoredSearch

_TIME = re.compile(r"(?:^|_)(?:fit|predict)_seconds(?:_std)?$")
_TABLES = ("trials.csv", "folds.csv", "out_of_fold.csv")
_NOT_LEARNED = ("pickle", "warnings", "why", "code", "probes", "libraries")
_OF_THE_SUMMARY = ("threshold", "trials", "failed_trials", "columns", "guess")


def stored_numbers(search: StoredSearch) -> dict[str, Any]:
    """Return a search's numbers as nested mappings, lists and arrays, with the main ones first.

    Times are left out, and so are sentences, paths and ids, which differ when the numbers do not.
    """
    summary = load(search, SUMMARY_FILE)
    tables = [*_TABLES, *(about["file"] for about in summary["exhibits"] if about["file"].endswith(".csv"))]
    tables += ["test_predictions.csv"] if search.summary.has_test_set else []
    redefined, withdrawn = redefined_tables(search), withdrawn_charts(search)
    test, headline = load(search, TEST_ROWS_FILE), search.summary.task.headline
    return {
        **_performance(summary["figures"], headline),
        "winner": {name: value for name, value in summary["params"].items() if name not in ("bins", "card")},
        **{name: summary[name] for name in _OF_THE_SUMMARY},
        "importance": search.importance,
        "charts": _chart_points(summary["charts"], withdrawn),
        "baseline": _performance(summary["baseline"], headline),
        "benchmarks": {
            one["name"]: _performance(one["performance"], headline)
            | {"scale": one["scale"], "charts": _chart_points(one["charts"], withdrawn)}
            for one in summary["benchmarks"]
        },
        "proxies": summary["proxies"],
        "profile": _profile(summary["profile"]),
        "metrics": _without_times(search.store.client.get_run(search.run_id).data.metrics),
        "trial_metrics": _trial_metrics(search),
        "model": _model(search),
        **{name: _table(search.read(name)) for name in tables if name not in redefined},
        "test_rows": {"y": test["y"], **test["predictions"], **test["side"]},
        "test_benchmarks": search.held_out.benchmarks,
        "validated_rows": load_as_written(search, VALIDATED_ROWS_FILE) if search.validated else {},
        "trial_scores": load_as_written(search, TRIAL_SCORES_FILE),
        "monitoring": load_as_written(search, DISTRIBUTIONS_FILE),
    }


def _without_times(by_name: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in by_name.items() if not _TIME.search(name)}


def _chart_points(charts: list[dict[str, Any]], left_out: set[str]) -> dict[str, Any]:
    """Return stored charts by name, without their titles and labels, which any release may reword."""
    return {
        one["name"]: {"limits": one["limits"], "lines": [{"x": line["x"], "y": line["y"]} for line in one["lines"]]}
        for one in charts
        if one["name"] not in left_out
    }


def _performance(plain: dict[str, Any], headline: str) -> dict[str, Any]:
    parts = ("corrected", "test", "test_intervals", "cv", "cv_std", "folds", "nested")
    scores = {part: _without_times(plain.get(part, {})) for part in parts}
    return {part: {headline: values[headline]} | values for part, values in scores.items() if values}


def _profile(plain: dict[str, Any]) -> dict[str, Any]:
    columns = {
        one["column"]: {"missing": one["missing"], "information_value": one["information_value"]}
        for one in plain["columns"]
        if one["missing"] is not None
    }
    kept = ("rows", "train_rows", "test_rows", "class_counts", "correlations", "moves")
    return {"columns": columns} | {name: plain[name] for name in kept}


def _trial_metrics(search: StoredSearch) -> dict[str, Any]:
    """Return each trial's metrics as MLflow shows them, by its number."""
    client = search.store.client
    parent = client.get_run(search.run_id)
    lineage = parent.data.tags.get("creditlab.lineage") or search.run_id
    trials = search.store.runs(parent.info.experiment_id, role="trial", lineage=lineage)
    # An extended search shares its lineage, and so its first trials, with the one that it took over from.
    own = {int(run.tag("trial")): run for run in trials if int(run.tag("trial")) < search.summary.trials}
    return {str(number): _own_metrics(run, client.get_run(run.id).data.metrics) for number, run in sorted(own.items())}


def _own_metrics(trial: Run, metrics: dict[str, float]) -> dict[str, float]:
    """Leave out times, and the metric that a complete trial gains only when another is pruned, perhaps much later."""
    added = () if trial.tag("pruned") else ("first_folds_",)
    return {name: value for name, value in _without_times(metrics).items() if not name.startswith(added)}


def _model(search: StoredSearch) -> dict[str, Any]:
    plain = unpack(search.read(f"{MODEL}/{DATA_FILE}"))
    return _learned({name: plain[name] for name in ("output", "pipeline", "typical")})


def _learned(plain: Any) -> Any:
    """Remove a stored model's sentences and code, and pickles, whose bytes vary even when the estimator does not."""
    if isinstance(plain, dict):
        return {name: _learned(value) for name, value in plain.items() if name not in _NOT_LEARNED}
    return list(map(_learned, plain)) if isinstance(plain, list) else plain


def _table(content: bytes) -> dict[str, Any]:
    # Arrow's parser gives back every digit.
    numbers = pd.read_csv(io.BytesIO(content), engine="pyarrow").select_dtypes(["number", "bool"])
    return _without_times({str(name): values.to_numpy() for name, values in numbers.items()})
