"""Dates in SAS, Stata and SPSS files, which hold a count of units and show it as a date through a display format.

pyreadstat converts only some of the formats, and stops with an overflow that names no column.
"""

import re
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from ...errors import UserError

_SECOND, _DAY = 10**6, 86_400 * 10**6  # in microseconds
_FIRST, _LAST = np.datetime64("0001-01-01", "us"), np.datetime64("9999-12-31T23:59:59.999999", "us")
_LARGEST_OFFSET = 1e18  # microseconds; beyond any date, and within a 64-bit integer
_LARGEST_YEARS = 1e5


@dataclass(frozen=True)
class DateFormat:
    """How a stored number becomes a date."""

    shows: Literal["date", "datetime", "time"]
    unit: int = _DAY  # in microseconds
    origin: str = "1960-01-01"
    per_year: int = 0  # if the number counts weeks, months or longer periods, how many a year has


_SPSS_ORIGIN = "1582-10-14"
# Formats that show only a part of a date, such as YEAR and WEEKDAY, are absent: people put them on plain numbers too.
_SAS = {
    r"DATETIME|DATEAMPM|MDYAMPM|(?:[BE]|IS)8601D[TNZX]|NLDATM|EURDFDT": DateFormat("datetime", _SECOND),
    r"DT(?:DATE|MONYY|WKDATX|YYQC)": DateFormat("date", _SECOND),
    r"TIME|TIMEAMPM|HHMM|TOD|(?:[BE]|IS)8601TM": DateFormat("time", _SECOND),
    r"DATE|(?:DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?|MONYY|YYMON|JULIAN|W(?:EEK|ORD)DAT[EX]|(?:[BE]|IS)8601DA"
    r"|NLDATE[A-Z]*|EURDF(?:DD|DE|MY|WDX|WKX)|MINGUO|NENGO": DateFormat("date"),
}
_SPSS = {
    r"DATETIME|YMDHMS": DateFormat("datetime", _SECOND, _SPSS_ORIGIN),
    r"D?TIME": DateFormat("time", _SECOND, _SPSS_ORIGIN),
    r"[AEJS]?DATE|MOYR|QYR|WKYR": DateFormat("date", _SECOND, _SPSS_ORIGIN),
}
# %ty is absent, because it holds the year itself.
_STATA = {
    r"%-?tcHH:MM(?::SS)?": DateFormat("time", 1_000),
    r"%-?t[cC].*": DateFormat("datetime", 1_000),
    r"%-?t?d.*": DateFormat("date"),
    r"%-?tw.*": DateFormat("date", per_year=52),
    r"%-?tm.*": DateFormat("date", per_year=12),
    r"%-?tq.*": DateFormat("date", per_year=4),
    r"%-?th.*": DateFormat("date", per_year=2),
}
_FORMATS = {"sas7bdat": _SAS, "xport": _SAS, "sav": _SPSS, "dta": _STATA}


def date_format(form: str, display_format: str | None) -> DateFormat | None:
    """Return what a display format, such as MONYY7. or %tm, says about its column, or None if it shows no date."""
    for pattern, meaning in _FORMATS[form].items():
        if re.fullmatch(rf"(?:{pattern})\d*\.?\d*", display_format or ""):
            return meaning
    return None


def as_dates(counts: pd.Series, meaning: DateFormat) -> pd.Series:
    """Convert a column of counts. A week, month or longer period becomes its first day."""
    present = counts.dropna().astype(float)
    moments = _moments(present.to_numpy(), meaning)
    outside = present[(moments < _FIRST) | (moments > _LAST)]
    if len(outside):
        raise UserError(
            f"Column '{counts.name}' has a date format, but {outside.iloc[0]:.15g} in data row {outside.index[0] + 1} "
            "is no date in the years 1 to 9999. Make that value missing, or remove the column's format."
        )
    dates = pd.Series(moments, present.index).dt
    shown = dates.date if meaning.shows == "date" else dates.time if meaning.shows == "time" else dates.as_unit("us")
    return shown.reindex(counts.index)


def _moments(counts: np.ndarray, meaning: DateFormat) -> np.ndarray:
    origin = np.datetime64(meaning.origin, "us")
    if not meaning.per_year:
        whole, part = np.divmod(np.clip(counts, -_LARGEST_OFFSET / meaning.unit, _LARGEST_OFFSET / meaning.unit), 1)
        return origin + whole.astype(np.int64) * meaning.unit + np.rint(part * meaning.unit).astype(np.int64)
    years, periods = np.divmod(np.floor(counts), meaning.per_year)
    start = origin.astype("datetime64[Y]") + np.clip(years, -_LARGEST_YEARS, _LARGEST_YEARS).astype(np.int64)
    # Stata's weeks start on 1 January, and the last one takes the days that are left.
    step = np.timedelta64(7, "D") if meaning.per_year == 52 else np.timedelta64(12 // meaning.per_year, "M")
    return (start + periods.astype(np.int64) * step).astype("datetime64[us]")
