"""What to do when the champion cannot be exported: the best model that can, and what changing to it costs."""

from ...display.blocks import NextStep
from ...display.formats import metric_name
from ...export.model_export.describe import is_exportable
from ...report.numbers import with_interval
from ...tracking.registry.versions import Unusable
from ...tracking.runs.stored_search import StoredSearch
from ...tracking.store.client import Store
from ...validation.ranking.comparison import rank
from ...validation.ranking.contrasts import contrasts_with
from ..common.ranking import latest_summaries
from ..common.resolver import ResolvedModel


def best_exportable(store: Store, name: str, champion: ResolvedModel) -> str:
    """Name the best search on the champion's split that can be exported, with its difference from the champion."""
    families = {"binary": "boosting or model=scorecard", "survival": "hazard"}.get(
        champion.model.output["task"], "boosting"
    )
    search_one = f"Run model={families} on the same data, and promote it."
    try:
        own = champion.search.summary
    except Unusable:
        return search_one
    runs = store.runs(store.existing_experiment(name), role="search", split=own.split_id)
    others = latest_summaries(store, [run for run in runs if run.status == "FINISHED" and run.id != own.run_id])
    ranking = rank([own, *others])
    searches = {row.summary.run_id: row for row in ranking.models if row.summary and not row.is_reference}
    run = next((run for run in searches if is_exportable(StoredSearch(store, run).model(checked=False))), None)
    if run is None or own.run_id not in searches:
        return search_one
    best, present = searches[run], searches[own.run_id]
    contrast = contrasts_with([best, present], present, ranking.metric, own.valid_to_train)[best.label]
    return (
        f"The best model that can be exported is {best.label}. In cross-validation, its {metric_name(ranking.metric)} "
        f"differs from the champion's by {with_interval(contrast.on_folds, signed=True, named=True)}. "
        f"To use it: {NextStep(['promote', name, '--run', run[:8]]).command}"
    )
