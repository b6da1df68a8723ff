"""Recording the repeat of a search as a run of its own. It holds no model, and is in no ranking."""

from dataclasses import dataclass

import pandas as pd

from ...export.tables.spreadsheets import to_csv
from .search_runs import FORMAT_VERSION, tagged
from .stored_search import StoredSearch


@dataclass(frozen=True)
class PastRepeat:
    run_id: str
    started: int  # milliseconds since 1970
    who: str
    same: bool
    verdict: str


def log_repeat(search: StoredSearch, same: bool, verdict: str, differences: pd.DataFrame) -> str:
    """Log a run and return its id. If anything differed, it ends as failed, which MLflow's UI marks."""
    store = search.store
    tags = tagged(
        role="repeat", search=search.run_id, same=str(same).lower(), verdict=verdict, format_version=FORMAT_VERSION
    )
    experiment = store.existing_experiment(store.name_of(search.run_id))
    run = store.start_run(experiment, f"repeat of {search.summary.label}", tags)
    if len(differences):
        store.put_files(run, {"differences.csv": to_csv(differences)})
    store.end_run(run, "FINISHED" if same else "FAILED")
    return run


def past_repeats(search: StoredSearch) -> list[PastRepeat]:
    """Return the recorded repeats of a search, oldest first."""
    store = search.store
    runs = store.runs(store.client.get_run(search.run_id).info.experiment_id, role="repeat", search=search.run_id)
    return [
        PastRepeat(run.id, run.started, run.tags.get("mlflow.user", ""), run.tag("same") == "true", run.tag("verdict"))
        for run in reversed(runs)
    ]
