"""Gathering from the store what the gates judge a search by."""

from ..config import Gates
from ..tracking.stored_search import StoredSearch
from ..validation.comparison import rank
from ..validation.gates import Gate, check_gates
from .compare import latest_summaries


def gates_for(search: StoredSearch, champion: StoredSearch | None, limits: Gates) -> list[Gate]:
    """Every gate that can be judged before the model is registered."""
    store, summary = search.store, search.summary
    runs = store.runs(store.client.get_run(search.run_id).info.experiment_id, role="search", split=summary.split_id)
    rivals = latest_summaries(store, [run for run in runs if run.status == "FINISHED" and run.id != search.run_id])
    corrected = rank([summary, *rivals], summary.task.headline).score_as_chosen(summary)
    return check_gates(search.candidate(), corrected, champion.candidate() if champion else None, limits)
