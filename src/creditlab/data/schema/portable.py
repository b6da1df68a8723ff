"""Converting raw cells to plain data that any model of the same columns can read again."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ...scoring.columns import Column, plain_values
from ...scoring.dates import iso_text
from ...scoring.derived import DerivedColumn, FormulaInput
from ...scoring.values import is_percent, read_number


def portable_cells(columns: Sequence[Column], frame: pd.DataFrame, coded: np.ndarray) -> dict[str, np.ndarray | list]:
    """Return the raw cells of `frame` by column name. `coded` is `frame` as `columns` read it.

    Numbers stay numbers, and dates become ISO text. Values that another model may read differently stay text:
    categories, words and percentages.
    """
    cells: dict[str, np.ndarray | list] = {}
    for column, numbers in zip(columns, coded.T, strict=True):
        if isinstance(column, DerivedColumn):
            new = [source for source in column.sources if source.name not in cells]
            cells |= {one.name: _cells(one, frame[one.name], one.read(frame[one.name])[0]) for one in new}
        elif not column.words_of:
            cells[column.name] = _cells(column, frame[column.name], numbers)
    return cells


def _cells(column: Column, raw: pd.Series, numbers: np.ndarray) -> np.ndarray | list:
    if not column.nominal and pd.api.types.is_numeric_dtype(raw) and not column.labels:
        return numbers
    positions, distinct = pd.factorize(raw)
    texts = [_text(value, column) for value in plain_values(distinct)]
    by_row = np.array([*texts, None], dtype=object)[positions]
    is_text = pd.notna(by_row)
    if column.nominal:
        return by_row.tolist()
    return np.where(is_text, by_row, numbers).tolist() if is_text.any() else numbers


def _text(value: object, column: Column) -> str | None:
    """Return a value as text, or None if it is a plain number."""
    if isinstance(column, FormulaInput) and column.date_format and not np.isnan(day := column.date_format.read(value)):
        return iso_text(day)
    is_plain = not column.nominal and not is_percent(value) and not np.isnan(read_number(value, column.decimal))
    return None if is_plain else str(value)
