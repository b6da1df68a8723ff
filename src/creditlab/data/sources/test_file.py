"""Reading the test set from its own file, `data.test`."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ...config import DataConfig
from ...display.formats import counted
from ...errors import UserError, listing
from ...scoring.columns import find_column, raw_names
from ...scoring.derived import DerivedColumn
from ..derived_features import rows_where
from ..later.judgement import LaterFacts, judge_outcomes
from ..later.outcomes import LaterOutcomes
from ..later.periods import periods_of_time
from ..schema.target import TargetReader
from .raw_table import read_source


def read_test_file(
    data: DataConfig,
    target: TargetReader,
    needed: list[str],
    optional: list[str],
    rarer_rate: float,
    declined: DerivedColumn | None,
) -> tuple[pd.DataFrame, np.ndarray, list[str]]:
    """Return the rows that have a mature outcome (with the training file's column names), their outcomes, and notes."""
    raw = read_source(replace(data, path=data.test, query=None, url=None, builtin=None))
    labels = {name: find_column(name, raw.frame.columns) for name in (*target.names, *needed, *optional)}
    if absent := [f"'{name}'" for name in (*target.names, *needed) if labels[name] is None]:
        raise UserError(f"data.test lacks the column {listing(absent)}. Add it there, or leave it out with data.drop.")
    frame = pd.DataFrame({name: raw.frame[label] for name, label in labels.items() if label is not None})
    if declined and set(raw_names([declined])) <= set(frame.columns):
        frame = frame[~rows_where(frame, declined)]
    y, known, blank = LaterOutcomes(target).read(frame)
    if not len(y):
        raise UserError(f"data.test has no row with an outcome in '{target.column.name}'. Name another file.")
    judgement = judge_outcomes(
        "data.test",
        blank,
        LaterFacts(mature=data.mature),
        rarer_rate=rarer_rate,
        periods=periods_of_time(frame[data.time], data.day_first) if blank.any() and data.time in frame else None,
        decisions=None,  # there is no model yet; the gate on the test set looks for booked loans
        periods_option="data.time=COLUMN",
    )
    kept = known & judgement.usable
    if not kept.any():
        raise UserError(
            "No period of data.test has all its outcomes. Name a file of older loans, "
            "or add data.mature=true if the blank outcomes will never be known."
        )
    notes = [f"In data.test: {note}" for note in [*raw.request.notes, *judgement.notes]]
    if not kept.all():
        why = "with no outcome" if kept[known].all() else "with no outcome, or from an incomplete period"
        notes.append(f"Left out {counted(int((~kept).sum()), 'row')} of data.test {why}.")
    return frame[kept], y[kept[known]], notes
