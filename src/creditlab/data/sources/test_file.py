"""Reading the test set from its own file, `data.test`."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ...config import DataConfig
from ...display.formats import counted
from ...errors import UserError, listing
from ...scoring.columns import find_column
from ..later.outcomes import LaterOutcomes
from ..schema.target import TargetReader
from .raw_table import read_source


def read_test_file(
    data: DataConfig, target: TargetReader, needed: list[str], optional: list[str]
) -> tuple[pd.DataFrame, np.ndarray, list[str]]:
    """Return the rows that have an outcome (with the training file's column names), their outcomes, and notes."""
    raw = read_source(replace(data, path=data.test, query=None, url=None, builtin=None))
    labels = {name: find_column(name, raw.frame.columns) for name in (*target.names, *needed, *optional)}
    if absent := [f"'{name}'" for name in (*target.names, *needed) if labels[name] is None]:
        raise UserError(f"data.test lacks the column {listing(absent)}. Add it there, or leave it out with data.drop.")
    frame = pd.DataFrame({name: raw.frame[label] for name, label in labels.items() if label is not None})
    y, known = LaterOutcomes(target).read(frame)
    if not len(y):
        raise UserError(f"data.test has no row with an outcome in '{target.column.name}'. Name another file.")
    notes = [f"In data.test: {note}" for note in raw.request.notes]
    if not known.all():
        notes.append(f"Left out {counted(int((~known).sum()), 'row')} of data.test with no outcome.")
    return frame[known], y, notes
