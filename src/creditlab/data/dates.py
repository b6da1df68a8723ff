"""Recognising dates, and putting rows in time order."""

import datetime
import re

import numpy as np
import pandas as pd

from ..errors import UserError

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_CLOCK = r"(?:[ T]\d{1,2}:\d\d.*)?"
_DAY_AND_MONTH = rf"(\d{{1,2}})[-/.](\d{{1,2}})[-/.](?:\d{{4}}|\d\d){_CLOCK}"
_DATE = re.compile(
    rf"{_DAY_AND_MONTH}|\d{{4}}[-/.]\d{{1,2}}[-/.]\d{{1,2}}{_CLOCK}|(?:19|20)\d\d[-/](?:0[1-9]|1[0-2])|\d\d?/\d{{4}}"
    rf"|(?:\d{{1,2}}[-/ ]?)?{_MONTH}[-/ ]?(?:\d{{1,2}},? )?(?:\d{{4}}|\d\d){_CLOCK}",
    re.IGNORECASE,
)


def is_date(value: object) -> bool:
    return isinstance(value, datetime.date | datetime.time | np.datetime64) or bool(_DATE.fullmatch(str(value).strip()))


def read_dates(cells: pd.Series, day_first: bool | None) -> np.ndarray:
    """Seconds since 1970, NaN where a cell is no date."""
    positions, distinct = pd.factorize(cells)
    texts = pd.Series([str(value).strip() for value in distinct], dtype="str")
    parts = texts.str.extract(f"^{_DAY_AND_MONTH}$").astype(float)
    numeric = parts[0].notna()
    if numeric.any():
        if day_first is None:
            day_first = bool((parts[0] > 12).any())
            month_first = bool((parts[1] > 12).any())
            if day_first == month_first:
                raise UserError(
                    f"In '{cells.name}', '{texts[numeric].iloc[0]}' may have the day or the month first. "
                    "Set data.day_first=true or data.day_first=false."
                )
        # pandas would quietly swap day and month wherever the stated order is impossible.
        months = parts[1] if day_first else parts[0]
        texts[months > 12] = ""
    # Spreadsheets shorten Sep-2015 to Sep-15, which would be read as a day.
    texts = texts.str.replace(rf"(?i)^({_MONTH}[-/ ]\d\d)$", r"01-\1", regex=True)
    in_digits = pd.to_datetime(texts[numeric], format="mixed", dayfirst=bool(day_first), errors="coerce", utc=True)
    others = pd.to_datetime(texts[~numeric], format="mixed", errors="coerce", utc=True)
    parsed = pd.concat([in_digits, others]).sort_index()
    # factorize gives position -1 to empty cells, which picks the appended NaN.
    return np.append((parsed - pd.Timestamp(0, tz="UTC")).dt.total_seconds(), np.nan)[positions]
