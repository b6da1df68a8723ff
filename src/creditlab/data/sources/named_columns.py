"""Finding the columns that a small table, such as a master scale or a scorecard, must have."""

from collections.abc import Sequence

import pandas as pd

from ...errors import UserError, listing
from ...scoring.columns import find_column


class MissingColumns(UserError):
    """A table lacks a column that it must have."""


def with_columns_named(frame: pd.DataFrame, names: Sequence[str], subject: str) -> pd.DataFrame:
    """Return the table with these columns under exactly these names. `subject` names the table in a refusal."""
    labels = [find_column(name, frame.columns) for name in names]
    if None in labels:
        raise MissingColumns(
            f"{subject} needs the columns {listing(names)}, but has {listing(frame.columns)}. Rename them."
        )
    return frame.rename(columns=dict(zip(labels, names, strict=True)))
