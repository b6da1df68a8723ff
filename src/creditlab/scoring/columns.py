"""What was learned about reading each raw column, and reading by it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np
import pandas as pd

from .values import (
    OTHER_MARK,
    TRUTH_WORDS,
    as_fraction,
    is_percent,
    level_key,
    name_key,
    percent_positions,
    plain_numbers,
    read_duration,
    read_number,
    read_numbers,
)

_SHORT = 1_000  # rows, up to which finding the distinct values costs more than it saves


class BadInput(ValueError):
    """The rows cannot be scored; the message names the column."""


@dataclass(frozen=True)
class Column:
    name: str
    nominal: bool
    missing: list[str] = field(default_factory=list)  # as category keys
    decimal: str = "."  # settles a text that either mark could read, such as 1,234
    levels: list[str] = field(default_factory=list)  # a category's code is its position
    spellings: list[str] = field(default_factory=list)  # every text met for a category or for missing
    words_of: str | None = None  # the number column whose words this one holds as categories; a number is category 0
    hundred_percent: float | None = None  # what 100% is read as: 100 or 1. None: 100 in text, and 1 in a workbook
    labels: dict[str, str] = field(
        default_factory=dict
    )  # the training file's value labels, by their codes' category keys
    widens_singles: bool = False  # format 1 read a single-precision 0.1 as 0.10000000149

    @property
    def input_name(self) -> str:
        """Return the name by which users know the column. The words of a number column go by that column's."""
        return self.words_of or self.name

    @property
    def raw_columns(self) -> Sequence["Column"]:
        """Return the readers of the user's own columns that this one is made from."""
        return [self]

    def with_decimal(self, mark: str) -> "Column":
        return replace(self, decimal=mark)

    def read_from(self, cells: Mapping[str, pd.Series]) -> tuple[np.ndarray, np.ndarray]:
        """Return what `read` does, given the cells of `raw_columns` by their `input_name`."""
        return self.read(cells[self.input_name])

    def read(self, cells: pd.Series) -> tuple[np.ndarray, np.ndarray]:
        """Return the cells as numbers or category codes (NaN if missing), and a mask of the unreadable or unseen ones.

        Every unseen category gets the code after the last. No cell's reading depends on another cell.
        """
        numbers = None if self.nominal or self.labels else self._plain_numbers(cells)
        if numbers is not None:
            infinite = np.isinf(numbers)
            return np.where(infinite | self._is_missing_code(numbers), np.nan, numbers), infinite
        positions, values = self.distinct(cells)
        if self.words_of:
            codes = dict.fromkeys(self.missing, np.nan) | {level_key(word): n for n, word in enumerate(self.levels)}
            read = np.array([codes.get(level_key(value), 0) for value in values], dtype=float)
            return np.append(read, np.nan)[positions], np.zeros(len(cells), dtype=bool)
        read = self._level_codes(values) if self.nominal else self._numbers(values)
        unreadable = np.isnan(read)
        missing = set(self.missing)
        unreadable[unreadable] = [level_key(values[i]) not in missing for i in np.flatnonzero(unreadable)]
        if self.nominal:
            read[unreadable] = len(self.levels)
        else:
            read[self._is_missing_code(read)] = np.nan
        # factorize gives position -1 to empty cells, which picks the appended entry.
        return np.append(read, np.nan)[positions], np.append(unreadable, False)[positions]

    def distinct(self, cells: pd.Series) -> tuple[np.ndarray, list[object]]:
        """Return each cell's position among the distinct values (-1 if it is empty), and those values."""
        try:
            positions, distinct = pd.factorize(cells)
        except (TypeError, NotImplementedError):
            raise BadInput(
                f"Column '{self.input_name}' holds a list or an object. Give one value for each row."
            ) from None
        values = np.asarray(distinct, dtype=object).tolist() if self.widens_singles else plain_values(distinct)
        return positions, [self.labels.get(level_key(value), value) for value in values] if self.labels else values

    def _plain_numbers(self, cells: pd.Series) -> np.ndarray | None:
        """Return the cells if they need no parsing (doubles, integers or a few plain numeric texts), or else None."""
        if isinstance(cells.dtype, np.dtype) and cells.dtype in (np.float64, np.int64):
            return cells.to_numpy(float)
        is_short_text = isinstance(cells.dtype, pd.StringDtype) and len(cells) <= _SHORT
        numbers = plain_numbers(cells.tolist()) if is_short_text and self.decimal == "." else None
        return numbers if numbers is not None and np.isfinite(numbers).all() else None

    def _is_missing_code(self, numbers: np.ndarray) -> np.ndarray:
        return (numbers[:, None] == _numbers_among(tuple(self.missing))).any(axis=1)

    def _numbers(self, values: list[object]) -> np.ndarray:
        numbers = read_numbers(values, self.decimal)
        for i in np.flatnonzero(np.isnan(numbers)).tolist():
            numbers[i] = _number_otherwise(values[i], self.decimal)
        if self.hundred_percent != 100:
            for i in percent_positions(values):
                if self.hundred_percent == 1 or not isinstance(values[i], str):
                    numbers[i] = as_fraction(numbers[i])
        return numbers

    def _level_codes(self, values: list[object]) -> np.ndarray:
        own = {level_key(level): code for code, level in enumerate(self.levels)}
        codes = _other_spellings(own) | own

        def code_of(value: object) -> float:
            key = level_key(value)
            if key not in codes and is_percent(value):
                key = level_key(as_fraction(read_number(value, ".")))
            return codes.get(key, np.nan)

        return np.array([code_of(value) for value in values], dtype=float)


