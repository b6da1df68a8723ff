"""Loans as a model reads them in a later month, when the economy has moved on and they have aged."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from ..scoring import StoredModel
from ..scoring.columns import Column, find_column, raw_cells
from ..scoring.derived import DerivedColumn
from ..scoring.flags import ParsedInput, cell_flags
from .book import Loans
from .scenarios import Scenario


def inputs_among(model: StoredModel, names: Collection[str]) -> list[Column]:
    """Return the model's raw columns that have one of these names."""
    return [column for column in model.inputs if find_column(column.name, names) is not None]


class MovingRows:
    """Works out again only those of a model's columns that a scenario moves, or that are made from the `age` column.

    A value that training did not see is flagged in `read`, for the loans that last until then.
    """

    def __init__(
        self, model: StoredModel, rows: pd.DataFrame, read: ParsedInput, loans: Loans, scenario: Scenario, age: str = ""
    ) -> None:
        self.model, self.read = model, read
        self._loans, self._scenario, self._index = loans, scenario, rows.index
        self._paths = {one.name: scenario.values(one) for one in inputs_among(model, scenario.cells.columns)}
        self._ageing = [one.name for one in inputs_among(model, [age])]
        moving = {*self._paths, *self._ageing}
        self.positions = [
            j for j in model.used if any(raw.input_name in moving for raw in model.columns[j].raw_columns)
        ]
        self._cells: dict[str, pd.Series] = {}
        for column in (model.columns[j] for j in self.positions):
            if isinstance(column, DerivedColumn):
                cells = raw_cells([column], rows)
                numbers = [one for one in column.sources if not one.nominal]  # parsed once, and not in every month
                self._cells |= cells | {
                    one.name: pd.Series(one.read(cells[one.name])[0], rows.index) for one in numbers
                }

    def changes_in(self, month: int) -> bool:
        """Return whether this month's columns may differ from the last one's. The first month's always do."""
        now, before = self._scenario.place(month), self._scenario.place(month - 1)
        return month == 1 or bool(self._ageing) or any(path[now] != path[before] for path in self._paths.values())

    def columns(self, month: int) -> dict[int, np.ndarray]:
        """Return each moving column by its position, with one value for each loan, or a single one for all."""
        place = self._scenario.place(month)
        values = {name: path[[place]] for name, path in self._paths.items()}
        values |= dict.fromkeys(self._ageing, self._loans.age + month)
        columns = {}
        for j in self.positions:
            column = self.model.columns[j]
            if isinstance(column, DerivedColumn):
                moved = {
                    name: pd.Series(np.broadcast_to(one, len(self._index)), self._index) for name, one in values.items()
                }
                coded, failed = column.read_from(self._cells | moved)
            else:
                coded = np.zeros(1) if column.words_of else values[column.name]
                failed = column.nominal & (coded == len(column.levels))
            columns[j] = coded
            if (flags := cell_flags(coded, failed, column, self.model.seen[j])).any():
                self.read.flags[:, j] = np.maximum(self.read.flags[:, j], flags * (month <= self._loans.term))
        return columns
