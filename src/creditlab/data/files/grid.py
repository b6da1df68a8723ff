"""Turning rows of cells into a table with a header, skipping titles, empty rows and repeated headers."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ...display.formats import counted
from ...errors import UserError, listing
from ..sources.limits import check_shape
from .header import filled, find_header, table_rows
from .names import unique_names
from .request import Request
from .row_widths import fields_per_row, has_row_names

SAMPLE_ROWS = 100
CHUNK_CELLS = 1_000_000
CHUNK_BYTES = 2**26
NumberedRow = tuple[int, list[Any]]  # the line or sheet row on which it starts, and its cells


class Layout(NamedTuple):
    names: list[str]
    header: list[Any] | None  # as the file has it
    body: list[NumberedRow]  # the sampled rows below the header
    fields: int | None = None  # that each row must have; None allows any number of empty ones at its end


def rows_at_once(columns: int) -> int:
    return max(CHUNK_CELLS // columns, 1)


def tables(rows: Iterator[NumberedRow], request: Request, dtype: Any) -> Iterator[pd.DataFrame]:
    layout = find_layout(rows, request)
    yield from body_tables(chain(layout.body, rows), layout, request, dtype)


def find_layout(
    rows: Iterator[NumberedRow], request: Request, *, comma_separated: bool = False, may_name_rows: bool = True
) -> Layout:
    """Find the header and the column names from a sample, which is consumed from the start of `rows`."""
    sample = list(islice(rows, SAMPLE_ROWS))
    if not any(filled(cells) for _, cells in sample):
        raise UserError("The file is empty. It needs a header row, and at least one data row.")
    position = _first_row(sample, request)
    line, first = sample[position]
    skipped = len([cells for _, cells in sample[:position] if filled(cells)])
    if skipped:
        what = "the first data row" if request.header is False else "the header"
        request.notes.append(f"Skipped {counted(skipped, 'row')} above {what}, which is on line {line}.")
    header, body = (None, sample[position:]) if request.header is False else (first, sample[position + 1 :])
    data = [cells for _, cells in body if filled(cells)]
    width = _used_width(first, data)
    fields = fields_per_row(first, width, data) if comma_separated else None
    if header and may_name_rows and fields in (None, len(header) + 1) and has_row_names(header, data):
        return Layout(column_names(["", *header], request), header, body, fields)
    return Layout(column_names(header[:width] if header else range(1, width + 1), request), header, body, fields)


def body_tables(rows: Iterable[NumberedRow], layout: Layout, request: Request, dtype: Any) -> Iterator[pd.DataFrame]:
    names = layout.names
    records = _records(rows, layout, request)
    size = rows_at_once(len(names))
    while True:
        chunk = list(islice(records, size))
        yield pd.DataFrame(np.array(chunk, dtype=object).reshape(len(chunk), len(names)), columns=names, dtype=dtype)
        if len(chunk) < size:
            return


def _first_row(sample: list[NumberedRow], request: Request) -> int:
    """Return the position of the header or, if there is none, of the first data row."""
    rows = [cells for _, cells in sample]
    if request.header is False:
        # A data row may be nearly blank, so only a narrower row, or a lone text, is taken for a title.
        width = len(rows[table_rows(rows)[0]])
        return next(i for i, cells in enumerate(rows) if len(cells) >= width and not _is_title(cells))
    header = find_header(rows, request.wanted)
    if header.is_data and request.header is None:
        line, cells = sample[header.position]
        raise UserError(
            f"Line {line} looks like data, not a header: {listing(cells, 5)}. If the file has no header, set "
            "data.header=false, and its columns are named 1, 2 and so on. If that is the header, set data.header=true."
        )
    return header.position


def _is_title(cells: list[Any]) -> bool:
    return not filled(cells) or (len(cells) > 2 and not filled(cells[1:]) and " " in str(cells[0]).strip())


def _used_width(first: list[Any], body: list[list[Any]]) -> int:
    width = len(first)
    while not any(filled(cells[width - 1 : width]) for cells in (first, *body)):
        width -= 1
    return width


def column_names(header: Sequence[Any], request: Request) -> list[str]:
    """Return a unique name for each cell of a file's header, which must be within the limit."""
    check_shape(columns=len(header))
    return unique_names(header, request)


def _records(rows: Iterable[NumberedRow], layout: Layout, request: Request) -> Iterator[list[Any]]:
    width, fields = len(layout.names), layout.fields
    empty = repeated = 0
    gap = None  # the line of the latest row whose fields are all empty
    for number, cells in rows:
        if (not cells or not str(cells[0]).strip()) and not filled(cells):
            empty += 1
            gap = number if request.by_position and len(cells) >= width else gap
        elif gap:
            raise UserError(f"Line {gap} has no values, and skipping it would move the later decisions. Remove it.")
        elif cells == layout.header:
            repeated += 1
        elif len(cells) == width and fields in (None, width):
            yield cells
        elif len(cells) > width and fields in (None, len(cells)) and not filled(cells[width:]):
            yield cells[:width]
        else:
            raise _wrong_width(number, len(cells), layout)
    if empty:
        request.notes.append(f"Skipped {counted(empty, 'empty row')}.")
    if repeated:
        request.notes.append(f"Skipped {counted(repeated, 'repeated header row')}.")


def _wrong_width(line: int, count: int, layout: Layout) -> UserError:
    width = len(layout.names)
    expected = (
        f"the header has {width}" if layout.fields in (None, width, count) else f"other rows have {layout.fields}"
    )
    return UserError(
        f"Line {line} has {counted(count, 'field')} where {expected}. Fix or remove it, "
        "put quotes around values that contain the separator, or name the separator with data.separator."
    )
