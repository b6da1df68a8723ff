"""Monitoring the champion on new rows."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..config import MonitorLimits
from ..data.dataset import canonical_bytes, digest, table_id
from ..data.later_outcomes import LaterOutcomes
from ..data.side_columns import SideColumns
from ..data.target import TargetReader
from ..errors import UserError
from ..prepare.side import Side
from ..report.monitoring_page import monitoring_page
from ..scoring.columns import BadInput
from ..tracking.monitoring_runs import log_monitoring
from ..tracking.provenance import monitored_data
from ..validation.evidence import Candidate
from ..validation.monitoring import Monitoring, NewRows, assess
from .champion import Champion
from .new_rows import RowSource

_ROWS_MATCHED = 2_000  # of each chunk, against the training rows
_MATCHED_BEYOND_CHANCE = 0.2


@dataclass(frozen=True)
class Monitored:
    result: Monitoring
    page: str
    run_id: str


def monitor(champion: Champion, source: RowSource, limits: MonitorLimits) -> Monitored:
    """Assess the rows, and log the result as a run."""
    search, version = champion.search, champion.version.number
    candidate = replace(search.candidate(), model=champion.model)
    rows = _read(candidate, source)
    result = assess(candidate, search.frozen(), rows, limits)
    page = monitoring_page(result, search.summary, version, source.name)
    data_hash = digest(canonical_bytes(rows.coded))
    data = monitored_data(source.path or source.name, data_hash, champion.model.inputs, result.rows)
    return Monitored(result, page, log_monitoring(search, version, result, data, page))


def _read(champion: Candidate, source: RowSource) -> NewRows:
    outcomes = LaterOutcomes(TargetReader.from_plain(champion.summary.target))
    side_columns = SideColumns.from_plain(champion.summary.side_columns).for_monitoring()
    parts, sides, looked_at = [], [], []
    done = 0
    for rows, read in source.read(champion.model):
        if len(rows):
            parts.append((read.coded, *outcomes.read(rows)))
            sides.append(side_columns.read(rows.set_axis(range(done, done + len(rows)))))
            looked_at.append(rows.iloc[:: len(rows) // _ROWS_MATCHED + 1])
            done += len(rows)
    if not parts:
        raise UserError(f"'{source.name}' has a header but no rows.")
    coded, y, has_outcome = map(np.concatenate, zip(*parts, strict=True))
    rows_read = NewRows(coded, y, has_outcome, Side.joined(sides), outcomes.notes)
    if _holds_training_rows(champion, pd.concat(looked_at), y):
        rows_read.notes.append(
            "These look like the champion's own training rows, which flatter it and hide drift. Monitor later rows."
        )
    if side_columns.weight and rows_read.side.weight is None:
        rows_read.notes.append(f"The rows have no '{side_columns.weight}', so they are taken as the population itself.")
    return rows_read.weighed()


def _holds_training_rows(champion: Candidate, rows: pd.DataFrame, y: np.ndarray) -> bool:
    """By the outcomes of the whole table, or by far more rows with a training row's values than the test rows had."""
    if table_id(champion.summary.task, y) in champion.identity.tables:
        return True
    with suppress(BadInput):
        by_chance = champion.matches_training(champion.held_out.frame).mean()
        return champion.matches_training(rows).mean() > by_chance + _MATCHED_BEYOND_CHANCE + 1 / np.sqrt(len(rows))
    return False
