"""Reading `data.time`, and the gap that is left between training and validation rows."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...config import DataConfig
from ...config.rules import invalid
from ...display.formats import counted
from ...errors import UserError
from ...scoring.columns import Column
from .dates import are_compact_dates, read_dates
from .learn_columns import Marks, Summaries

_DAY = 86_400
_SECONDS = {"d": _DAY, "w": 7 * _DAY, "m": 365.25 / 12 * _DAY, "q": 365.25 / 4 * _DAY, "y": 365.25 * _DAY}
_MONTHS = {"m": 1, "q": 3, "y": 12}
_GAP = re.compile(r"(\d+(?:\.\d+)?)\s*(d(?:ays?)?|w(?:eeks?)?|m(?:onths?)?|q(?:uarters?)?|y(?:ears?)?)?", re.IGNORECASE)


@dataclass(frozen=True)
class Times:
    """The time of each row, and `data.time_gap`."""

    values: np.ndarray  # (rows,) numbers that put the rows in order; seconds, for dates
    gap: float  # in the same unit
    are_dates: bool = False


@dataclass(frozen=True)
class Duration:
    """Whole calendar months, or else days."""

    months: int = 0
    days: int = 0

    @property
    def setting(self) -> str:
        """The duration as `data.time_gap` takes it."""
        return f"{self.months}months" if self.months else f"{self.days}days"

    def __str__(self) -> str:
        return counted(self.months, "month") if self.months else counted(self.days, "day")


def read_duration(text: str) -> Duration | None:
    """Read a period such as 12months or 90days. Return None unless it has a unit, and is 1 day to 100 years long."""
    found = _GAP.fullmatch(text.strip())
    if not found or not found[2] or not found[1].isdigit():
        return None
    count, unit = int(found[1]), found[2][0].lower()
    if not 0 < count * _SECONDS[unit] <= 100 * _SECONDS["y"]:
        return None
    return (
        Duration(months=count * _MONTHS[unit])
        if unit in _MONTHS
        else Duration(days=count * int(_SECONDS[unit] // _DAY))
    )


def read_times(frame: pd.DataFrame, data: DataConfig, summaries: Summaries, marks: Marks) -> Times:
    """Read `data.time` as dates or numbers. If it is `row_order`, the times are the rows' positions."""
    name = str(data.time)
    if name not in frame.columns:
        return Times(np.arange(len(frame), dtype=float), read_gap(data.time_gap, dates=False))
    dates = name not in marks or bool(are_compact_dates(summaries[name].sample).all())
    if dates:
        times = read_dates(frame[name], data.day_first)
    else:
        times, _ = Column(name, nominal=False, missing=summaries[name].missing, decimal=marks[name]).read(frame[name])
    lost = np.isnan(times)
    if lost.any():
        raise UserError(
            f"data.time='{name}' has no date or number in {counted(int(lost.sum()), 'row')}; the first is data row "
            f"{frame.index[lost][0] + 1}, with '{frame[name][lost].iloc[0]}'. Fix or remove those rows."
        )
    return Times(times, read_gap(data.time_gap, dates), dates)


def read_gap(text: str | None, dates: bool) -> float:
    """Return `data.time_gap` in the unit of the times, which is seconds for dates."""
    if text is None:
        return 0.0
    found = _GAP.fullmatch(text.strip())
    if not found or (found[2] and not dates):
        needed = "a number of days, or a period such as 6months or 1year" if dates else "a number, in data.time's unit"
        raise invalid("data.time_gap", text, needed)
    amount = float(found[1])
    if not dates:
        return amount
    unit = (found[2] or "d")[0].lower()
    # Months differ in length. Three days more than the mean length always covers whole months.
    return amount * _SECONDS[unit] + (3 * _DAY if unit in "mqy" and amount else 0)
