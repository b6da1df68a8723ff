"""A monitoring result as a run."""

import json
from dataclasses import asdict

from ..export.spreadsheets import to_csv
from ..validation.monitoring import SCORE, Monitoring
from .mlflow_api import DatasetInput
from .search_runs import FORMAT_VERSION, tagged
from .stored_search import StoredSearch


def log_monitoring(search: StoredSearch, version: int, result: Monitoring, data: DatasetInput, page: str) -> str:
    """Returns the new run's id. It ends as failed if the rows did, which is what MLflow's UI marks."""
    store, summary, source = search.store, search.summary, data.dataset.name
    passed = "true" if result.passed else "false"
    tags = tagged(role="monitor", search=summary.run_id, passed=passed, format_version=FORMAT_VERSION)
    run = store.start_run(store.existing_experiment(store.name_of(search.run_id)), f"monitor {source}", tags)
    store.log_data(run, data)
    store.log(run, {"file": source, "version": version}, _metrics(result, summary.task.headline))
    store.put_files(run, _files(result, page))
    store.end_run(run, "FINISHED" if result.passed else "FAILED")
    return run


def _metrics(result: Monitoring, headline: str) -> dict[str, float]:
    psi = result.columns.set_index("column")["psi"]
    metrics = {
        "rows": result.rows,
        "psi_score": psi[SCORE],
        "psi_largest": psi.max(),
        "limits_failed": len(result.failures),
    }
    if outcomes := result.outcomes:
        metrics[f"monitor_{headline}"] = outcomes.performance.value
        if outcomes.level:
            metrics |= {"predicted_positives": outcomes.level.predicted, "observed_positives": outcomes.level.observed}
    return metrics


def _files(result: Monitoring, page: str) -> dict[str, bytes]:
    readings = [asdict(reading) | {"failed": reading.failed} for reading in result.readings]
    files = {
        "monitoring.html": page.encode(),
        "readings.json": json.dumps(readings, indent=2, ensure_ascii=False).encode(),
        "columns.csv": to_csv(result.columns),
    }
    if result.outcomes and result.outcomes.bands is not None:
        files["bands.csv"] = to_csv(result.outcomes.bands)
    if result.outcomes and result.outcomes.grades:
        files["grades.csv"] = to_csv(result.outcomes.grades.table)
    return files
