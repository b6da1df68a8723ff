"""Reading JSON Lines: one flat object on each line, as in the service's decision log."""

import json
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from ...errors import UserError
from ..sources.limits import check_shape
from .grid import column_names, rows_at_once
from .request import Request
from .text import check_lines


def is_json_lines(start: bytes) -> bool:
    return _record(start.partition(b"\n")[0]) is not None


def _record(line: bytes) -> dict[str, Any] | None:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        return None
    is_flat = isinstance(record, dict) and not any(isinstance(value, list | dict) for value in record.values())
    return record if is_flat and record else None


def read_json_lines(path: Path, request: Request) -> Iterator[pd.DataFrame]:
    """Yield the table in chunks. Any line may add a key, so the file is read twice; an absent key is missing."""
    with path.open("rb") as stream:
        check_lines(stream)
    keys: dict[str, Any] = {}
    count = 0
    for record in _records(path, request):
        keys |= record
        count += 1
        check_shape(columns=len(keys))
    names = column_names(list(keys), request)
    records = islice(_records(path, request), count)  # a log may have grown meanwhile
    while chunk := list(islice(records, rows_at_once(len(names)))):
        yield pd.DataFrame([[record.get(key) for key in keys] for record in chunk], columns=names, dtype=object)


def _records(path: Path, request: Request) -> Iterator[dict[str, Any]]:
    with path.open("rb") as stream:
        for number, line in enumerate(stream, start=1):
            if record := _record(line):
                yield record
            elif line.strip() and line.endswith(b"\n"):
                raise UserError(f"Line {number} is not a JSON object of simple values. Fix or remove that line.")
            elif line.strip():
                request.notes.append(f"Skipped the last line ({number}), which is incomplete.")
                return