def _other_spellings(codes: dict[str, int]) -> dict[str, int]:
    """Return the codes of equivalent spellings: True for 1, 5% for 0.05, and True and 1 for yes in a yes/no column."""
    others = {level_key(as_fraction(read_number(key, "."))): code for key, code in codes.items() if is_percent(key)}
    others.pop("nan", None)
    for true, false in (("true", "false"), ("1", "0"), ("yes", "no"), ("y", "n"), ("t", "f")):
        if true in ("true", "1") or set(codes) <= {true, false}:
            others |= dict.fromkeys(("true", "1"), codes[true]) if true in codes else {}
            others |= dict.fromkeys(("false", "0"), codes[false]) if false in codes else {}
    return others


def _number_otherwise(value: object, decimal: str) -> float:
    """Read text that is not a number with this decimal mark: as one with the other mark, a boolean or a duration."""
    number = read_number(value, OTHER_MARK[decimal])
    if not np.isnan(number):
        return number
    key = level_key(value)
    return float(TRUTH_WORDS[key]) if key in TRUTH_WORDS else read_duration(str(value))


@lru_cache(maxsize=64)
def _numbers_among(keys: tuple[str, ...]) -> np.ndarray:
    numbers = read_numbers(keys, ".")
    return numbers[~np.isnan(numbers)]


def plain_values(distinct: pd.Index) -> list[object]:
    """Return the values as Python objects. A single-precision number becomes the short decimal that it prints as."""
    dtype = getattr(distinct.dtype, "numpy_dtype", distinct.dtype)
    if isinstance(dtype, np.dtype) and dtype.kind == "f" and dtype.itemsize < 8:
        return distinct.to_numpy(dtype, na_value=np.nan).astype(str).astype(float).tolist()
    return np.asarray(distinct, dtype=object).tolist()


def find_column(name: str, present: Iterable[object]) -> object | None:
    """Return the label in `present` that equals `name`, exactly or else ignoring case and spaces."""
    if isinstance(present, pd.Index) and name in present:
        return name
    labels = list(present)
    if name in labels:
        return name
    key = name_key(name)
    return next((label for label in labels if name_key(label) == key), None)


def raw_names(columns: Iterable[Column]) -> list[str]:
    """Return the names of the user's own columns that `columns` are made from, each once."""
    return list(dict.fromkeys(raw.input_name for column in columns for raw in column.raw_columns))


def raw_cells(columns: Sequence[Column], rows: pd.DataFrame) -> dict[str, pd.Series]:
    """Return the cells that `columns` need, by name. Refuse rows that lack a column, or have it twice."""
    labels = {name: find_column(name, rows.columns) for name in raw_names(columns)}
    absent = [f"'{name}'" for name, label in labels.items() if label is None]
    if absent:
        raise BadInput(f"The rows lack the column {', '.join(absent)}. Add it; its cells may be empty.")
    cells = {name: rows[label] for name, label in labels.items()}
    for name, own in cells.items():
        if own.ndim > 1:
            raise BadInput(f"Column '{name}' appears twice. Remove or rename one.")
    return cells


def read_columns(columns: Sequence[Column], rows: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Read or derive every column, and return the two results of `Column.read` as matrices."""
    cells = raw_cells(columns, rows)
    coded = np.empty((len(rows), len(columns)), order="F")
    unreadable = np.empty(coded.shape, dtype=bool, order="F")
    for j, column in enumerate(columns):
        coded[:, j], unreadable[:, j] = column.read_from(cells)
    return coded, unreadable
