"""Reading JSON Lines: one flat object on each line, as in the service's decision log."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from ...display.formats import counted
from ...errors import UserError
from ...scoring.values import name_key
from ..sources.limits import MAX_COLUMNS
from .grid import column_names, rows_at_once
from .json_text import Renamer, parse_json
from .names import unique_names
from .request import Request
from .text import check_lines

_FLAT_START = re.compile(rb'(?:\xef\xbb\xbf)?\{\s*"(?!(?:[^"\\]|\\.)*"\s*:\s*[\[{])')
_LONG_LINE = 2**15  # bytes; its end may lie beyond those by which a format is recognised
_RARE = 0.01  # of the lines


def is_json_lines(start: bytes) -> bool:
    line, ending, _ = start.partition(b"\n")
    if not ending and len(line) > _LONG_LINE:
        return _FLAT_START.match(line) is not None
    return _record(line, list) is not None


def _record(line: bytes, rename: Renamer) -> dict[str, Any] | None:
    try:
        record = parse_json(line, rename)
    except (ValueError, RecursionError):
        return None
    is_flat = isinstance(record, dict) and {list, dict}.isdisjoint(map(type, record.values()))
    return record if is_flat and record else None


def read_json_lines(path: Path, request: Request) -> Iterator[pd.DataFrame]:
    """Yield the table in chunks. Any line may add a key, so the file is read twice; an absent key is missing."""
    with path.open("rb") as stream:
        check_lines(stream, request.streaming)
    layouts = Counter(tuple(record) for record in _records(path, request))
    column_of = _columns_of_keys(layouts)
    columns = list(dict.fromkeys(column_of.values()))
    if request.scoring and len(columns) > MAX_COLUMNS:
        columns = _without_rare(column_of, layouts, request)
    names = column_names(columns, request)
    positions = {column: j for j, column in enumerate(columns)}
    position_of = {key: positions[column] for key, column in column_of.items() if column in positions}

    def row_of(record: dict[str, Any]) -> list[Any]:
        row = [None] * len(names)
        for key, value in record.items():
            if key in position_of:
                row[position_of[key]] = value
        return row

    rows = map(row_of, islice(_records(path, request), layouts.total()))  # a log may have grown meanwhile
    while chunk := list(islice(rows, rows_at_once(len(names)))):
        yield pd.DataFrame(chunk, columns=names, dtype=object)


def _columns_of_keys(layouts: Counter[tuple[str, ...]]) -> dict[str, str]:
    """Return each key's column. Spellings of a name share one, as over REST, unless some line has two of them."""
    shared = {key: name_key(key) for layout in layouts for key in layout}
    apart = {name for layout in layouts for name, count in Counter(map(shared.get, layout)).items() if count > 1}
    first: dict[str, str] = {}
    return {key: key.strip() if name in apart else first.setdefault(name, key) for key, name in shared.items()}


def _without_rare(column_of: dict[str, str], layouts: Counter[tuple[str, ...]], request: Request) -> list[str]:
    """Return the model's columns and the most common others, so that a few odd requests cannot spoil a whole log."""
    lines = Counter[str]()
    for layout, count in layouts.items():
        lines.update({column_of[key]: count for key in layout})
    wanted = set(map(name_key, request.wanted))
    own = [column for column in lines if name_key(column) in wanted]
    common = [column for column, count in lines.most_common() if count >= _RARE * layouts.total()]
    kept = set(islice(dict.fromkeys([*own, *common] or lines), MAX_COLUMNS))
    request.notes.append(
        f"Left out {counted(len(lines) - len(kept), 'rare key')} that the model does not use, "
        f"since a table can have {MAX_COLUMNS:,} columns."
    )
    return [column for column in lines if column in kept]


def _records(path: Path, request: Request) -> Iterator[dict[str, Any]]:
    rename = partial(unique_names, request=replace(request, notes=[]))  # it would note a renamed key for every line
    with path.open("rb") as stream:
        for number, line in enumerate(stream, start=1):
            if record := _record(line, rename):
                yield record
            elif line.strip() and line.endswith(b"\n"):
                raise UserError(f"Line {number} is not a JSON object of simple values. Fix or remove that line.")
            elif line.strip():
                request.notes.append(f"Skipped the last line ({number}), which is incomplete.")
                return
