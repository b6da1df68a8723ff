"""Finding the header among a file's first rows."""

from collections import Counter
from collections.abc import Sequence
from statistics import median
from typing import Any, NamedTuple

from ...scoring.values import level_key, name_key
from ..schema.decimals import reads_as_number

Row = Sequence[Any]
_JUDGED_ROWS = 40
_JUDGED_COLUMNS = 40
_JUDGED_CHARACTERS = 100


class Header(NamedTuple):
    position: int
    hits: int  # the wanted names that it holds
    is_data: bool = False  # it is the table's first row, and looks like those below


def filled(cells: Row) -> int:
    return len([cell for cell in cells if cell is not None and str(cell).strip()])


def table_rows(rows: Sequence[Row]) -> list[int]:
    """Return the positions of the table's rows, leaving out titles and notes, which fill few columns."""
    counts = [filled(row) for row in rows]
    usual_width = median([count for count in counts if count] or [0])
    least = max(0.6 * usual_width, 2 if max(counts, default=0) >= 2 else 1)
    return [position for position, count in enumerate(counts) if count >= least]


def find_header(rows: Sequence[Row], wanted: Sequence[str]) -> Header:
    """Find the header among the first rows.

    1. Of the table's rows, take the first with the most wanted names, passing over later ones that look like data.
    2. Go one row down if that row is as good and is the last row of words above the numbers.
    """
    positions = table_rows(rows)
    if not positions:
        return Header(0, 0)
    keys = {name_key(name) for name in wanted}
    hits = {position: len(keys.intersection(map(name_key, rows[position]))) for position in positions}
    for position in sorted(positions, key=lambda position: -hits[position]):
        is_data = _looks_like_data(rows[position], [rows[other] for other in positions], keys)
        if not is_data or position == positions[0]:
            break
    below = [row for row in rows[position + 1 :] if filled(row)]
    next_is_as_good = len(below) > 1 and hits.get(position + 1) == hits[position] and below[0] != rows[position]
    if next_is_as_good and not is_data and not _has_number(below[0]) and all(map(_has_number, below[1:])):
        position += 1
    return Header(position, hits[position], is_data)


def _has_number(cells: Row) -> bool:
    return any(map(reads_as_number, cells))


def _looks_like_data(row: Row, table: Sequence[Row], wanted: set[str]) -> bool:
    """Return whether most of a row's cells fit their columns, as a number among numbers or a text that recurs."""
    if _counts_up(row):
        return False
    others = [other for other in table if other != row][:_JUDGED_ROWS]
    fitting = odd = 0
    for j, cell in enumerate(row):
        is_wanted = name_key(cell) in wanted
        if not filled([cell]) or (j >= _JUDGED_COLUMNS and not is_wanted):
            continue
        column = Counter(level_key(str(other[j])[:_JUDGED_CHARACTERS]) for other in others if filled(other[j : j + 1]))
        among_numbers = 2 * sum(map(reads_as_number, column)) > len(column)
        if level_key(str(cell)[:_JUDGED_CHARACTERS]) in column or (among_numbers and reads_as_number(cell)):
            fitting += 1
        elif is_wanted:
            return False
        elif among_numbers or 2 * len(column) <= column.total():
            odd += 1
    return fitting > odd


def _counts_up(row: Row) -> bool:
    """Return whether a row is 0, 1, 2, ... or 1, 2, 3, ..., which is how programs name columns."""
    keys = [level_key(cell) for cell in row if filled([cell])]
    return len(keys) > 2 and any(keys == [str(start + j) for j in range(len(keys))] for start in (0, 1))
