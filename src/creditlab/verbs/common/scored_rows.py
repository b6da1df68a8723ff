"""The rows on which a policy is chosen and measured: a search's own, or later ones."""

from collections.abc import Mapping
from dataclasses import replace

from ...data.schema.metadata_columns import MetadataColumns
from ...display.formats import counted
from ...errors import UserError
from ...scoring import StoredModel
from ...tasks.binary import Binary
from ...tracking.runs.stored_search import StoredSearch
from ...validation.policy.rows import ScoredRows
from ...validation.policy.study import Cutoff
from ...validation.summary import SearchSummary
from .later_rows import read_later_rows
from .row_source import RowSource


def binary_task(summary: SearchSummary, wanted: str) -> Binary:
    """Return the task of a binary search. For any other, raise an error that begins with `wanted`."""
    if not isinstance(summary.task, Binary):
        raise UserError(f"{wanted} needs a model of two classes, but this is a {summary.task.name} model.")
    return summary.task


def out_of_fold(search: StoredSearch, model: StoredModel) -> ScoredRows:
    """Return a binary search's cross-validation rows, with the benchmarks' scores to compare with."""
    validated = search.validated
    assert validated is not None
    scores = validated.predictions["rank"]
    rows = ScoredRows.from_scores("the cross-validation rows", model, validated.y, validated.metadata, scores, None)
    return replace(rows, rivals={key: one["rank"] for key, one in validated.benchmarks.items()})


def held_out(search: StoredSearch, model: StoredModel) -> ScoredRows:
    """Return a binary search's test set, with the benchmarks' scores to compare with."""
    test = search.held_out
    points = test.predicted["points"].to_numpy() if "points" in test.predicted else None
    scores = test.predictions["rank"]
    rows = ScoredRows.from_scores("the test set", model, test.y, search.test_population(), scores, points)
    return replace(rows, rivals={key: one["rank"] for key, one in test.benchmarks.items()})


def cutoff_of(search: StoredSearch, model: StoredModel) -> Cutoff | None:
    """Measure the model's cut-off on its search's rows. Return None unless the task is binary."""
    if model.output["task"] != "binary":
        return None
    return Cutoff.on([out_of_fold(search, model), held_out(search, model)], model)


def later(
    source: RowSource,
    search: StoredSearch,
    model: StoredModel,
    columns: MetadataColumns,
    others: Mapping[str, StoredModel],
) -> ScoredRows:
    """Score the later rows that have an outcome, with `others` and the benchmarks in `columns` to compare with.

    Notes for the user are added to `source`.
    """
    summary = search.summary
    read = read_later_rows(source, replace(search.evaluated_model(), model=model), columns, others)
    if not len(read.y):
        target = summary.target.column.name
        raise UserError(f"No row of {source.name} has an outcome in the column '{target}'. Add the outcomes.")
    if not read.has_outcome.all():
        source.notes.append(
            f"Left out because the outcome is missing: {counted(int((~read.has_outcome).sum()), 'row')}."
        )
    source.notes.extend(read.warnings)
    coded, metadata = read.coded[read.has_outcome], read.metadata.take(read.has_outcome)
    scores = model.pipeline.score(coded)
    points = model.outputs(coded, scores).get("points")
    rows = ScoredRows.from_scores(f"the rows of {source.name}", model, read.y, metadata, scores, points)
    scales = {benchmark.name: benchmark.scale for benchmark in summary.benchmarks}
    rivals = {name: scales[name].scores(values) for name, values in metadata.benchmarks.items()}
    return replace(rows, rivals=rivals | {key: other[read.has_outcome] for key, other in read.other_scores.items()})
