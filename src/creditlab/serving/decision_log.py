"""Each decision as a line of JSON. Unlike a CSV file's, its columns may change when the champion does."""

import json
import math
import os
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import pandas as pd

from ..errors import UserError, require_choice
from ..export.tables.cell_text import exact_text
from ..invocation import option
from ..scoring.columns import find_column, plain_values
from .bodies import Record
from .follower import ServedVersion

_PREFIX = "decision."  # keeps our columns apart from an input named grade or time


class DecisionLog:
    def __init__(self, path: Path) -> None:
        require_choice(f"extension for {option('log')}", path.suffix.lower(), [".jsonl"])
        self._path = path.absolute()
        try:
            self._append(b"")
        except OSError as error:
            raise UserError(f"'{path}' cannot be written: {error.strerror}. Change {option('log')}.") from None

    def add(self, served: ServedVersion, rows: list[Record] | pd.DataFrame, decisions: list[Record]) -> None:
        stamp = {"time": datetime.now(UTC).isoformat(timespec="milliseconds"), "version": served.version.number}
        names = [column.name for column in served.model.inputs]
        records = rows if isinstance(rows, list) else _records_of(rows)
        lines = []
        for record, decision in zip(records, decisions, strict=True):
            respelt = {find_column(name, record): name for name in names if name not in record}
            entry = {respelt.get(key, key): value for key, value in record.items()}
            entry |= {_PREFIX + name: value for name, value in (stamp | decision).items()}
            lines.append(json.dumps({name: _as_scalar(value) for name, value in entry.items()}) + "\n")
        self._append("".join(lines).encode())

    def _append(self, content: bytes) -> None:
        """Append in one write, so that workers' lines do not mix. The file is opened each time to allow rotation."""
        with open(self._path, "ab", buffering=0, opener=_for_owner_only) as stream:
            if stream.write(content) != len(content):
                raise OSError("the disk took only part of a line")


def _for_owner_only(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def _records_of(frame: pd.DataFrame) -> list[Record]:
    columns = {str(name): plain_values(pd.Index(cells)) for name, cells in frame.items()}
    return [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]


def _as_scalar(value: Any) -> Any:
    if isinstance(value, str | int) or (isinstance(value, float) and math.isfinite(value)):
        return value
    return None if pd.isna(value) is True else exact_text(value)
