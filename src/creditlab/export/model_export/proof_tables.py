"""Rows as the table that a query is verified on."""

import numpy as np
import pandas as pd

from ...scoring import StoredModel
from ...scoring.columns import find_column, plain_values
from ...scoring.flags import ParsedInput
from ...scoring.values import level_key, read_number
from .inputs import number_input


def as_table(model: StoredModel, rows: pd.DataFrame, read: ParsedInput) -> pd.DataFrame:
    """Return the model's columns as a database holds them: categories as text, numbers as numbers, blanks as None.

    A number column keeps its codes for missing, and the words that the model knows in it.
    """
    table = {}
    for column in model.inputs:
        raw = rows[find_column(column.name, rows.columns)]
        positions, distinct = pd.factorize(raw)
        values = plain_values(distinct)
        if column.nominal:
            table[column.name] = np.array([*map(str, values), None], dtype=object)[positions]
            continue
        words = {level_key(word) for other in model.columns if other.words_of == column.name for word in other.levels}
        codes = number_input(column).blank_codes
        cells = np.array([*(_not_a_number(value, words, codes) for value in values), None], dtype=object)[positions]
        position = model.columns.index(column)
        numbers = read.coded[:, position] if position in model.used else column.read(raw)[0]
        table[column.name] = np.where(np.isnan(numbers), cells, numbers.astype(object))
    return pd.DataFrame(table, dtype=object)


def _not_a_number(value: object, words: set[str], codes: list[float]) -> str | float | None:
    if words and level_key(value) in words:
        return str(value)
    number = read_number(value, ".")
    return number if number in codes else None
