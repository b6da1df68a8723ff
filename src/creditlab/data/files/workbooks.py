"""Excel workbooks."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook

from ...errors import UserError, listing, unknown
from ...scoring.columns import find_column
from ..decimals import reads_as_number
from .grid import SAMPLE_ROWS, find_header, tables
from .request import Request


def read_workbook(path: Path, request: Request) -> Iterator[pd.DataFrame]:
    try:
        with path.open("rb") as stream:
            book = CalamineWorkbook.from_filelike(stream)
        name, sheet = _choose_sheet(book, request)
    except CalamineError as error:
        raise UserError(f"The workbook cannot be read: {error}. Save it again, without a password.") from None
    if len(book.sheet_names) > 1:
        request.notes.append(f"Read the sheet '{name}'.")
    yield from tables(enumerate(_rows(sheet), start=1), request, object)


def _rows(sheet: Any) -> Iterator[list[Any]]:
    if not sheet.height:
        return
    # A workbook holds every number as a float.
    for cells in sheet.iter_rows():
        yield [int(cell) if type(cell) is float and cell.is_integer() else cell for cell in cells]


def _choose_sheet(book: Any, request: Request) -> tuple[str, Any]:
    if request.sheet is not None:
        name = find_column(request.sheet, book.sheet_names)
        if name is None:
            raise unknown("data.sheet", request.sheet, book.sheet_names)
        return str(name), book.get_sheet_by_name(name)
    sheets = {name: book.get_sheet_by_name(name) for name in book.sheet_names}
    hits = {name: _hits(sheet, request.wanted) for name, sheet in sheets.items()}
    best = [name for name in sheets if hits[name] == max(hits.values())]
    if len(best) > 1 and max(hits.values()):
        raise UserError(f"The sheets {listing(best)} all hold the columns asked for. Choose one with data.sheet.")
    chosen = max(best, key=lambda name: sheets[name].height * sheets[name].width)
    return chosen, sheets[chosen]


def _hits(sheet: Any, wanted: list[str]) -> int:
    """How many of the wanted names head a column of data in this sheet."""
    rows = list(islice(_rows(sheet), SAMPLE_ROWS))
    position, hits = find_header(rows, wanted)
    if hits != 1:
        return hits
    # A sheet that describes the columns names them too, but among other names, where a target's values would repeat.
    column = next(j for j, cell in enumerate(rows[position]) if find_column(str(cell), wanted) is not None)
    below = [row[column] for row in rows[position + 1 :] if row[column] != ""]
    holds_data = len(set(below)) < len(below) or any(map(reads_as_number, below))
    return 1 if holds_data else 0
