"""Reading later rows together with their outcomes and side data."""

from collections.abc import Mapping
from contextlib import suppress

import numpy as np
import pandas as pd

from ...data.dataset import table_id
from ...data.later.mismatches import FlagCounts
from ...data.later.outcomes import LaterOutcomes
from ...data.later.periods import PeriodRule
from ...data.schema.metadata_columns import MetadataColumns
from ...errors import UserError
from ...prepare.row_metadata import RowMetadata
from ...scoring import StoredModel
from ...scoring.columns import BadInput, find_column
from ...scoring.flags import Flag, ParsedInput
from ...validation.evidence import EvaluatedModel
from ...validation.monitoring import LaterSample
from .row_source import ReadingKeys, RowSource

_ROWS_MATCHED = 2_000  # of each chunk, against the training rows
_MATCHED_BEYOND_CHANCE = 0.2


def read_later_rows(
    source: RowSource,
    candidate: EvaluatedModel,
    metadata_columns: MetadataColumns,
    others: Mapping[str, StoredModel],
    by: PeriodRule | None = None,
) -> LaterSample:
    """As the candidate's model reads them. Each of `others` scores them too."""
    outcomes = LaterOutcomes(candidate.summary.target)
    parts, sides, looked_at, new_levels, period_cells = [], [], [], [], []
    other_scores: dict[str, list[np.ndarray]] = {key: [] for key in others}
    tally = FlagCounts(candidate.model)
    for rows, read in source.read(candidate.model):
        if not len(rows):
            continue
        parts.append((read.coded, *outcomes.read(rows)))
        sides.append(metadata_columns.read(rows.set_axis(range(tally.rows, tally.rows + len(rows)))))
        looked_at.append(rows.iloc[:: len(rows) // _ROWS_MATCHED + 1])
        new_levels.append(_new_levels(candidate.model, rows, read))
        if by:
            period_cells.append(by.cells(rows))
        tally.add(read)
        for key, other in others.items():
            [(_, as_other_reads)] = RowSource(rows, ReadingKeys(decimal=source.keys.decimal)).read(other)
            other_scores[key].append(other.pipeline.score(as_other_reads.coded))
    if not parts:
        raise UserError(f"'{source.name}' has a header but no rows.")
    coded, y, has_outcome = map(np.concatenate, zip(*parts, strict=True))
    metadata = RowMetadata.joined(sides)
    warnings = tally.mismatches()
    if _holds_training_rows(candidate, pd.concat(looked_at), y):
        warnings.append(
            "These look like the model's own training rows, which flatter it and hide drift. Use later rows."
        )
    if metadata_columns.weight and metadata.weight is None:
        warnings.append(f"The rows have no '{metadata_columns.weight}', so they are taken as the population itself.")
    return LaterSample(
        coded,
        y,
        has_outcome,
        metadata,
        notes=outcomes.notes,
        warnings=warnings,
        other_scores={key: np.concatenate(chunks) for key, chunks in other_scores.items()},
        new_levels=pd.concat(new_levels, ignore_index=True),
        periods=by.read(pd.concat(period_cells)) if by else None,
    ).weighed()


def _new_levels(model: StoredModel, rows: pd.DataFrame, read: ParsedInput) -> pd.DataFrame:
    levels = pd.DataFrame(index=range(len(rows)))
    for j in np.flatnonzero(read.count(Flag.UNSEEN_LEVEL)):
        column = model.columns[j]
        cells = rows[find_column(column.input_name, rows.columns)].set_axis(levels.index)
        levels[column.name] = cells[read.flags[:, j] == Flag.UNSEEN_LEVEL].astype(str).str.strip()
    return levels


def _holds_training_rows(candidate: EvaluatedModel, rows: pd.DataFrame, y: np.ndarray) -> bool:
    """By the outcomes of the whole table, or by far more rows with a training row's values than the test rows had."""
    if table_id(candidate.summary.task, y) in candidate.identity.tables:
        return True
    with suppress(BadInput):
        by_chance = candidate.matches_training(candidate.held_out.frame).mean()
        return candidate.matches_training(rows).mean() > by_chance + _MATCHED_BEYOND_CHANCE + 1 / np.sqrt(len(rows))
    return False
