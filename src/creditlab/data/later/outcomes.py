"""Reading the outcomes of a later file, which may spell them differently. No row is dropped without a note."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ...errors import UserError, listing
from ...scoring.columns import Column, find_column
from ...scoring.values import level_key
from ..schema.target import TargetReader

_YES = {"1", "yes", "y", "true", "t"}
_NO = {"0", "no", "n", "false", "f"}


@dataclass
class LaterOutcomes:
    """Reads the outcomes in a file's chunks, one after another, and collects notes for the user."""

    target: TargetReader
    _absent: list[str] = field(default_factory=list)
    _respelt: dict[str, str] = field(default_factory=dict)
    _counts: Counter[str] = field(default_factory=Counter)

    def read(self, rows: pd.DataFrame) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the outcomes of the rows that have one, the mask of those rows, and the mask of blank outcomes.

        A row in neither mask has a label that the search left out.
        """
        labels = {name: find_column(name, rows.columns) for name in self.target.names}
        self._absent = [name for name, label in labels.items() if label is None]
        if self._absent:
            return np.empty(0), np.zeros(len(rows), dtype=bool), np.ones(len(rows), dtype=bool)
        columns = self.target.columns
        cells = pd.DataFrame({column.name: self._readable(column, rows[labels[column.name]]) for column in columns})
        y, known = self.target.read(cells)
        self._counts.update(rows=len(rows), without=int((~known).sum()))
        return y, known, np.any([np.isnan(column.read(cells[column.name])[0]) for column in columns], axis=0)

    def _readable(self, column: Column, cells: pd.Series) -> pd.Series:
        unreadable = column.read(cells)[1]
        if not unreadable.any():
            return cells
        strange = cells[unreadable].unique()
        meanings = {value: _same_meaning(value, column.levels) for value in strange}
        if doubtful := [f"'{value}'" for value, level in meanings.items() if level is None]:
            expected = f"The model's labels are: {listing(column.levels)}" if column.nominal else "It must hold numbers"
            raise UserError(
                f"'{column.name}' holds {listing(doubtful, 8)}, which cannot be read as an outcome. {expected}. "
                "Fix those values, or leave the cell empty where the outcome is not known yet."
            )
        self._respelt |= {str(value): str(level) for value, level in meanings.items()}
        return cells.astype(object).mask(unreadable, cells[unreadable].astype(object).map(meanings))

    @property
    def notes(self) -> list[str]:
        if self._absent:
            return [f"The rows have no column '{self._absent[0]}', so only stability is checked."]
        notes = []
        if self._respelt:
            pairs = listing(f"'{value}' as '{level}'" for value, level in self._respelt.items())
            notes.append(f"In '{self.target.column.name}', read {pairs}.")
        if self._counts["without"]:
            notes.append(
                f"{self._counts['without']:,} of {self._counts['rows']:,} rows have no outcome, or a label that the "
                "search left out. They are used only in the stability checks."
            )
        return notes


def _same_meaning(value: object, levels: list[str]) -> str | None:
    """Return the model's label for another spelling of yes or no, such as "Y" for 1, or None."""
    keys = {level_key(level): level for level in levels}
    if len(keys) != 2 or not (keys.keys() & _YES and keys.keys() & _NO):
        return None
    for words in (_YES, _NO):
        if level_key(value) in words:
            return keys[next(iter(keys.keys() & words))]
    return None
