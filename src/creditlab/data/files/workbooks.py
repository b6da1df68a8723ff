"""Reading Excel workbooks."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook, PasswordError

from ...errors import UserError, listing, unknown
from ...scoring.columns import find_column
from ...scoring.values import PercentCell
from ..schema.decimals import reads_as_number
from ..sources.limits import check_shape
from .grid import SAMPLE_ROWS, tables
from .header import find_header
from .request import Request
from .sheet_xml import SheetXml


def read_workbook(path: Path, request: Request) -> Iterator[pd.DataFrame]:
    try:
        with path.open("rb") as stream:
            book = CalamineWorkbook.from_filelike(stream)
        xml = SheetXml(path)
        name, sheet = _choose_sheet(book, xml, request)
    except PasswordError:
        raise UserError("The workbook has a password. Save it again without one.") from None
    except (CalamineError, ParseError) as error:
        raise UserError(f"The workbook cannot be read: {error}. Check that it is complete, or save it again.") from None
    check_shape(sheet.height, sheet.width)
    if len(book.sheet_names) > 1:
        request.notes.append(f"Read the sheet '{name}'.")
    yield from tables(enumerate(_rows(sheet, xml.percent_cells(name)), start=1), request, object)


def _rows(sheet: Any, percents: dict[int, list[int]]) -> Iterator[list[Any]]:
    if not sheet.height:
        return
    _, first_column = sheet.start
    for row, cells in enumerate(sheet.iter_rows()):
        for j in (column - first_column for column in percents.get(row, ())):
            if 0 <= j < len(cells) and type(cells[j]) in (float, int):
                cells[j] = PercentCell(cells[j])
        # A workbook holds every number as a float.
        yield [int(cell) if type(cell) is float and cell.is_integer() else cell for cell in cells]


def _choose_sheet(book: Any, xml: SheetXml, request: Request) -> tuple[str, Any]:
    named = find_column(request.sheet or request.usual_sheet or "", book.sheet_names)
    if named is None and request.sheet is not None:
        raise unknown("data.sheet", request.sheet, book.sheet_names)
    sheets = {}
    for name in book.sheet_names if named is None else [str(named)]:
        xml.refuse_far_cell(name)
        sheets[name] = book.get_sheet_by_name(name, load_merged_cells=False)
    wanted = [] if request.header is False else request.wanted
    hits = {name: _hits(sheet, wanted) for name, sheet in sheets.items()}
    best = [name for name in sheets if hits[name] == max(hits.values())]
    if len(best) > 1 and max(hits.values()):
        raise UserError(f"The sheets {listing(best)} all have the required columns. Choose one with data.sheet.")
    chosen = max(best, key=lambda name: sheets[name].height * sheets[name].width)
    return chosen, sheets[chosen]


def _hits(sheet: Any, wanted: list[str]) -> int:
    """Count the wanted names that head a column of data in this sheet."""
    rows = list(islice(_rows(sheet, {}), SAMPLE_ROWS))
    position, hits, _ = find_header(rows, wanted)
    if hits != 1:
        return hits
    # A sheet that describes the columns names them too, but among other names, where a target's values would repeat.
    column = next(j for j, cell in enumerate(rows[position]) if find_column(str(cell), wanted) is not None)
    below = [row[column] for row in rows[position + 1 :] if row[column] != ""]
    holds_data = len(set(below)) < len(below) or any(map(reads_as_number, below))
    return 1 if holds_data else 0
