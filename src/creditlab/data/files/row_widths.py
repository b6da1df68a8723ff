"""Telling a harmless extra field from a value that an unquoted comma has split, which moves every later value."""

import re
from collections.abc import Sequence
from typing import Any

from .header import Row, filled

_FIRST_GROUP = re.compile(r"\D*[1-9]\d{0,2}")
_NEXT_GROUP = re.compile(r"\d{3}(?:\.\d+)?\D*")
_FEW_ROWS = 30  # in more, some amount would show a group with a leading zero, as in 15,040


def fields_per_row(header: Row, width: int, body: Sequence[Row]) -> int:
    """Return the number of fields that every comma-separated row must have. Those after `width` must be empty.

    Rows may end in a comma, but only if all do: one row that does may be a split value and a blank last column.
    """
    rows = [cells for cells in body if len(cells) >= width and cells != header and filled(cells)]
    fields = min(map(len, rows), default=width)
    return len(header) if fields > len(header) and _has_split_amounts(rows) else fields


def has_row_names(header: Row, body: Sequence[Row]) -> bool:
    """Return whether the rows begin with a distinct name for which the header has no field, as R writes them."""
    return (
        len(body) > 1
        and all(len(cells) == len(header) + 1 for cells in body)
        and any(filled(cells[-1:]) for cells in body)
        and len({cells[0] for cells in body}) == len(body)
    )


def _has_split_amounts(rows: Sequence[Row]) -> bool:
    """Return whether the same two fields of every row could be one amount, such as 15,000."""
    return any(
        all(_are_groups(*cells[j : j + 2]) for cells in rows)
        and (len(rows) <= _FEW_ROWS or any(cells[j + 1].startswith("0") for cells in rows))
        for j in range(min(map(len, rows)) - 1)
    )


def _are_groups(first: Any, second: Any) -> bool:
    return bool(_FIRST_GROUP.fullmatch(first) and _NEXT_GROUP.fullmatch(second))
