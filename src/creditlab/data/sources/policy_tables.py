"""Reading a lender's master scale and reason texts."""

from collections import Counter
from itertools import pairwise
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from ...errors import UserError, listing
from ...invocation import option
from ...scoring.columns import Column
from ...scoring.policy import Grade, ReasonText
from ..files import Request, read_file
from .named_columns import with_columns_named

PolicyTable: TypeAlias = Path | str | pd.DataFrame
NONE = "none"  # in place of a file: drop what would carry over
MOST_GRADES = 100


def read_grades(source: PolicyTable) -> list[Grade]:
    """Read a master scale with the columns `grade` and `upper`, and return its grades with the safest first."""
    if _is_none(source):
        return []
    flag = option("grades")
    cells = _cells(source, flag, ["grade", "upper"])
    if len(cells) > MOST_GRADES:
        raise UserError(f"{flag} has {len(cells):,} grades, and the limit is {MOST_GRADES}. Merge some.")
    uppers = Column("upper", nominal=False, hundred_percent=1.0).read(cells["upper"])[0].tolist()
    for name, text, upper in zip(cells["grade"], cells["upper"], uppers, strict=True):
        if not 0 < upper <= 1:
            raise UserError(
                f"{flag} gives grade '{name}' the upper bound '{text}'. Write a probability above 0 and up to 1, "
                "such as 0.025 or 2.5%."
            )
    _refuse_repeats(cells["grade"], flag, "grade")
    grades = sorted(map(Grade, cells["grade"], uppers), key=lambda grade: grade.upper)
    for safer, riskier in pairwise(grades):
        if safer.upper == riskier.upper:
            raise UserError(f"{flag} gives '{safer.name}' and '{riskier.name}' the same upper bound. Change one.")
    if grades[-1].upper != 1:
        raise UserError(
            f"{flag} ends at {grades[-1].upper:g}, so a higher probability would have no grade. "
            "Give the last grade an upper bound of 1."
        )
    return grades


def read_reason_texts(source: PolicyTable) -> list[ReasonText]:
    """Read the texts of decline reasons from a table with the columns `column`, `code` and `text`."""
    if _is_none(source):
        return []
    flag = option("reason_texts")
    cells = _cells(source, flag, ["column", "code", "text"])
    _refuse_repeats(cells["column"], flag, "column")
    for code, texts in cells.groupby("code")["text"]:
        if texts.nunique() > 1:
            raise UserError(f"{flag} gives the code '{code}' several texts. Give it one, or use other codes.")
    return list(map(ReasonText, cells["column"], cells["code"], cells["text"]))


def _is_none(source: PolicyTable) -> bool:
    return isinstance(source, str) and source == NONE


def _cells(source: PolicyTable, flag: str, names: list[str]) -> pd.DataFrame:
    """Return the named columns as text, and refuse a table in which any of their cells is empty."""
    frame = source if isinstance(source, pd.DataFrame) else read_file(Path(source), Request(names, header=True))
    frame = with_columns_named(frame, names, flag)
    if frame.empty:
        raise UserError(f"{flag} has a header but no rows. Fill it in.")
    cells = frame[names].reset_index(drop=True).astype("str").fillna("").map(str.strip)
    for name in names:
        empty = cells.index[cells[name] == ""]
        if len(empty):
            raise UserError(f"{flag} has no {name} in data row {empty[0] + 1}. Fill it in.")
    return cells


def _refuse_repeats(cells: pd.Series, flag: str, what: str) -> None:
    if repeated := [f"'{name}'" for name, count in Counter(cells).items() if count > 1]:
        raise UserError(f"{flag} lists the {what} {listing(repeated, 8)} more than once. Keep one row for each.")
