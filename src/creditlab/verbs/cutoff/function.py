"""The cut-off table of a model, with its swap sets."""

from dataclasses import dataclass, replace

import numpy as np

from ...data.schema.metadata_columns import MetadataColumns
from ...data.sources.policy_tables import MOST_GRADES
from ...errors import UserError
from ...models import complexity
from ...report.policy import OLD_OUTCOMES
from ...scoring import StoredModel
from ...scoring.policy import Grade
from ...tracking.registry.champion import load_version
from ...tracking.registry.versions import Registry
from ...tracking.runs.stored_search import StoredSearch
from ...tracking.store.client import Store
from ...validation.policy.grades import BackTest, back_test, propose_grades
from ...validation.policy.rows import ScoredRows
from ...validation.policy.study import CutoffStudy, by_whole_points, study_cutoffs
from ...validation.ranking.comparison import rank
from ...validation.ranking.rows import RankingRow, find_rows
from ...validation.summary import SearchSummary
from ..common.ranking import latest_summaries
from ..common.resolver import choose
from ..common.row_source import RowSource
from ..common.scored_rows import binary_task, held_out, later, out_of_fold
from ..promote.policy import check_share


@dataclass(frozen=True)
class CutoffRequest:
    model: str | None = None  # a label or family; by default the champion, or else the leader
    against: str | None = None
    approve: float | None = None
    source: RowSource | None = None  # in place of the out-of-fold rows
    grade_count: int | None = None  # of a scale to propose


@dataclass(frozen=True)
class CutoffResult:
    summary: SearchSummary
    version: int | None  # where the model is the champion
    study: CutoffStudy
    notes: list[str]  # what the reader must know of the rows
    simpler: dict[str, str]  # for each rival model: the label of the simpler of the two
    proposed: list[Grade]
    back_test: BackTest | None  # of the proposed scale, or else the champion's, on the last of the study's rows


def cutoff(store: Store, name: str, request: CutoffRequest) -> CutoffResult:
    check_share(request.approve)
    if request.grade_count is not None and not 2 <= request.grade_count <= MOST_GRADES:
        raise UserError(f"A scale has from 2 to {MOST_GRADES} grades, not {request.grade_count}. Change the count.")
    search, model, version = _subject(store, name, request.model)
    summary = search.summary
    task = binary_task(summary, "A cut-off")
    rivals = _rivals(search, name, request.against)
    if request.source:
        samples = [_later_sample(request.source, search, model, rivals)]
    else:
        samples = _own_samples(search, model, rivals)
    if request.against and not samples[0].rivals:
        raise UserError(
            f"'{request.against}' has no scores for {samples[0].name}. Name another, or give a file with it."
        )
    study = study_cutoffs(samples, model, task, summary.label, request.approve)

    policy, proposed = model.policy, []
    if request.grade_count:
        policy = by_whole_points(model)
        proposed = propose_grades(samples[0].probability(policy), samples[0].weight, request.grade_count)
        policy = replace(policy, grades=proposed)
    last = samples[-1]
    tested = back_test(policy, last.y, last.probability(policy), last.metadata) if policy.grades else None
    simpler = {
        row.label: row.label if complexity(row.family) < complexity(summary.family) else summary.label
        for row in rivals
        if row.summary and row.family != summary.family
    }
    notes = list(request.source.notes) if request.source else []
    if model.policy.recalibration and not request.source:
        notes.append(OLD_OUTCOMES)
    return CutoffResult(summary, version, study, notes, simpler=simpler, proposed=proposed, back_test=tested)


def _subject(store: Store, name: str, label: str | None) -> tuple[StoredSearch, StoredModel, int | None]:
    """The search and its model. If that is the champion, then with its policy and its version's number."""
    registry = Registry(store, name)
    version = registry.champion()
    if label or version is None:
        search = choose(store, name, label)
        if version is None or version.run_id != search.run_id:
            return search, search.model(), None
    champion = load_version(registry, version)
    return champion.search, champion.model, version.number


def _rivals(search: StoredSearch, name: str, against: str | None) -> list[RankingRow]:
    """The one asked for. Or else the benchmarks, and the simplest model or, if this is the simplest, the best other."""
    store, summary = search.store, search.summary
    runs = store.runs(store.existing_experiment(name), role="search", split=summary.split_id)
    others = latest_summaries(store, [run for run in runs if run.status == "FINISHED" and run.id != search.run_id])
    rows = [row for row in rank([summary, *others]).rows if row.benchmark or row.summary]
    if against:
        named = [row for row in find_rows(rows, against) if row.summary is not summary]
        if not named:
            raise UserError(
                f"'{against}' is the model whose cut-offs are shown. Name another with --against or --model."
            )
        return named[:1]
    benchmarks = [row for row in rows if row.benchmark]
    models = [row for row in rows if not row.is_reference and row.summary is not summary]
    simpler = [row for row in models if complexity(row.family) < complexity(summary.family)]
    return [*benchmarks, *(sorted(simpler, key=lambda row: complexity(row.family)) or models)[:1]]


def _own_samples(search: StoredSearch, model: StoredModel, rivals: list[RankingRow]) -> list[ScoredRows]:
    samples = [out_of_fold(search, model), held_out(search, model)]
    chosen: list[dict[str, np.ndarray]] = [{}, {}]
    for row in rivals:
        other = StoredSearch(search.store, row.source.run_id)
        other_model = other.model()
        theirs = [out_of_fold(other, other_model), held_out(other, other_model)]
        # A search of the first release may have kept the scores of a sample only.
        if np.array_equal(theirs[0].y, samples[0].y):
            for scores, rows in zip(chosen, theirs, strict=True):
                scores[row.label] = rows.rivals[row.benchmark.name] if row.benchmark else rows.log_odds
    return [replace(rows, rivals=scores) for rows, scores in zip(samples, chosen, strict=True)]


def _later_sample(source: RowSource, search: StoredSearch, model: StoredModel, rivals: list[RankingRow]) -> ScoredRows:
    keys = {row.label: row.benchmark.name if row.benchmark else row.source.run_id for row in rivals}
    others = {keys[row.label]: StoredSearch(search.store, keys[row.label]).model() for row in rivals if row.summary}
    columns = MetadataColumns.from_dict(search.summary.metadata_columns)
    rows = later(source, search, model, columns, others)
    if columns.exposure and not rows.has_stakes:
        source.notes.append("The rows lack a column of the exposure, margin or loss rate, so no profit is shown.")
    return replace(rows, rivals={label: rows.rivals[key] for label, key in keys.items() if key in rows.rivals})
