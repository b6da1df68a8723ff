"""From rows of cells, with whatever stands above and between them, to a table with a header."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from statistics import median
from typing import Any

import numpy as np
import pandas as pd

from ...errors import UserError
from ...scoring.values import name_key, read_number
from ..limits import check_shape
from .request import Request

SAMPLE_ROWS = 100
CHUNK_CELLS = 1_000_000
NumberedRow = tuple[int, list[Any]]  # the line or sheet row on which it starts, and its cells


def _filled(cells: Sequence[Any]) -> int:
    return sum(cell is not None and str(cell).strip() != "" for cell in cells)


def _has_number(cells: Sequence[Any]) -> bool:
    return any(not np.isnan(read_number(cell, mark)) for cell in cells for mark in ".,")


def find_header(rows: Sequence[list[Any]], wanted: Sequence[str]) -> tuple[int, int]:
    """The position of the header among the first rows, and how many wanted names it holds.

    1. Pass over titles and notes, which fill few of the table's columns.
    2. Of the other rows, take the first with the most wanted names.
    3. Go one row down if that row is as good and is the last row of words above the numbers.
    """
    if not rows:
        return 0, 0
    filled = [_filled(row) for row in rows]
    usual_width = median([count for count in filled if count] or [0])
    least_filled = max(0.6 * usual_width, 2 if max(filled) >= 2 else 1)
    keys = {name_key(name) for name in wanted}
    hits = [
        len(keys & {name_key(cell) for cell in row}) if count >= least_filled else -1
        for row, count in zip(rows, filled, strict=True)
    ]
    position = int(np.argmax(hits))
    below = [row for row in rows[position + 1 :] if _filled(row)]
    next_is_as_good = len(below) > 1 and hits[position + 1] == hits[position] and below[0] != rows[position]
    if next_is_as_good and not _has_number(below[0]) and all(_has_number(row) for row in below[1:]):
        position += 1
    return position, max(0, *hits)


def tables(rows: Iterator[NumberedRow], request: Request, dtype: Any) -> Iterator[pd.DataFrame]:
    sample = list(islice(rows, SAMPLE_ROWS))
    if not any(_filled(cells) for _, cells in sample):
        raise UserError("The file is empty. It needs a header row, and a row for each customer.")
    position, _ = find_header([cells for _, cells in sample], request.wanted)
    skipped = len([cells for _, cells in sample[:position] if _filled(cells)])
    if skipped:
        request.notes.append(f"Skipped {skipped} row(s) above the header, which is on line {sample[position][0]}.")
    _, header = sample[position]
    body = sample[position + 1 :]
    names = column_names(_fitted_header(header, [cells for _, cells in body]), request)
    records = _records(chain(body, rows), header, len(names), request)
    size = max(CHUNK_CELLS // len(names), 1)
    while True:
        chunk = list(islice(records, size))
        yield pd.DataFrame(np.array(chunk, dtype=object).reshape(len(chunk), len(names)), columns=names, dtype=dtype)
        if len(chunk) < size:
            return


def _fitted_header(header: list[Any], body: list[list[Any]]) -> list[Any]:
    """The header with a cell for each column of the body, and without empty columns at its end."""
    body = [cells for cells in body if _filled(cells)]
    # R writes row names as a first column that the header lacks.
    if (
        len(body) > 1
        and all(len(cells) == len(header) + 1 for cells in body)
        and any(_filled(cells[-1:]) for cells in body)
    ):
        return ["", *header]
    width = len(header)
    while not any(_filled(cells[width - 1 : width]) for cells in (header, *body)):
        width -= 1
    return header[:width]


def column_names(header: Sequence[Any], request: Request) -> list[str]:
    check_shape(columns=len(header))
    names = [str(cell).strip() if _filled([cell]) else f"Unnamed: {j}" for j, cell in enumerate(header)]
    taken = set(names)
    seen = Counter[str]()
    for j, name in enumerate(names):
        seen[name] += 1
        if seen[name] > 1:
            numbered = (f"{name} ({n})" for n in range(seen[name], 2 * len(names) + 2))
            names[j] = next(new for new in numbered if new not in taken)
            taken.add(names[j])
            request.notes.append(f"The name '{name}' is used again for column {j + 1}, which is read as '{names[j]}'.")
    return names


def _records(rows: Iterable[NumberedRow], header: list[Any], width: int, request: Request) -> Iterator[list[Any]]:
    empty = repeated = 0
    for number, cells in rows:
        if (not cells or not str(cells[0]).strip()) and not _filled(cells):
            empty += 1
        elif cells == header:
            repeated += 1
        elif len(cells) == width:
            yield cells
        elif len(cells) > width and not _filled(cells[width:]):
            yield cells[:width]
        else:
            raise UserError(
                f"Line {number} has {len(cells)} fields where the header has {width}. Mend or remove that line, "
                "put quotes around values that hold the separator, or name the separator with data.separator."
            )
    if empty:
        request.notes.append(f"Skipped {empty:,} empty row(s).")
    if repeated:
        request.notes.append(f"Skipped {repeated:,} repeat(s) of the header.")
