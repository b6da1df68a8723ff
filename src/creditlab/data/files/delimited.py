"""Reading delimited text, such as CSV."""

import csv
import threading
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple, TextIO

import pandas as pd

from ...errors import UserError
from ..sources.limits import MAX_COLUMNS, MAX_LINE_BYTES, check_shape
from .grid import SAMPLE_ROWS, Layout, NumberedRow, body_tables, find_layout, rows_at_once
from .header import find_header
from .regular_lines import read_regular
from .request import Request
from .text import open_text

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "space": " "}
_MOST_FIELD_CHARACTERS = 2**22


def read_delimited(path: Path, request: Request) -> Iterator[pd.DataFrame]:
    with open_text(path, request) as stream:
        yield from read_delimited_text(stream, request, "str")


def read_delimited_text(stream: TextIO, request: Request, dtype: Any) -> Iterator[pd.DataFrame]:
    """Yield the table of a seekable stream that keeps its line endings, in one or more chunks."""
    chunks = _chunks(stream, request, dtype)
    while True:
        with _long_fields:
            chunk = next(chunks, None)
        if chunk is None:
            return
        yield chunk


class _LongFields:
    """Raises the `csv` module's limit on a field's length, which is process-wide, only while some thread reads."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._earlier_limits: list[int] = []

    def __enter__(self) -> None:
        with self._lock:
            self._earlier_limits.append(csv.field_size_limit(_MOST_FIELD_CHARACTERS))

    def __exit__(self, *_: object) -> None:
        with self._lock:
            csv.field_size_limit(self._earlier_limits.pop())


_long_fields = _LongFields()


def _chunks(stream: TextIO, request: Request, dtype: Any) -> Iterator[pd.DataFrame]:
    beginning = stream.tell()
    head = _head(stream)
    request.separator = _named(request.separator) if request.separator else _best_separator(head, request)
    rows = map(_within_limit, _rows(chain(head, stream), request.separator))
    commas = request.separator == ","
    # R quotes its row names. Without quotes, one more field in every row may be a comma in every amount.
    may_name_rows = not commas or all(line.startswith('"') for line in head if line.strip())
    layout = find_layout(rows, request, comma_separated=commas, may_name_rows=may_name_rows)
    if layout.body:
        stream.seek(beginning)
        yield from _body(stream, request.separator, layout, request, dtype)
    else:
        yield from body_tables(rows, layout, request, dtype)


def _body(
    stream: Iterator[str], separator: str, layout: Layout, request: Request, dtype: Any
) -> Iterator[pd.DataFrame]:
    """Yield the data rows: whole chunks through Arrow while the lines are regular, and then line by line."""
    line = layout.body[0][0]
    lines = islice(stream, line - 1, None)
    size = rows_at_once(len(layout.names))
    while True:
        block = list(islice(lines, size))
        chunk = read_regular(block, separator, layout) if len(block) == size else None
        if chunk is None:
            break
        yield chunk
        line += size
    rows = _rows(chain(block, lines), separator, first_line=line)
    yield from body_tables(map(_within_limit, rows), layout, request, dtype)


def _head(lines: Iterator[str]) -> list[str]:
    head = []
    size = 0
    for line in islice(lines, 3 * SAMPLE_ROWS):
        head.append(line)
        size += len(line)
        if size > MAX_LINE_BYTES:
            break
    return head


def _named(separator: str) -> str:
    mark = (SEPARATORS | {"\\t": "\t"}).get(separator, separator)
    if len(mark) != 1 or mark in '"\r\n':
        raise UserError(f"data.separator must be one character, or one of: {', '.join(SEPARATORS)}.")
    return mark


def _best_separator(head: list[str], request: Request) -> str:
    wanted = [] if request.header is False else request.wanted
    usual = [_named(request.usual_separator)] if request.usual_separator else []
    fits = {mark: _fit(head, mark, wanted) for mark in dict.fromkeys([*usual, *SEPARATORS.values()])}
    best = max(fits, key=fits.__getitem__)
    return next(
        (mark for mark in usual if fits[mark].plausible and fits[mark].names_found == fits[best].names_found), best
    )


def _within_limit(row: NumberedRow) -> NumberedRow:
    """Refuse a row with too many columns. Empty fields at the end, which spreadsheets may add, do not count."""
    line, cells = row
    if len(cells) > MAX_COLUMNS and any(cells[MAX_COLUMNS:]):
        check_shape(columns=len(cells))
    return row if len(cells) <= MAX_COLUMNS else (line, cells[:MAX_COLUMNS])


def _rows(lines: Iterable[str], separator: str, first_line: int = 1) -> Iterator[NumberedRow]:
    ended = False

    def source() -> Iterator[str]:
        nonlocal ended
        if separator == " ":
            yield from (line.strip().expandtabs(1) + "\n" for line in lines)
        else:
            yield from lines
        ended = True

    reader = csv.reader(source(), delimiter=separator, skipinitialspace=True)
    start = first_line
    with suppress(csv.Error):
        for cells in reader:
            # The reader gives a row after its input ran out only when it was still inside quotes.
            if ended:
                break
            yield start, cells
            start = first_line + reader.line_num
        else:
            return
    raise UserError(f"Line {start} opens a quote that is never closed. Close or remove it.")


class _Fit(NamedTuple):
    """How well a separator explains a file. Fits are compared field by field, and the greater is better."""

    plausible: bool  # it gives several columns, or a wanted name
    names_found: int
    agreement: float  # the share of lines as wide as the header, rounded so that a few stray lines decide nothing
    width: int


def _fit(head: list[str], separator: str, wanted: list[str]) -> _Fit:
    """Split the first lines at `separator`, find the header among them, and see how many rows below agree with it."""
    rows: list[list[str]] = []
    # A quote may be left open by the wrong separator or by the end of `head`; the rows before it still count.
    with suppress(UserError):
        for _, cells in islice(_rows(head, separator), SAMPLE_ROWS):
            rows.append(cells[:MAX_COLUMNS])
    position, hits, _ = find_header(rows, wanted)
    width = len(rows[position]) if rows else 0
    agreeing = [cells for cells in rows[position:] if len(cells) in (width, width + 1)]
    return _Fit(
        plausible=width > 1 or hits > 0,
        names_found=hits,
        agreement=round(len(agreeing) / max(len(head[:SAMPLE_ROWS]), 1), 1),
        width=0 if separator == " " else width,  # spaces also separate words, so many fields are no evidence
    )
