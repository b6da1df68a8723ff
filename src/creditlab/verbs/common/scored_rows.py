"""The rows on which a policy is chosen and measured: a search's own, or later ones."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ...data.schema.metadata_columns import MetadataColumns
from ...display.formats import counted
from ...errors import UserError
from ...scoring import StoredModel
from ...tasks.binary import Binary
from ...tracking.runs.stored_search import StoredSearch
from ...validation.later_outcomes import DecidingModel
from ...validation.monitoring import LaterSample
from ...validation.policy.applicants import StoredApplicants
from ...validation.policy.final_decisions import FinalDecisions
from ...validation.policy.recalibration import at_recalibrated_risk
from ...validation.policy.rows import ScoredRows, cross_validation_rows, holdout_rows, unrecalibrated
from ...validation.policy.study import Cutoff
from ...validation.summary import SearchSummary
from .later_request import LaterRequest
from .later_rows import read_later_rows


def binary_task(summary: SearchSummary, wanted: str, needs_bad_class: bool = True) -> Binary:
    """Return the task of a binary search. For any other, raise an error that begins with `wanted`."""
    task = summary.task
    if not isinstance(task, Binary):
        raise UserError(f"{wanted} needs a model of two classes, but this is a {task.name} model.")
    if needs_bad_class and not task.is_pd:
        raise UserError(
            f"{wanted} needs a model of the bad class, but this one predicts '{task.labels[1]}', which is good. "
            f"Search again with data.positive='{task.labels[0]}' and data.positive_is=bad."
        )
    return task


def out_of_fold(search: StoredSearch, model: StoredModel) -> ScoredRows:
    """Return a binary search's cross-validation rows, with the benchmarks' scores to compare with."""
    return cross_validation_rows(model, search.validated)


def search_samples(search: StoredSearch, model: StoredModel) -> list[ScoredRows]:
    """Return a binary search's cross-validation rows, and then its test set if it has one."""
    samples = [out_of_fold(search, model)]
    if search.summary.has_test_set:
        tested = holdout_rows(model, search.held_out)
        samples.append(replace(tested, metadata=search.test_population(), declined=samples[0].declined))
    return samples


def cutoff_of(search: StoredSearch, model: StoredModel, booked: bool = False) -> Cutoff | None:
    """Measure the cut-off on the search's rows, which may be `booked` loans. Return None unless the model gives PDs."""
    if not search.summary.task.is_pd:
        return None
    samples = [replace(rows, booked=booked) for rows in search_samples(search, model)]
    return Cutoff.on([at_recalibrated_risk(rows, model.policy) for rows in samples], model)


def final_decisions_of(search: StoredSearch, model: StoredModel) -> FinalDecisions | None:
    """Measure the model's whole policy on the applicants that its search keeps. Return None unless it gives PDs."""
    return StoredApplicants.of(search.evaluated_model()).final_decisions(model) if search.summary.task.is_pd else None


def later(
    request: LaterRequest,
    search: StoredSearch,
    model: StoredModel,
    columns: MetadataColumns,
    others: Mapping[str, StoredModel],
    deciding: DecidingModel | None,
) -> ScoredRows:
    """Score the later rows whose outcomes can be used, with `others` and the benchmarks in `columns` to compare with.

    Notes for the user are added to the request's source.
    """
    source, summary = request.source, search.summary
    read = read_later_rows(request, replace(search.evaluated_model(), model=model), columns, others, deciding)
    if not len(read.y):
        target = summary.target.column.name
        raise UserError(f"No row of {source.name} has an outcome in the column '{target}'. Add the outcomes.")
    if not read.usable.any():
        raise UserError(
            f"No period of {source.name} has all its outcomes. Give older loans, "
            "or add data.mature=true if the blank outcomes will never be known."
        )
    source.notes.extend(read.warnings)
    if left_out := int((~read.usable).sum()):
        source.notes.append(f"Outcomes are missing or not used for {counted(left_out, 'row')}.")

    def scored(sample: LaterSample, y: np.ndarray) -> ScoredRows:
        return ScoredRows.from_coded(f"the rows of {source.name}", model, y, sample.metadata, sample.coded)

    usable, final = read.take(read.usable), read.final_decisions(f"the rows of {source.name}", model)
    scales = {benchmark.name: benchmark.scale for benchmark in summary.benchmarks}
    rivals = {name: scales[name].scores(values) for name, values in usable.metadata.benchmarks.items()}
    rows = replace(scored(usable, usable.y), rivals=rivals | usable.other_scores, final_decisions=final)
    if read.booking is None:
        return rows
    assert deciding is not None and read.mature is not None
    if deciding.evaluated.summary.run_id == summary.run_id:
        own = unrecalibrated(deciding.evaluated.model.policy, read.booking.threshold)
        rows = replace(rows, highest_known=model.policy.recalibrated(own))
    applicants = scored(read.take(read.mature), np.zeros(read.mature.sum())) if read.booking.has_declined else None
    return replace(rows, booked=True, applicants=applicants)
