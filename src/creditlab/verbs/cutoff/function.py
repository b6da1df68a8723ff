"""The cut-off table of a model, with its swap sets."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from ...data.schema.metadata_columns import MetadataColumns
from ...data.sources.policy_tables import MOST_GRADES
from ...errors import UserError
from ...invocation import option
from ...models import complexity
from ...report.policy import OLD_OUTCOMES
from ...report.row_names import CALIBRATED_HERE, NO_TEST_SET
from ...scoring import StoredModel
from ...tracking.runs.stored_search import StoredSearch
from ...tracking.store.client import open_store
from ...validation.later_outcomes import DecidingModel
from ...validation.policy import grades
from ...validation.policy.cutoffs import approval_at
from ...validation.policy.recalibration import at_recalibrated_risk
from ...validation.policy.rows import ScoredRows
from ...validation.policy.study import CutoffStudy, by_whole_points, study_cutoffs
from ...validation.ranking.comparison import rank
from ...validation.ranking.rows import RankingRow, find_rows
from ..common.arguments import Rows, Settings, check_share
from ..common.deciding_model import decided_by
from ..common.destination import TABLE_FORMATS, Destination, EditableDestination
from ..common.later_request import LaterRequest
from ..common.ranking import latest_summaries
from ..common.resolver import ResolvedModel, readable_champion, resolve_model
from ..common.scored_rows import binary_task, final_decisions_of, later, out_of_fold, search_samples
from .result import CutoffResult

_USUAL_GRADES = 10


def cutoff(
    name: str,
    rows: Rows | None = None,
    *,
    by: str | None = None,
    model: str | None = None,
    against: str | None = None,
    approve: float | None = None,
    grade_count: int | None = None,
    output: str | Path | None = None,
    propose_grades: str | Path | None = None,
    settings: Settings = None,
) -> CutoffResult:
    """Show what each cut-off approves and earns, and recommend one.

    Args:
        name: The data's name.
        rows: Applicants with outcomes, as a data frame or a path. By default, the search's cross-validation rows.
        by: "COLUMN", "COLUMN:month" or "COLUMN:quarter", to leave out the periods whose outcomes are incomplete.
        model: The label or family of a search. By default it is the champion, or else the best search.
        against: The label of the model or benchmark to show the swap set against.
        approve: An approval rate, whose cut-off is studied in place of the recommended one.
        grade_count: The number of grades of a master scale to propose.
        output: A file for the table of cut-offs: .csv, .tsv, .parquet or .xlsx.
        propose_grades: A file for the proposed master scale, which has 10 grades unless `grade_count` is given.
        settings: The `data.` keys that describe the file, or `data.url` and `data.query` in its place.
    """
    request = LaterRequest.if_given(rows, by, settings)
    check_share(approve)
    if propose_grades and grade_count is None:
        grade_count = _USUAL_GRADES
    if grade_count is not None and not 2 <= grade_count <= MOST_GRADES:
        raise UserError(
            f"A scale has from 2 to {MOST_GRADES} grades, not {grade_count}. Change {option('grade_count')}."
        )
    source = request.source.path if request else None
    table_file = Destination(output, TABLE_FORMATS, source) if output else None
    scale_file = EditableDestination(propose_grades, TABLE_FORMATS, source) if propose_grades else None
    if table_file and scale_file and table_file.path.resolve() == scale_file.path.resolve():
        raise UserError(f"{option('output')} and {option('propose_grades')} name the same file. Change one.")
    with open_store() as store:
        resolved = resolve_model(store, name, model=model, or_leader=True)
        result = _study(name, resolved, request, against, approve, grade_count)
    # The scale comes first, since only now can it be refused.
    for file, table in ((scale_file, result.proposed_grades), (table_file, result.table)):
        if file:
            file.write_table([table])
    return replace(result, _table_file=output, _grades_file=propose_grades)


def _study(
    name: str,
    resolved: ResolvedModel,
    request: LaterRequest | None,
    against: str | None,
    approve: float | None,
    grade_count: int | None,
) -> CutoffResult:
    search, model = resolved.search, resolved.model
    summary = search.summary
    task = binary_task(summary, "A cut-off")
    rivals = _rivals(search, name, against)
    champion = readable_champion(name, resolved)
    if request:
        samples = [_later_sample(request, search, model, rivals, decided_by(champion, model))]
        _check_approval_rate(samples[0], model, approve)
    else:
        samples = [at_recalibrated_risk(rows, model.policy) for rows in _own_samples(search, model, rivals)]
    if against and samples[0].booked:
        raise UserError(f"A swap set needs outcomes of the declined. Leave out the file or {option('against')}.")
    if against and not samples[0].rivals:
        raise UserError(f"'{against}' has no scores for {samples[0].name}. Name another, or give a file with it.")

    policy, proposed = model.policy, []
    if grade_count:
        policy = by_whole_points(model)
        proposed = grades.propose_grades(samples[0].probability(policy), samples[0].weight, grade_count)
        policy = replace(policy, grades=proposed)
    last = samples[-1]
    notes = list(request.source.notes) if request else []
    if model.policy.recalibration and not request:
        notes.append(OLD_OUTCOMES)
    if not summary.has_test_set and not request:
        notes.append(f"{NO_TEST_SET} Give a later file to confirm the cut-off.")
        notes += [CALIBRATED_HERE] if policy.grades else []
    study = study_cutoffs(samples, model, task, summary.label, approve)
    may_be_recalibrated = resolved.version is None and champion and champion.model.policy.recalibration
    return CutoffResult(
        name=name,
        label=summary.label,
        run_id=summary.run_id,
        version=resolved.version,
        notes=notes,
        proposed_grades=grades.scale_table(proposed) if proposed else None,
        _description=resolved.description,
        _approve_instead=_approval_rate(search, model, study) if may_be_recalibrated else None,
        _study=study,
        _final=samples[0].final_decisions if request else final_decisions_of(search, model),
        _simpler={
            row.label: row.label if complexity(row.family) < complexity(summary.family) else summary.label
            for row in rivals
            if row.summary and row.family != summary.family
        },
        _back_test=grades.back_test(policy, last.y, last.probability(policy), last.metadata) if policy.grades else None,
    )


def _check_approval_rate(rows: ScoredRows, model: StoredModel, approve: float | None) -> None:
    """Refuse an approval rate that booked loans cannot show."""
    if approve is None or not rows.booked:
        return
    if rows.applicants is None:
        raise UserError(
            f"{option('approve')} needs all applicants, and these are booked loans only. "
            "Add the declined with blank outcomes, or leave out the file."
        )
    most = approval_at(rows, model.policy, rows.highest_known).approval_rate
    if approve > most.high:
        raise UserError(
            f"Outcomes are known only for the {most.value:.1%} who were approved. "
            f"Lower {option('approve')}, or leave out the file."
        )


def _approval_rate(search: StoredSearch, model: StoredModel, study: CutoffStudy) -> float:
    """Return the approval rate at which `promote` would set the recommended cut-off."""
    rows = out_of_fold(search, model)
    return approval_at(rows, by_whole_points(model), study.recommended.threshold).approval_rate.value


def _rivals(search: StoredSearch, name: str, against: str | None) -> list[RankingRow]:
    """Return the row asked for. By default: the benchmarks, and the simplest other model or else the best one."""
    store, summary = search.store, search.summary
    runs = store.runs(store.existing_experiment(name), role="search", split=summary.split_id)
    others = latest_summaries(store, [run for run in runs if run.status == "FINISHED" and run.id != search.run_id])
    rows = [row for row in rank([summary, *others]).rows if row.benchmark or row.summary]
    if against:
        named = [row for row in find_rows(rows, against) if row.summary is not summary]
        if not named:
            raise UserError(
                f"'{against}' is the model whose cut-offs are shown. Change {option('against')} or {option('model')}."
            )
        return named[:1]
    benchmarks = [row for row in rows if row.benchmark]
    models = [row for row in rows if not row.is_reference and row.summary is not summary]
    simpler = [row for row in models if complexity(row.family) < complexity(summary.family)]
    return [*benchmarks, *(sorted(simpler, key=lambda row: complexity(row.family)) or models)[:1]]


def _own_samples(search: StoredSearch, model: StoredModel, rivals: list[RankingRow]) -> list[ScoredRows]:
    samples = search_samples(search, model)
    chosen: list[dict[str, np.ndarray]] = [{} for _ in samples]
    for row in rivals:
        other = StoredSearch(search.store, row.source.run_id)
        theirs = search_samples(other, other.model())
        # A stored search may hold the scores of a sample only.
        if np.array_equal(theirs[0].y, samples[0].y):
            for scores, rows in zip(chosen, theirs, strict=True):
                scores[row.label] = rows.rivals[row.benchmark.name] if row.benchmark else rows.log_odds
    return [replace(rows, rivals=scores) for rows, scores in zip(samples, chosen, strict=True)]


def _later_sample(
    request: LaterRequest,
    search: StoredSearch,
    model: StoredModel,
    rivals: list[RankingRow],
    deciding: DecidingModel | None,
) -> ScoredRows:
    keys = {row.label: row.benchmark.name if row.benchmark else row.source.run_id for row in rivals}
    others = {keys[row.label]: StoredSearch(search.store, keys[row.label]).model() for row in rivals if row.summary}
    columns = MetadataColumns.from_dict(search.summary.metadata_columns)
    rows = later(request, search, model, columns, others, deciding)
    if columns.exposure and not rows.can_measure_profit:
        request.source.notes.append("The rows lack the exposure, margin or loss rate, so no profit is shown.")
    if rows.booked and rows.rivals:
        request.source.notes.append("No swap set is shown, because it needs the outcomes of declined applicants.")
        return replace(rows, rivals={})
    return replace(rows, rivals={label: rows.rivals[key] for label, key in keys.items() if key in rows.rivals})
