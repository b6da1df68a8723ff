"""Reading from the store what the report shows."""

from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from ...models import BASELINE
from ...report.cutoff_control import CutoffControl
from ...report.model.details import ModelDetails
from ...report.ranking.charts import charted_rows, featured
from ...scoring import StoredModel
from ...scoring.policy import Policy
from ...tasks.binary import Binary
from ...tracking.runs.stored_search import StoredSearch
from ...tracking.store.client import Store
from ...validation.policy.cutoffs import every_cutoff, nearest_to, thinned
from ...validation.policy.study import by_whole_points, study_cutoffs
from ...validation.ranking.comparison import Comparison
from ...validation.ranking.rows import RankingRow
from ..common.scored_rows import held_out, out_of_fold
from .page import comparison_page


def report_page(store: Store, comparison: Comparison) -> str:
    searches = {summary.run_id: StoredSearch(store, summary.run_id) for summary in comparison.summaries}
    accounts = {row.label: account_of(searches[row.summary.run_id]) for row in comparison.rows if row.summary}
    models = {account.summary.run_id: account.model for account in accounts.values()}
    return comparison_page(comparison, accounts, _cutoff_control(comparison, searches, models))


def account_of(search: StoredSearch) -> ModelDetails:
    return ModelDetails(search.summary, search.model(), search.held_out, search.read)


def _cutoff_control(
    comparison: Comparison, searches: Mapping[str, StoredSearch], models: Mapping[str, StoredModel]
) -> CutoffControl | None:
    task = comparison.leader.task
    leader, *others = charted_rows(comparison)
    if not isinstance(task, Binary) or leader.family == BASELINE:
        return None
    search, model = searches[leader.source.run_id], models[leader.source.run_id]
    study = study_cutoffs(
        [replace(rows, rivals={}) for rows in (out_of_fold(search, model), held_out(search, model))],
        model,
        task,
        leader.label,
        approve=None,
    )
    chosen_rate = study.table["approval_rate"][study.chosen]
    tables = {leader.label: study.table}
    for row in others:
        # A benchmark's scores are kept by a search that --models may have left out of the ranking.
        theirs = searches.get(row.source.run_id) or StoredSearch(search.store, row.source.run_id)
        table = _every_cutoff_of(row, theirs, models.get(theirs.run_id) or theirs.model())
        tables[row.label] = thinned(table, 100, keeping=nearest_to(table, chosen_rate))
    return CutoffControl(leader.label, study, tables, featured(comparison))


def _every_cutoff_of(row: RankingRow, search: StoredSearch, model: StoredModel) -> pd.DataFrame:
    rows = out_of_fold(search, model)
    if not row.benchmark:
        return every_cutoff(rows, by_whole_points(model))
    of_benchmark = replace(rows, log_odds=rows.rivals[row.benchmark.name], points=None)
    return every_cutoff(of_benchmark, Policy()).drop(columns="threshold")
