"""Finding the search that a command means."""

from ...errors import UserError, require_choice, unknown
from ...tracking.runs.stored_search import StoredSearch
from ...tracking.store.client import Store
from ...validation.ranking.comparison import rank
from ...validation.ranking.rows import matching_rows
from .ranking import finished_by_split, latest_summaries


def choose(
    store: Store,
    name: str,
    model: str | None = None,
    run: str | None = None,
    by: str | None = None,
    split: str | None = None,
) -> StoredSearch:
    """The run given, the best search of a family or label, or else the leader.

    A model that the latest split lacks is looked for in the earlier ones, so that a side experiment hides nothing.
    """
    experiment = store.existing_experiment(name)
    if run:
        return _by_run(store, experiment, name, run)
    splits = finished_by_split(store.runs(experiment, role="search"), name)
    if split:
        require_choice("split", split, splits)
        splits = {split: splits[split]}
    known: list[str] = []
    for runs in splits.values():
        rows = rank(latest_summaries(store, runs), by).rows
        found = matching_rows(rows, model) if model else rows
        if searches := [row.summary for row in found if row.summary]:
            return StoredSearch(store, searches[0].run_id)
        if any(row.benchmark for row in found):
            raise UserError(f"'{model}' is a benchmark, which is only compared with. Name one of the models.")
        known += [label for row in rows if row.summary for label in (row.family, row.label)]
    raise unknown("model among the finished searches", model, known)


def _by_run(store: Store, experiment: str, name: str, run: str) -> StoredSearch:
    searches = [*store.runs(experiment, role="search"), *store.runs(experiment, role="superseded")]
    found = [one for one in searches if one.id.startswith(run) and one.status == "FINISHED"]
    if len(found) != 1:
        raise UserError(
            f"'{run}' does not name one finished search of '{name}'. The table of `compare -o` has their ids."
        )
    return StoredSearch(store, found[0].id)
