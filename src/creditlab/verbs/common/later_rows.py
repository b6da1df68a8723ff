"""Reading later rows together with their outcomes and metadata."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from ...data.dataset import table_id
from ...data.later.mismatches import FlagCounts
from ...data.later.outcomes import LaterOutcomes
from ...data.later.periods import periods_of_time
from ...data.schema.metadata_columns import MetadataColumns
from ...data.schema.period_rows import rows_at_risk
from ...errors import UserError, listing
from ...prepare.row_metadata import RowMetadata
from ...scoring import StoredModel
from ...scoring.columns import BadInput, find_column, raw_cells
from ...scoring.derived import DerivedColumn
from ...scoring.flags import Flag, ParsedInput
from ...validation.evidence import EvaluatedModel
from ...validation.later_outcomes import DecidingModel, as_sampled, with_judgement
from ...validation.monitoring import LaterSample
from ...validation.policy.final_decisions import Screening
from .later_request import LaterRequest

_ROWS_MATCHED = 2_000  # of each chunk, against the training rows
_EXCESS_MATCHES = 0.2  # the share of rows by which matches must exceed those of the test set


def read_later_rows(
    request: LaterRequest,
    evaluated: EvaluatedModel,
    metadata_columns: MetadataColumns,
    others: Mapping[str, StoredModel],
    deciding: DecidingModel | None,
) -> LaterSample:
    """Read rows as the evaluated model reads them, score them with each of `others`, and judge their outcomes.

    `deciding` is the model that approved or declined them. It must be the evaluated one, or use only its columns.
    """
    source, by, facts = request.source, request.period_rule, request.facts
    time_column = next((one["column"] for one in evaluated.summary.profile["columns"] if one["kind"] == "time"), "")
    target = evaluated.summary.target
    outcomes = LaterOutcomes(target)
    parts, metadata_parts, sampled, new_levels, period_cells, time_cells, decided = [], [], [], [], [], [], []
    other_scores: dict[str, list[np.ndarray]] = {key: [] for key in others}
    caught, doubtful, caught_then, loan_cells = [], [], [], []
    flag_counts = FlagCounts(evaluated.model)
    for rows, read in source.read(evaluated.model):
        if not len(rows):
            continue
        parts.append((read.coded, *outcomes.read(rows)))
        metadata_parts.append(
            metadata_columns.read(rows.set_axis(range(flag_counts.rows, flag_counts.rows + len(rows))))
        )
        sampled.append(rows.iloc[:: len(rows) // _ROWS_MATCHED + 1])
        new_levels.append(_new_levels(evaluated.model, rows, read))
        if by:
            period_cells.append(by.cells(rows))
        if time_column and (label := find_column(time_column, rows.columns)) is not None:
            time_cells.append(rows[label])
        if target.loan and (label := find_column(target.loan, rows.columns)) is not None:
            loan_cells.append(rows[label])
        flag_counts.add(read)
        caught.append(read.caught)
        doubtful.append(read.doubtful(evaluated.model.used))
        for key, other in others.items():
            other_scores[key].append(other.pipeline.score(source.parse(other, rows).coded))
        if deciding:
            model = deciding.evaluated.model
            then = read if model is evaluated.model else source.parse(model, rows)
            decided.append(model.outputs(then.coded, model.pipeline.score(then.coded))["probability"])
            caught_then.append(then.caught.any(axis=1))
    if not parts:
        raise UserError(f"'{source.name}' has a header but no rows. Check the file or the query.")
    coded, y, has_outcome, blank = map(np.concatenate, zip(*parts, strict=True))
    metadata = RowMetadata.joined(metadata_parts)
    warnings = flag_counts.mismatches()
    if are_training_rows := _holds_training_rows(evaluated, pd.concat(sampled), y):
        warnings.append(
            "These look like the model's own training rows, so its results are too good and drift is hidden. "
            "Use later applicants."
        )
    sample = LaterSample(
        coded,
        y,
        has_outcome,
        metadata,
        notes=[*outcomes.notes, *_exclusions_note(evaluated, source.name)],
        warnings=warnings,
        other_scores={key: np.concatenate(chunks) for key, chunks in other_scores.items()},
        new_levels=pd.concat(new_levels, ignore_index=True),
        periods=by.read(pd.concat(period_cells)) if by else None,
        are_training_rows=are_training_rows,
        screening=Screening(np.vstack(caught), np.concatenate(doubtful)) if evaluated.model.gives_decisions else None,
    )
    if loan_cells and len(y):
        sample = _until_exit(sample, pd.concat(loan_cells), evaluated)
    sample = as_sampled(sample, evaluated, source.name, facts.sampled)
    in_time = sample.periods if sample.periods and sample.periods.are_times else None
    if in_time is None and time_cells and blank.any():
        in_time = periods_of_time(pd.concat(time_cells), request.day_first)
    decisions = None
    if deciding:
        decisions = deciding.decisions(np.concatenate(decided), sample.metadata.weight, np.concatenate(caught_then))
    return with_judgement(
        sample, evaluated, source.name, blank=blank, facts=facts, periods=in_time, decisions=decisions
    ).weighed()


def _until_exit(sample: LaterSample, loans: pd.Series, evaluated: EvaluatedModel) -> LaterSample:
    """Take the outcomes from the rows of a loan-period table that follow a loan's exit, as the search did."""
    known, notes = sample.has_outcome.copy(), list(sample.notes)
    age = [column.name for column in evaluated.model.columns].index(str(evaluated.summary.task.outcome.age))
    kept = rows_at_risk(loans[known], sample.coded[known, age], sample.y[:, 1], notes)
    known[sample.has_outcome] = kept
    return replace(sample, y=sample.y[kept], has_outcome=known, notes=notes)


def _exclusions_note(evaluated: EvaluatedModel, name: str) -> list[str]:
    """Say that exclusions are not repeated. One such as a range of dates would leave no later row."""
    labels = evaluated.summary.profile["exclusions"]
    said = f"The search left out rows by data.exclude ({listing(labels)}). All rows of {name} are used."
    return [said] if labels else []


def _new_levels(model: StoredModel, rows: pd.DataFrame, read: ParsedInput) -> pd.DataFrame:
    """Return the text of each new category, in a column for each feature that has any."""
    levels = pd.DataFrame(index=range(len(rows)))
    for j in np.flatnonzero(read.count(Flag.UNSEEN_LEVEL)):
        column = model.columns[j]
        raw = raw_cells([column], rows)
        cells = column.work_out(raw)[0] if isinstance(column, DerivedColumn) else raw[column.input_name]
        cells = cells.set_axis(levels.index)
        levels[column.name] = cells[read.flags[:, j] == Flag.UNSEEN_LEVEL].astype(str).str.strip()
    return levels


def _holds_training_rows(evaluated: EvaluatedModel, rows: pd.DataFrame, y: np.ndarray) -> bool:
    """Return whether these seem to be the model's training rows.

    They are if the outcomes are those of its whole table, or if far more of them equal a training row than by chance.
    """
    if table_id(evaluated.summary.task, y) in evaluated.identity.tables:
        return True
    with suppress(BadInput):
        if evaluated.summary.has_test_set:
            by_chance = evaluated.matches_training(evaluated.held_out.frame).mean()
        else:
            # A new row matches as often as a training row matches another, which is at most twice the share of repeats.
            by_chance = 2 * (1 - len(evaluated.identity.train_values) / evaluated.identity.train_count)
        return evaluated.matches_training(rows).mean() > by_chance + _EXCESS_MATCHES + 1 / np.sqrt(len(rows))
    return False
