"""Rows as the table that a query is verified on."""

from collections.abc import Callable, Iterable
from functools import cache

import numpy as np
import pandas as pd

from ...scoring import StoredModel
from ...scoring.columns import Column, find_column, plain_values
from ...scoring.derived import FormulaInput
from ...scoring.flags import ParsedInput
from ...scoring.values import level_key, read_number
from .inputs import Input, NumberInput, folded, number_input, raw_inputs
from .number_forms import can_be_learned, is_plain, shape_of

KeepsText = Callable[[Column, str], bool]  # whether a text in a column of numbers or dates is loaded as it is


def as_table(
    model: StoredModel, rows: pd.DataFrame, read: ParsedInput, keeps_text: KeepsText | None = None
) -> pd.DataFrame:
    """Return the model's columns as a database holds them: categories as text, numbers as numbers, blanks as None.

    A number column keeps its codes for missing, the words that the model knows in it, and the texts of `keeps_text`.
    """
    table = {}
    for column in model.inputs:
        raw = rows[find_column(column.name, rows.columns)]
        positions, distinct = pd.factorize(raw)
        values = plain_values(distinct)
        if column.nominal:
            is_date = isinstance(column, FormulaInput) and column.date_format is not None
            texts = [
                None if is_date and keeps_text and not keeps_text(column, text) else text for text in map(str, values)
            ]
            table[column.name] = np.array([*texts, None], dtype=object)[positions]
            continue
        words = {level_key(word) for other in model.columns if other.words_of == column.name for word in other.levels}
        codes = number_input(column).blank_codes
        position = model.columns.index(column) if column in model.columns else None
        numbers = np.full(len(values) + 1, np.nan)
        numbers[positions] = read.coded[:, position] if position in model.used else column.read(raw)[0]
        cells = [
            value
            if keeps_text and isinstance(value, str) and keeps_text(column, value)
            else (_not_a_number(value, words, codes) if np.isnan(number) else number)
            for value, number in zip(values, numbers.tolist(), strict=False)
        ]
        table[column.name] = np.array([*cells, None], dtype=object)[positions]
    return pd.DataFrame(table, dtype=object)


def every_text(column: Column, text: str) -> bool:
    """Keep each text as it is, as a database does with a file."""
    return True


class ReadableTexts:
    """Keeps the texts that a query has learned to read, and notes those that would stop it.

    Plain numbers are loaded as numbers, so that one table tries both.
    """

    def __init__(self, inputs: Iterable[Input]) -> None:
        self.unreadable: dict[str, str] = {}  # an example for each column that has any
        self._inputs = {one.column.name: one for one in raw_inputs(inputs) if isinstance(one, NumberInput)}
        self._is_learned = cache(lambda name, shape: can_be_learned(self._inputs[name].column, shape))

    def __call__(self, column: Column, text: str) -> bool:
        if isinstance(column, FormulaInput) and column.date_format:
            if is_unreadable := column.read_cell(text)[1]:
                self.unreadable.setdefault(column.name, text)
            return not is_unreadable
        source = self._inputs.get(column.name)
        if source is None or is_plain(text):
            return False
        if folded(text, source.letters) in source.blank_words or self._is_learned(column.name, shape_of(text)):
            return True
        self.unreadable.setdefault(column.name, text)
        return False


def with_one_type(cells: pd.Series) -> pd.Series:
    """Return a column that mixes numbers and text as text alone, and any other column unchanged."""
    if not any(isinstance(cell, str) for cell in cells):
        return cells
    return pd.Series([_as_text(cell) if isinstance(cell, float) else cell for cell in cells], cells.index, dtype=object)


def _as_text(number: float) -> str:
    """Write a number that either decimal mark reads alike. With a decimal comma, 1.234 would be over a thousand."""
    digits, e, exponent = repr(number).partition("e")
    return digits + "0" * (len(digits.partition(".")[2]) == 3) + e + exponent


def _not_a_number(value: object, words: set[str], codes: list[float]) -> str | float | None:
    if words and level_key(value) in words:
        return str(value)
    number = read_number(value, ".")
    return number if number in codes else None
