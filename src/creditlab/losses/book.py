"""What the expected loss needs to know of each loan, and reading it from a column, a number or a formula."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..config import DataConfig
from ..data.files import Request
from ..data.schema.learn_columns import learn_marks, number_column, summarise_columns
from ..data.schema.roles import as_number
from ..errors import UserError
from ..invocation import option
from ..scoring.columns import Column, find_column, raw_cells
from ..scoring.curves import MOST_PERIODS

# What each value must be, in words and as a test.
_RULES: dict[str, tuple[str, Callable[[np.ndarray], np.ndarray]]] = {
    "exposure": ("an amount of 0 or more", lambda values: values >= 0),
    "age": (f"from 0 to {MOST_PERIODS} months", lambda values: (values >= 0) & (values <= MOST_PERIODS)),
    "term": (f"a number of months, at most {MOST_PERIODS}", lambda values: values <= MOST_PERIODS),
    "rate": ("a yearly rate from 0 to 1, such as 0.075 or 7.5%", lambda values: (values >= 0) & (values <= 1)),
    "stage": ("1, 2 or 3", lambda values: np.isin(values, (1, 2, 3))),
}


@dataclass(frozen=True)
class Loans:
    """The terms of some loans. Each array has one entry for each loan."""

    exposure: np.ndarray  # now
    age: np.ndarray  # in whole months
    term: np.ndarray  # the months that remain, at least 1
    rate: np.ndarray  # the effective yearly interest rate
    amortises: bool

    def discounted_exposure(self, month: int) -> np.ndarray:
        """Return the present value of what a default in this month, counted from 1, puts at risk."""
        growth = np.log1p(self.rate) / 12
        value = self.exposure * np.exp(-month * growth) * (month <= self.term)
        if not self.amortises:
            return value
        # The balance of an annuity at the start of the month. With no interest, it falls in a straight line.
        growth, left = np.maximum(growth, 1e-15), np.maximum(self.term - month + 1, 0)
        return value * np.expm1(-left * growth) / np.expm1(-self.term * growth)


class BookReader:
    """Reads each of `given`, which maps an option to a column, a number or a formula, from a book's chunks."""

    def __init__(self, given: Mapping[str, str], request: Request, decimal: str | None) -> None:
        self._given, self._request, self._data = given, request, DataConfig(decimal=decimal)
        self._readers: dict[str, Column | float] = {}
        self.overdue = 0  # the loans that have no term left

    def loans(self, rows: pd.DataFrame, amortises: bool) -> Loans:
        exposure, age, term, rate = (self.values(key, rows) for key in ("exposure", "age", "term", "rate"))
        self.overdue += int((term <= 0).sum())
        return Loans(exposure, np.floor(age), np.maximum(np.ceil(term), 1), rate, amortises)

    def values(self, key: str, rows: pd.DataFrame) -> np.ndarray:
        """Return one option's value for each row, whose index is its position in the book."""
        if key not in self._readers:
            self._readers[key] = self._learn(key, rows)
        reader, (needed, holds) = self._readers[key], _RULES[key]
        cells = raw_cells([reader], rows) if isinstance(reader, Column) else {}
        values = reader.read_from(cells)[0] if isinstance(reader, Column) else np.full(len(rows), reader)
        if (wrong := ~holds(values)).any():
            row = int(wrong.argmax())
            held = {name: "" if pd.isna(one.iloc[row]) else one.iloc[row] for name, one in cells.items()}
            found = ", ".join(f"{name}='{cell}'" for name, cell in held.items())
            where = f"data row {rows.index[row] + 1} has {found}" if cells else f"it is {self._given[key]}"
            raise UserError(f"{option(key)} must be {needed}, but {where}. Fix it, or give a formula that does.")
        return values

    def _learn(self, key: str, rows: pd.DataFrame) -> Column | float:
        text, request = self._given[key], self._request
        if (label := find_column(text, rows.columns)) is not None:
            data = replace(self._data, numeric=[str(label)])
            summaries = summarise_columns(rows, data.numeric, data)
            mark = learn_marks(summaries, data, request.separator)[str(label)]
            column = number_column(summaries[str(label)], mark, request.labels.get(str(label), {}))
            return replace(column, hundred_percent=1.0)
        if (number := as_number(text)) is not None:
            return number
        from ..data.formulas.table_formulas import TableFormulas  # sqlglot is slow to import

        marks = learn_marks(summarise_columns(rows, rows.columns, self._data), self._data, request.separator)
        return TableFormulas(rows, self._data, marks, request.labels).number(option(key), text)
