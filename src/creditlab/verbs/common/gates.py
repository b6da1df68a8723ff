"""Reads from the store what the gates need to judge a search."""

from ...config import Gates
from ...tracking.runs.stored_search import StoredSearch
from ...validation.gates import Gate, check_gates
from ...validation.ranking.comparison import Comparison, rank
from .ranking import latest_summaries


def among_its_rivals(search: StoredSearch) -> Comparison:
    """Rank the searches of `search`'s split by the headline metric. Include it even if deleted or replaced."""
    store, summary = search.store, search.summary
    runs = store.runs(store.client.get_run(search.run_id).info.experiment_id, role="search", split=summary.split_id)
    rivals = latest_summaries(store, [run for run in runs if run.status == "FINISHED" and run.id != search.run_id])
    return rank([summary, *rivals], summary.task.headline)


def gates_for(
    search: StoredSearch,
    rivals: Comparison,
    champion: StoredSearch | None,
    limits: Gates,
    threshold: float | None,
    is_booked: bool = False,
) -> list[Gate]:
    """Judge the gates on a search's data and scores. `threshold` replaces the search's own cut-off."""
    corrected = rivals.score_as_chosen(search.summary)
    theirs = champion.evaluated_model() if champion else None
    return check_gates(search.evaluated_model(), corrected, theirs, limits, threshold, is_booked)
