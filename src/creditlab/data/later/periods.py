"""Putting later rows into periods, by one of their columns."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ...errors import UserError, listing, unknown
from ...invocation import option
from ...scoring.columns import find_column
from ..schema.dates import are_compact_dates, is_date, read_dates

MOST_PERIODS = 120
_UNITS = {"month": "M", "quarter": "Q"}
_CLOCK = r"[ T]\d{1,2}:\d\d.*$"
_BLANKS = ("", "na", "n/a", "nan", "nat", "null")


@dataclass(frozen=True)
class Periods:
    """The period of each row."""

    column: str
    names: list[str]  # earliest first
    codes: np.ndarray  # (rows,) positions in `names`, and -1 where the cell is blank

    @property
    def are_times(self) -> bool:
        """Whether the periods follow each other in time. Names without digits, such as regions, do not."""
        return all(any(map(str.isdigit, name)) for name in self.names)

    def take(self, rows: np.ndarray) -> "Periods":
        return replace(self, codes=self.codes[rows])


@dataclass(frozen=True)
class PeriodRule:
    """How rows are put into periods."""

    by: str  # COLUMN, COLUMN:month or COLUMN:quarter
    day_first: bool | None = None

    def cells(self, rows: pd.DataFrame) -> pd.Series:
        """Return the column that the periods are read from."""
        name, _, unit = self.by.rpartition(":")
        label = find_column(self.by, rows.columns)
        if label is None and name:
            label = find_column(name, rows.columns)
            if label is not None and unit not in _UNITS:
                raise unknown(f"period in {option('by')}", unit, _UNITS)
        if label is None:
            raise unknown(f"column in {option('by')}", name if unit in _UNITS else self.by, rows.columns)
        return rows.iloc[:, list(rows.columns).index(label)]

    def read(self, cells: pd.Series) -> Periods:
        """Return the periods of `cells`. Pass all chunks together: one date may show the day-month order for all."""
        column = str(cells.name)
        positions, distinct = pd.factorize(cells)
        texts = pd.Series([_text(value) for value in distinct], dtype="str", name=column)
        texts = texts[~texts.str.lower().isin(_BLANKS)]
        if texts.empty:
            raise UserError(f"'{column}' is blank in every row. Name a column of dates or periods with {option('by')}.")
        has_unit = find_column(self.by, [column]) is None
        labels = self._calendar_periods(texts) if has_unit else texts
        distinct_labels = labels.unique().tolist()
        if len(distinct_labels) > MOST_PERIODS:
            raise UserError(
                f"'{self.by}' gives {len(distinct_labels):,} periods, and the limit is {MOST_PERIODS}. "
                f"Set {option('by')} to '{column}:month' or '{column}:quarter', or monitor a shorter time."
            )
        names = sorted(distinct_labels) if has_unit else self._in_order(distinct_labels, column)
        # factorize gives position -1 to empty cells, which picks the last entry.
        codes = np.full(len(distinct) + 1, -1)
        codes[labels.index] = pd.Index(names).get_indexer(labels)
        return Periods(column, names, codes[positions])

    def _calendar_periods(self, texts: pd.Series) -> pd.Series:
        # A date counts as it is written, whatever its time zone.
        days = texts.str.replace(_CLOCK, "", regex=True)
        dates = _dates_among(days.unique().tolist())
        seconds = read_dates(days, self.day_first) if days.isin(dates).all() else np.where(days.isin(dates), 0, np.nan)
        if np.isnan(seconds).any():
            strange = listing((f"'{text}'" for text in texts[np.isnan(seconds)]), 3)
            raise UserError(
                f"'{texts.name}' holds {strange}, which cannot be read as a date. "
                f"Fix it, or set {option('by')} to '{texts.name}' to make each value a period."
            )
        periods = pd.to_datetime(seconds, unit="s").to_period(_UNITS[self.by.rpartition(":")[2]])
        return pd.Series(periods.astype(str), index=texts.index)

    def _in_order(self, names: list[str], column: str) -> list[str]:
        """Sort dates by time, numbers by size, and other texts so that 'week 2' comes before 'week 10'."""
        texts = pd.Series(names, name=column)
        if len(_dates_among(names)) == len(names):
            keys = read_dates(texts, self.day_first)
        else:
            keys = pd.to_numeric(texts, errors="coerce").to_numpy(float)
        if np.isnan(keys).any():
            return sorted(names, key=lambda name: re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.casefold()))
        return [names[position] for position in np.argsort(keys, kind="stable")]


def periods_of_time(cells: pd.Series, day_first: bool | None) -> Periods | None:
    """Return the months of a column of dates, or else its own values as periods, or None if there are too many."""
    for by in (f"{cells.name}:month", str(cells.name)):
        with suppress(UserError):
            return PeriodRule(by, day_first).read(cells)
    return None


def _text(value: object) -> str:
    """Return a value as text that does not depend on the type that the file gave it."""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value).strip().removesuffix(" 00:00:00")


def _dates_among(texts: list[str]) -> list[str]:
    return [text for text, compact in zip(texts, are_compact_dates(texts), strict=True) if compact or is_date(text)]
