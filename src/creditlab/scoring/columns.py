"""What was learnt about reading each raw column, and reading by it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from .values import level_key, name_key, read_number


class BadInput(ValueError):
    """The rows cannot be scored; the message names the column."""


@dataclass(frozen=True)
class Column:
    name: str
    nominal: bool
    missing: list[str] = field(default_factory=list)  # as level keys
    decimal: str = "."
    levels: list[str] = field(default_factory=list)  # a level's code is its position
    spellings: list[str] = field(default_factory=list)  # every text met for a level or for missing
    words_of: str | None = None  # the number column whose words this one holds as levels; any other cell is level 0

    @property
    def input_name(self) -> str:
        """The column of the user's table that is read."""
        return self.words_of or self.name

    def read(self, cells: pd.Series) -> tuple[np.ndarray, np.ndarray]:
        """Numbers or level codes, NaN where there is none; and which cells were unreadable or unseen.

        Every unseen level gets the code after the last.
        """
        try:
            positions, distinct = pd.factorize(cells)
        except TypeError:
            raise BadInput(f"Column '{self.name}' holds a list or an object. Give one value a row.") from None
        values = np.asarray(distinct, dtype=object).tolist()
        if self.nominal:
            codes = {level_key(level): code for code, level in enumerate(self.levels)}
            read = np.array([codes.get(level_key(value), np.nan) for value in values], dtype=float)
        else:
            read = np.array([read_number(value, self.decimal) for value in values], dtype=float)
        unreadable = np.isnan(read)
        missing = set(self.missing)
        unreadable[unreadable] = [level_key(values[i]) not in missing for i in np.flatnonzero(unreadable)]
        if self.nominal:
            read[unreadable] = len(self.levels)
        else:
            read[np.isin(read, [read_number(code, ".") for code in missing])] = np.nan
        # factorize gives position -1 to empty cells, which picks the appended entry.
        return np.append(read, np.nan)[positions], np.append(unreadable, False)[positions]


def find_column(name: str, present: Iterable[object]) -> object | None:
    """The label in `present` that is `name`, exactly or else but for case and spaces."""
    labels = list(present)
    if name in labels:
        return name
    return next((label for label in labels if name_key(label) == name_key(name)), None)


def read_columns(columns: Sequence[Column], rows: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """`Column.read` for every column, as two matrices."""
    labels = [find_column(column.name, rows.columns) for column in columns]
    absent = [f"'{column.name}'" for column, label in zip(columns, labels, strict=True) if label is None]
    if absent:
        raise BadInput(f"The rows lack the column {', '.join(absent)}. Add it; its cells may be empty.")
    coded = np.empty((len(rows), len(columns)), order="F")
    unreadable = np.empty(coded.shape, dtype=bool, order="F")
    for j, (column, label) in enumerate(zip(columns, labels, strict=True)):
        if rows[label].ndim > 1:
            raise BadInput(f"Column '{column.name}' is there twice. Remove or rename one.")
        coded[:, j], unreadable[:, j] = column.read(rows[label])
    return coded, unreadable
