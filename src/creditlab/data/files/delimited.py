"""Text with a separator between the fields."""

import csv
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

import pandas as pd

from ...errors import UserError
from .grid import SAMPLE_ROWS, NumberedRow, find_header, tables
from .request import Request
from .text import open_text

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "space": " "}
_MOST_FIELD_CHARACTERS = 2**22


def read_delimited(path: Path, request: Request) -> Iterator[pd.DataFrame]:
    csv.field_size_limit(_MOST_FIELD_CHARACTERS)
    with open_text(path, request.encoding) as stream:
        head = list(islice(stream, 3 * SAMPLE_ROWS))
        if request.separator is None:
            request.separator = max(SEPARATORS.values(), key=lambda mark: _fit(head, mark, request.wanted))
        request.separator = (SEPARATORS | {"\\t": "\t"}).get(request.separator, request.separator)
        if len(request.separator) != 1 or request.separator in '"\r\n':
            raise UserError(f"data.separator must be one character, or one of: {', '.join(SEPARATORS)}.")
        yield from tables(_rows(chain(head, stream), request.separator), request, "str")


def _rows(lines: Iterable[str], separator: str) -> Iterator[NumberedRow]:
    ended = False

    def source() -> Iterator[str]:
        nonlocal ended
        yield from (line.strip().expandtabs(1) + "\n" for line in lines) if separator == " " else lines
        ended = True

    reader = csv.reader(source(), delimiter=separator, skipinitialspace=True)
    start = 1
    with suppress(csv.Error):
        for cells in reader:
            # The reader gives a row after its input ran out only when it was still inside quotes.
            if ended:
                break
            yield start, cells
            start = reader.line_num + 1
        else:
            return
    raise UserError(f"Line {start} opens a quote that is never closed. Close or remove it.")


def _fit(head: list[str], separator: str, wanted: list[str]) -> tuple[bool, int, float, int]:
    """How well a separator explains the first lines: wanted names found, rows as wide as the header, and width."""
    rows: list[list[str]] = []
    with suppress(UserError):
        rows.extend(cells for _, cells in islice(_rows(head, separator), SAMPLE_ROWS))
    position, hits = find_header(rows, wanted)
    width = len(rows[position]) if rows else 0
    agreeing = sum(len(cells) - width in (0, 1) for cells in rows[position:])
    return width > 1 or hits > 0, hits, round(agreeing / max(len(head[:SAMPLE_ROWS]), 1), 1), width * (separator != " ")
