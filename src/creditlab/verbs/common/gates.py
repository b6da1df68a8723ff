"""Gathering from the store what the gates judge a search by."""

from ...config import Gates
from ...tracking.runs.stored_search import StoredSearch
from ...validation.fairness.audit import Audit
from ...validation.gates import Gate, check_gates
from ...validation.ranking.comparison import Comparison, rank
from .audit import audit_with_alternatives
from .ranking import latest_summaries


def among_its_rivals(search: StoredSearch) -> Comparison:
    """The searches of its split by the headline metric, with `search` though it be deleted or replaced."""
    store, summary = search.store, search.summary
    runs = store.runs(store.client.get_run(search.run_id).info.experiment_id, role="search", split=summary.split_id)
    rivals = latest_summaries(store, [run for run in runs if run.status == "FINISHED" and run.id != search.run_id])
    return rank([summary, *rivals], summary.task.headline)


def gates_for(
    search: StoredSearch, rivals: Comparison, champion: StoredSearch | None, limits: Gates, threshold: float | None
) -> list[Gate]:
    """Every gate that can be judged before the model is registered. `threshold` is in place of the search's own."""
    corrected = rivals.score_as_chosen(search.summary)
    return check_gates(
        search.evaluated_model(), corrected, champion.evaluated_model() if champion else None, limits, threshold
    )


def audit_for(search: StoredSearch, threshold: float | None = None) -> Audit | None:
    if not search.summary.metadata_columns.get("protected"):
        return None
    return audit_with_alternatives(search, among_its_rivals(search), threshold)
