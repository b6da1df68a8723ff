"""The report's section on the cut-off."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import pandas as pd

from ...display.blocks import Block, Bullets, Section, Text
from ...models import BASELINE
from ...report.cutoff_control import cutoff_slider
from ...report.model.details import ModelDetails
from ...report.policy import ONLY_THE_ACCEPTED, meaning_of_labels, recommendation
from ...report.ranking.charts import charted_rows, featured
from ...scoring.policy import Policy
from ...tasks.binary import Binary
from ...tracking.runs.stored_search import StoredSearch
from ...validation.policy.cutoffs import every_cutoff, nearest_to, thinned
from ...validation.policy.study import by_whole_points, study_cutoffs
from ...validation.ranking.comparison import Comparison
from ...validation.ranking.rows import RankingRow
from ..common.scored_rows import held_out, out_of_fold


def cutoff_section(comparison: Comparison, details: Mapping[str, ModelDetails]) -> Iterator[Block]:
    """Yield the recommended cut-off and the slider, if the best model predicts default. `details` are by run id."""
    task = comparison.leader.task
    best, *others = charted_rows(comparison)
    if not isinstance(task, Binary) or not task.is_pd or best.family == BASELINE:
        return
    search, model = details[best.source.run_id].search, details[best.source.run_id].model
    samples = [replace(rows, rivals={}) for rows in (out_of_fold(search, model), held_out(search, model))]
    study = study_cutoffs(samples, model, task, best.label, approve=None)
    chosen_rate = float(study.table["approval_rate"][study.chosen])
    tables = {best.label: study.table}
    for row in others:
        # A benchmark's scores are kept by a search that may have been left out of the ranking.
        source = details.get(row.source.run_id) or ModelDetails(StoredSearch(search.store, row.source.run_id))
        table = _every_cutoff_of(row, source)
        tables[row.label] = thinned(table, 100, keeping=nearest_to(table, chosen_rate))
    choice, *effects = recommendation(study)
    note = "The table and charts use the cross-validation rows. Each model is at its nearest cut-off to the slider."
    yield Section(
        "The cut-off",
        [
            Text(f"This is for {best.label}. {choice}"),
            Bullets(effects),
            cutoff_slider(tables, chosen_rate, featured(comparison)),
            Text(" ".join(filter(None, [note, meaning_of_labels(study.present), ONLY_THE_ACCEPTED])), "note"),
        ],
    )


def _every_cutoff_of(row: RankingRow, source: ModelDetails) -> pd.DataFrame:
    rows = out_of_fold(source.search, source.model)
    if not row.benchmark:
        return every_cutoff(rows, by_whole_points(source.model))
    of_benchmark = replace(rows, log_odds=rows.rivals[row.benchmark.name], points=None)
    return every_cutoff(of_benchmark, Policy()).drop(columns="threshold")
