"""Reading one record with no data frame, which would cost a hundred times what its cells do."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from .columns import Column, raw_names
from .derived import DerivedColumn, FormulaInput
from .flags import Flag, ParsedInput, TrainingRange, cell_flags
from .formulas import evaluate
from .records import matching_keys, unwrapped
from .values import is_percent, read_number

_MOST_REMEMBERED = 5_000  # values of one column
_LONGEST_REMEMBERED = 200  # characters


class CellReader:
    """Reads one column's cells. Ordinary numbers are read here; other values go through `Column.read`, with a cache."""

    def __init__(self, column: Column, seen: TrainingRange | None) -> None:
        self._column = column
        self._seen = seen
        self._ordinary_types = () if column.nominal or column.labels or column.words_of else (float, int, str)
        self._missing_codes = {read_number(key, ".") for key in column.missing}
        self._remembered: dict[tuple[type, Any], tuple[float, int]] = {}

    def read(self, value: Any) -> tuple[float, int]:
        """Return the number or category code, and its `Flag`."""
        kind = type(value)
        if kind in self._ordinary_types and not (kind is str and is_percent(value)):
            number = read_number(value, self._column.decimal)
            if not math.isnan(number) and number not in self._missing_codes:
                is_far = self._seen is not None and self._seen.out_of_range(number)
                return number, Flag.OUT_OF_RANGE if is_far else Flag.NONE
        if not _is_small(value):
            return self._read_in_full(value)
        answer = self._remembered.get((kind, value))
        if answer is None:
            if len(self._remembered) >= _MOST_REMEMBERED:
                self._remembered.clear()
            answer = self._remembered[kind, value] = self._read_in_full(value)
        return answer

    def _read_in_full(self, value: Any) -> tuple[float, int]:
        coded, failed = self._column.read(_one_cell(value))
        return float(coded[0]), int(cell_flags(coded, failed, self._column, self._seen)[0])


class DerivedReader:
    """Works out one derived column from a record."""

    def __init__(self, column: DerivedColumn, seen: TrainingRange | None) -> None:
        self._column = column
        self._result = CellReader(column, seen)
        self._numbers = {one.name: CellReader(one, None) for one in column.sources if not one.nominal}

    def read(self, record: Mapping[str, Any]) -> tuple[float, int]:
        """Return the number or category code, and its `Flag`."""
        read = {source.name: self._input(source, record[source.name]) for source in self._column.sources}
        [result] = evaluate(self._column.tree, {name: values for name, (values, _) in read.items()}, 1).tolist()
        value, flag = self._result.read(None if result != result else result)
        is_unreadable = any(failed for _, failed in read.values()) and flag != Flag.UNSEEN_LEVEL
        return value, Flag.UNREADABLE if is_unreadable else flag

    def _input(self, source: FormulaInput, value: Any) -> tuple[np.ndarray, bool]:
        if not source.nominal:
            number, flag = self._numbers[source.name].read(value)
            return np.array([number]), flag == Flag.UNREADABLE
        if (value is None or type(value) is str) and not source.labels:
            cell, failed = source.read_cell(value)
            return np.array([cell], dtype=float if source.date_format else object), failed
        values, unreadable = source.read(_one_cell(value))
        return values, bool(unreadable[0])


def _one_cell(value: Any) -> pd.Series:
    cells = np.empty(1, dtype=object)
    cells[0] = unwrapped(value)
    return pd.Series(cells, dtype=object)


def _is_small(value: Any) -> bool:
    if isinstance(value, str):
        return len(value) <= _LONGEST_REMEMBERED
    return value is None or isinstance(value, int | float | np.number | np.bool_)


class RecordReader:
    """Reads one record as `StoredModel.inspect` reads a data frame."""

    def __init__(
        self,
        columns: Sequence[Column],
        seen: Sequence[TrainingRange],
        used: Sequence[int],
        conditions: Sequence[DerivedColumn],
    ) -> None:
        self._width = len(columns)
        self._names = dict.fromkeys(raw_names([*(columns[j] for j in used), *conditions]))
        self._rules = [DerivedReader(condition, None) for condition in conditions]
        self._cells: list[tuple[int, str, CellReader]] = []
        self._derived: list[tuple[int, DerivedReader]] = []
        for j in used:
            column, trained = columns[j], seen[j] if seen else None
            if isinstance(column, DerivedColumn):
                self._derived.append((j, DerivedReader(column, trained)))
            else:
                self._cells.append((j, column.input_name, CellReader(column, trained)))

    def read(self, record: Mapping[str, Any]) -> ParsedInput:
        """Return the record as one row."""
        if not self._names.keys() <= record.keys():
            keys = matching_keys(list(record), list(self._names), "Record 1")
            record = {name: record[key] for name, key in zip(self._names, keys, strict=True)}
        values = [math.nan] * self._width
        flags = [0] * self._width
        for j, name, reader in self._cells:
            values[j], flags[j] = reader.read(record[name])
        for j, derived in self._derived:
            values[j], flags[j] = derived.read(record)
        rules = np.array([rule.read(record) for rule in self._rules]).reshape(1, len(self._rules), 2)
        caught, unreadable = rules[..., 0] == 1, rules[..., 1] == Flag.UNREADABLE
        return ParsedInput(np.array([values]), np.array([flags], dtype=np.int8), caught, unreadable)
