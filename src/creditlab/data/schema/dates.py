"""Recognising and reading dates."""

import datetime
import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from ...errors import UserError

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_CLOCK = r"(?:[ T]\d{1,2}:\d\d.*)?"
_DAY_AND_MONTH = rf"(\d{{1,2}})[-/.](\d{{1,2}})[-/.](?:\d{{4}}|\d\d){_CLOCK}"
_DATE = re.compile(
    rf"{_DAY_AND_MONTH}|\d{{4}}[-/.]\d{{1,2}}[-/.]\d{{1,2}}{_CLOCK}|(?:19|20)\d\d[-/](?:0[1-9]|1[0-2])|\d\d?/\d{{4}}"
    r"|(?:19|20)\d\d[- ]?Q[1-4]"
    rf"|(?:\d{{1,2}}[-/ ]?)?{_MONTH}[-/ ]?(?:\d{{1,2}},? )?(?:\d{{4}}|\d\d){_CLOCK}",
    re.IGNORECASE,
)
_YEAR = r"(?:19[3-9]|20[0-6])\d"
_MM = r"(?:0[1-9]|1[0-2])"
_DD = r"(?:0[1-9]|[12]\d|3[01])"
_YEAR_FIRST = re.compile(rf"({_YEAR})({_MM})({_DD})?")
_YEAR_LAST = re.compile(rf"(?={_DD}{_MM}|{_MM}{_DD})(\d\d)(\d\d)({_YEAR})")
_MONTH_AND_YEAR = re.compile(rf"({_MM})({_YEAR})")


def is_date(value: object) -> bool:
    typed = isinstance(value, datetime.date | datetime.time | np.datetime64 | pd.Period)
    return typed or bool(_DATE.fullmatch(str(value).strip()))


def are_compact_dates(values: Sequence[object]) -> np.ndarray:
    """Return which of a column's distinct values are dates without separators: 202301, 20230115, 15012023 or 012023.

    The last form also fits amounts such as 12000 and 22000, and a run of postcodes or day numbers such as 22030 and
    22031. So it counts only if the months differ and the years are not all round.
    """
    months = [_month_and_year(value) for value in values]
    found = [parts for parts in months if parts]
    months_differ = len(values) == 1 or len({parts[1] for parts in found}) > 1
    are_months = months_differ and any(int(parts[2]) % 50 for parts in found)
    is_date = [are_months if parts else bool(_with_dashes(value)) for value, parts in zip(values, months, strict=True)]
    return np.array(is_date, dtype=bool)


def _digits(value: object) -> str:
    return str(value).strip().removesuffix(".0")


def _month_and_year(value: object) -> re.Match[str] | None:
    return _MONTH_AND_YEAR.fullmatch(_digits(value).zfill(6))


def _with_dashes(value: object) -> str | None:
    digits = _digits(value)
    if parts := _month_and_year(digits):
        return f"{parts[2]}-{parts[1]}-01"
    if parts := _YEAR_FIRST.fullmatch(digits):
        return f"{parts[1]}-{parts[2]}-{parts[3] or '01'}"
    # Stored as a number, 01022023 has lost its zero.
    parts = _YEAR_LAST.fullmatch(digits.zfill(8))
    return "-".join(parts.groups()) if parts else None


def day_or_month_first(name: str, example: str) -> UserError:
    return UserError(
        f"In '{name}', '{example}' may have the day or the month first. "
        "Set data.day_first=true or data.day_first=false."
    )


def read_dates(cells: pd.Series, day_first: bool | None) -> np.ndarray:
    """Return seconds since 1970, and NaN for a cell that is not a date."""
    positions, distinct = pd.factorize(cells)
    texts = pd.Series([_with_dashes(value) or str(value).strip() for value in distinct], dtype="str")
    parts = texts.str.extract(f"^{_DAY_AND_MONTH}$").astype(float)
    numeric = parts[0].notna()
    if numeric.any():
        if day_first is None:
            day_first = bool((parts[0] > 12).any())
            month_first = bool((parts[1] > 12).any())
            if day_first == month_first:
                raise day_or_month_first(str(cells.name), texts[numeric].iloc[0])
        # pandas would quietly swap day and month wherever the stated order is impossible.
        months = parts[1] if day_first else parts[0]
        texts[months > 12] = ""
    # Spreadsheets shorten Sep-2015 to Sep-15, which would be read as a day.
    texts = texts.str.replace(rf"(?i)^({_MONTH}[-/ ]\d\d)$", r"01-\1", regex=True)
    texts = texts.str.replace(r"(?i)^(\d{4})[- ]?Q([1-4])$", lambda q: f"{q[1]}-{3 * int(q[2]) - 2:02}-01", regex=True)
    in_digits = pd.to_datetime(texts[numeric], format="mixed", dayfirst=bool(day_first), errors="coerce", utc=True)
    others = pd.to_datetime(texts[~numeric], format="mixed", errors="coerce", utc=True)
    parsed = pd.concat([in_digits, others]).sort_index()
    # factorize gives position -1 to empty cells, which picks the appended NaN.
    return np.append((parsed - pd.Timestamp(0, tz="UTC")).dt.total_seconds(), np.nan)[positions]
