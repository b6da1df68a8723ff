"""A recipe's table: its first rows, and what the recipe needs of its columns."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from ..config import DataConfig
from ..data.files import Request
from ..data.formulas.inputs import as_type, learn_input
from ..data.formulas.trees import Type, Typed
from ..data.schema.column_stats import ColumnStats, words_among_numbers
from ..data.schema.learn_columns import learn_marks, summarise_columns
from ..data.sources.raw_table import source_chunks, source_name
from ..errors import UserError, unknown
from ..scoring.columns import find_column
from ..scoring.derived import FormulaInput
from ..scoring.values import level_key

_SAMPLED_ROWS = 1_000  # from which the decimal marks of all columns are found
_TIME_OF_DAY = r"(?i)[ T:](\d\d?):(\d\d)(?::(\d\d(?:\.\d+)?))?\s*([ap]m)?\s*(?:([-+])(\d\d):?(\d\d)?)?"


class RecipeTable:
    """One use of a file or a query in a recipe. The kinds of its columns are learned from its first chunk.

    Args:
        source: The keys for reading it.
        wanted: Columns by which its header is recognised.
        alias: Its name in DuckDB.
        words_are_missing: Whether a common word among numbers is a blank. In outcomes it may well mean a default.
    """

    def __init__(self, source: DataConfig, wanted: Sequence[str], alias: str, words_are_missing: bool = True) -> None:
        self.source, self.alias = source, alias
        self.name = Path(source.path).name if source.path else f"the query of {source_name(source)}"
        self.request = Request(list(wanted), scoring=True, streaming=True, needed=list(wanted), **source.file_keys())
        self.readers: dict[str, FormulaInput] = {}  # of the columns that formulas and dates use
        self.times: set[str] = set()  # those of them that keep their time of day
        self.keys: list[str] = []
        self.copied: list[str] = []  # the columns that go into the sample
        self._words_are_missing = words_are_missing
        self._chunks = source_chunks(source, self.request)
        with self.naming_errors():
            self.head = next(self._chunks)
        self._sampled = self.head.iloc[:: len(self.head) // _SAMPLED_ROWS + 1]
        self.columns = list(map(str, self.head.columns))

    def chunks(self) -> Iterator[pd.DataFrame]:
        """Yield all rows. This can be done once."""
        yield self.head
        yield from self._chunks

    def close(self) -> None:
        self._chunks.close()

    @contextmanager
    def naming_errors(self) -> Iterator[None]:
        """Say which table a reader's message is about, and how a recipe writes the keys that it names."""
        try:
            yield
        except UserError as error:
            message, count = re.subn(r"\bdata\.(?=[a-z_]+\b)(?!csv|parquet|xlsx)", "", str(error))
            message = re.sub(r"\b(day_first|header|decimal)=", r"\1: ", message)
            where = " In the recipe, such a key stands beside that table." if count else ""
            raise UserError(f"{self.name}: {message}{where}") from None

    def column(self, given: str) -> str:
        """Return a column's name as the table spells it."""
        if (found := find_column(given, self.columns)) is None:
            raise unknown(f"column of {self.name}", given, self.columns)
        return str(found)

    def key(self, given: str) -> str:
        """Return a column's name, and note that it is a key."""
        name = self.column(given)
        self.keys += [name] * (name not in self.keys)
        return name

    def matched_key(self, name: str) -> str:
        """Return the name of the column that holds a key in the form in which its spellings are equal."""
        return f"{self.alias}_key_{self.keys.index(name)}"

    def lookup(self, given: str, assumed: Type) -> Typed:
        """Return a column for a formula, and note that it must be read."""
        name = self.column(given)
        if name not in self.readers:
            stats = self._stats([name])[name]
            if not stats.filled and assumed == "any":
                return Typed(["column", name], "any")
            self.readers[name] = self._reader(stats) if stats.filled else as_type(self._reader(stats), assumed)
        return Typed(["column", name], self.readers[name].value_type, self.readers[name].decimal)

    def date_column(self, given: str, role: str, *, keeps_time: bool = True) -> str:
        """Return the name of the column that a key such as as_of names, which must hold dates."""
        tree, value_type, _ = self.lookup(given, "date")
        name = tree[1]
        if value_type != "date":
            example = self._stats([name])[name].sample[0]
            raise UserError(f"{role} needs dates, but '{name}' of {self.name} has '{example}'. Name another column.")
        if keeps_time and seconds_of_day(self.head[name]).any():
            self.times.add(name)
        return name

    @cached_property
    def marks(self) -> dict[str, str]:
        """The decimal mark of each numeric column that is read or copied, and that has a comma or a point in text."""
        texts = [name for name in self.columns if pd.api.types.is_string_dtype(self.head[name].dtype)]
        with self.naming_errors():
            return learn_marks(self._stats(texts, self._sampled), self._keys, self.request.separator)

    @cached_property
    def _keys(self) -> DataConfig:
        source = self.source
        lists = {key: list(map(self.column, getattr(source, key))) for key in ("nominal", "numeric")}
        if isinstance(source.missing, dict):
            codes = {name if name == "*" else self.column(name): own for name, own in source.missing.items()}
            source = replace(source, missing=codes)
        return replace(source, nominal=lists["nominal"], numeric=lists["numeric"])

    def own_missing(self, name: str) -> set[str]:
        """Return the recipe's codes for a missing value in one column."""
        return set(map(level_key, self._keys.missing_in(name)))

    def _stats(self, names: Sequence[str], rows: pd.DataFrame | None = None) -> dict[str, ColumnStats]:
        keys = self._keys
        with self.naming_errors():
            return summarise_columns(self.head if rows is None else rows, names, keys)

    def _reader(self, stats: ColumnStats) -> FormulaInput:
        mark = self.marks.get(stats.name)
        with self.naming_errors():
            mark = mark or learn_marks({stats.name: stats}, self._keys, self.request.separator).get(stats.name)
            reader = learn_input(stats, mark, self._keys, self.request.labels.get(stats.name))
        if reader.nominal or self._words_are_missing:
            return reader
        words = set(map(level_key, words_among_numbers(stats)))
        return replace(reader, missing=[code for code in reader.missing if code not in words])


def seconds_of_day(cells: pd.Series) -> np.ndarray:
    """Return each date's time in seconds since midnight, or 0. A time with an offset is moved to UTC."""
    positions, distinct = pd.factorize(cells)
    parts = pd.Series(list(map(str, distinct)), dtype=object).str.extract(_TIME_OF_DAY)
    hour, minute, second, offset_hour, offset_minute = (parts[j].astype(float).fillna(0) for j in (0, 1, 2, 5, 6))
    half = parts[3].map(str.lower, na_action="ignore")
    hour = hour.where(half.isna(), hour % 12 + 12 * (half == "pm"))
    offset = (3600 * offset_hour + 60 * offset_minute) * np.where(parts[4] == "-", -1, 1)
    return np.append(3600 * hour + 60 * minute + second - offset, 0)[positions]
