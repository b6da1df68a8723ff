"""Reading one record with no data frame, which would cost a hundred times what its cells do."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from .columns import Column
from .flags import Flag, TrainingRange, cell_flags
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
        cells = np.empty(1, dtype=object)
        cells[0] = unwrapped(value)
        coded, failed = self._column.read(pd.Series(cells, dtype=object))
        return float(coded[0]), int(cell_flags(coded, failed, self._column.nominal, self._seen)[0])


def _is_small(value: Any) -> bool:
    if isinstance(value, str):
        return len(value) <= _LONGEST_REMEMBERED
    return value is None or isinstance(value, int | float | np.number | np.bool_)


class RecordReader:
    """Reads one record as `StoredModel.inspect` reads a data frame."""

    def __init__(self, columns: Sequence[Column], seen: Sequence[TrainingRange], used: Sequence[int]) -> None:
        self._width = len(columns)
        self._cells = [(j, columns[j].input_name, CellReader(columns[j], seen[j] if seen else None)) for j in used]
        self._names = dict.fromkeys(name for _, name, _ in self._cells)

    def read(self, record: Mapping[str, Any]) -> tuple[list[float], list[int]]:
        """Return the value and the `Flag` of each of the model's columns. An unused one is NaN and unflagged."""
        if not self._names.keys() <= record.keys():
            keys = matching_keys(list(record), list(self._names), "Record 1")
            record = {name: record[key] for name, key in zip(self._names, keys, strict=True)}
        values = [math.nan] * self._width
        flags = [0] * self._width
        for j, name, reader in self._cells:
            values[j], flags[j] = reader.read(record[name])
        return values, flags
