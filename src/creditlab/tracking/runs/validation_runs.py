"""Logging the validation of a score as a run."""

from collections.abc import Mapping
from typing import Any

from ...data.scored_table import ScoredTable
from ...export.tables.spreadsheets import to_csv
from ...validation.scores.assessment import Assessment
from ...validation.scores.checks import RED
from ..store.client import Store
from .search_runs import FORMAT_VERSION, tagged

PAGE = "validation.html"


def log_validation(store: Store, table: ScoredTable, found: Assessment, params: Mapping[str, Any], page: bytes) -> str:
    """Log a run with the first score's figures, and return its id. With a red light, it ends as failed."""
    failed, whole = int((found.checks["light"] == RED).sum()), found.parts.iloc[0]
    tags = tagged(role="validate", passed=str(not failed).lower(), format_version=FORMAT_VERSION)
    run = store.start_run(store.experiment_for(table.name, table.target), f"validate {', '.join(table.values)}", tags)
    metrics = whole.reindex(["rows", "defaults", "auc", "predicted", "observed"]).dropna().astype(float)
    figures = {f"validation_{name}": value for name, value in metrics.items()} | {"limits_failed": failed}
    store.log(run, {key: value for key, value in params.items() if value}, figures, {})
    tables = {"checks.csv": found.checks, "parts.csv": found.parts, "grades.csv": found.grades}
    store.put_files(run, {PAGE: page} | {name: to_csv(frame) for name, frame in tables.items()})
    store.end_run(run, "FAILED" if failed else "FINISHED")
    return run
