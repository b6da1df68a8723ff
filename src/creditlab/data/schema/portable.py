"""Converting raw cells to plain data that any model of the same columns can read again."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ...scoring.columns import Column, plain_values
from ...scoring.values import is_percent, read_number


def portable_cells(columns: Sequence[Column], frame: pd.DataFrame, coded: np.ndarray) -> dict[str, np.ndarray | list]:
    """Return the cells of `frame` by column name. `coded` is `frame` as `columns` read it.

    Numbers stay numbers. Values that another model may read differently stay text: categories, words and percentages.
    """
    cells: dict[str, np.ndarray | list] = {}
    for column, numbers in zip(columns, coded.T, strict=True):
        if column.words_of:
            continue
        raw = frame[column.name]
        if not column.nominal and pd.api.types.is_numeric_dtype(raw) and not column.labels:
            cells[column.name] = numbers
            continue
        positions, distinct = pd.factorize(raw)
        texts = [_text(value, column) for value in plain_values(distinct)]
        by_row = np.array([*texts, None], dtype=object)[positions]
        is_text = pd.notna(by_row)
        if column.nominal:
            cells[column.name] = by_row.tolist()
        else:
            cells[column.name] = np.where(is_text, by_row, numbers).tolist() if is_text.any() else numbers
    return cells


def _text(value: object, column: Column) -> str | None:
    """Return a value as text, or None if it is a plain number."""
    is_plain = not column.nominal and not is_percent(value) and not np.isnan(read_number(value, column.decimal))
    return None if is_plain else str(value)
