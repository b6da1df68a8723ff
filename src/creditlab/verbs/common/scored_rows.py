"""The rows that a policy is chosen and judged on: a search's own, or later ones."""

import io
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from ...data.schema.metadata_columns import MetadataColumns
from ...errors import UserError
from ...prepare.row_metadata import NO_METADATA, RowMetadata
from ...scoring import StoredModel
from ...scoring.values import level_key
from ...tasks.binary import Binary
from ...tracking.runs.stored_search import StoredSearch
from ...validation.policy.rows import ScoredRows, binary_output
from ...validation.policy.study import Cutoff
from ...validation.summary import SearchSummary
from .later_rows import read_later_rows
from .row_source import RowSource


def binary_task(summary: SearchSummary, wanted: str) -> Binary:
    if not isinstance(summary.task, Binary):
        raise UserError(f"{wanted} needs a model of two classes, and this is a {summary.task.name} model.")
    return summary.task


def out_of_fold(search: StoredSearch, model: StoredModel) -> ScoredRows:
    """With the benchmarks as rivals."""
    name = "the out-of-fold rows"
    if validated := search.validated:
        rows = ScoredRows.from_scores(name, model, validated.y, validated.metadata, validated.predictions["rank"], None)
        return replace(rows, rivals={key: one["rank"] for key, one in validated.benchmarks.items()})
    # Format 1 has only this table, which ends in the outcome, the fold, the score and the probability.
    table = pd.read_csv(io.BytesIO(search.read("out_of_fold.csv")), dtype=str, keep_default_na=False)
    positive = level_key(str(binary_output(model)["labels"][1]).lstrip("'"))
    y = (table.iloc[:, -4].str.lstrip("'").map(level_key) == positive).to_numpy(int)
    return ScoredRows.from_scores(
        name, model, y, _at_base_rate(search, y, NO_METADATA), table.iloc[:, -2].to_numpy(float), None
    )


def held_out(search: StoredSearch, model: StoredModel) -> ScoredRows:
    """With the benchmarks as rivals."""
    test = search.held_out
    metadata = test.metadata if search.validated else _at_base_rate(search, test.y, test.metadata)
    points = test.predicted["points"].to_numpy() if "points" in test.predicted else None
    rows = ScoredRows.from_scores("the test rows", model, test.y, metadata, test.predictions["rank"], points)
    return replace(rows, rivals={key: one["rank"] for key, one in test.benchmarks.items()})


def _at_base_rate(search: StoredSearch, y: np.ndarray, metadata: RowMetadata) -> RowMetadata:
    """Format 1 kept no weights, and its base rate stands for one for each class."""
    rate = binary_task(search.summary, "A cut-off").base_rate
    if rate is None:
        return metadata
    return replace(metadata, weight=np.where(y == 1, rate, 1 - rate) * len(y) / np.bincount(y)[y])


def cutoff_of(search: StoredSearch, model: StoredModel) -> Cutoff | None:
    """What the model's cut-off does to its search's rows. None for any task but two classes."""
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
    """Those that have an outcome, with `others` and the benchmarks among `columns` as rivals. Notes go to `source`."""
    summary = search.summary
    read = read_later_rows(source, replace(search.evaluated_model(), model=model), columns, others)
    if not len(read.y):
        target = summary.target["column"]["name"]
        raise UserError(f"No row of {source.name} has an outcome in a column '{target}'. Add the outcomes.")
    if not read.has_outcome.all():
        source.notes.append(f"{(~read.has_outcome).sum():,} rows have no outcome, and are left out.")
    source.notes.extend(read.warnings)
    coded, metadata = read.coded[read.has_outcome], read.metadata.take(read.has_outcome)
    scores = model.pipeline.score(coded)
    points = model.outputs(coded, scores).get("points")
    rows = ScoredRows.from_scores(f"the rows of {source.name}", model, read.y, metadata, scores, points)
    scales = {benchmark.name: benchmark.scale for benchmark in summary.benchmarks}
    rivals = {name: scales[name].scores(values) for name, values in metadata.benchmarks.items()}
    return replace(rows, rivals=rivals | {key: other[read.has_outcome] for key, other in read.other_scores.items()})
