"""Each decision as a line of JSON. Unlike a CSV file's, its columns may change when the champion does."""

import json
import math
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import pandas as pd

from ..data.sources.limits import MAX_LINE_BYTES
from ..errors import UserError, require_choice
from ..export.tables.cell_text import exact_text
from ..invocation import option
from ..scoring import StoredModel
from ..scoring.columns import Column, find_column, plain_values
from ..scoring.values import as_fraction, is_percent, read_number
from .bodies import BodyRows, Record
from .follower import ServedVersion
from .line_file import append_lines
from .refusals import Refusal

_PREFIX = "decision."  # keeps our columns apart from an input named grade or time


class DecisionLog:
    def __init__(self, path: Path) -> None:
        require_choice(f"extension for {option('log')}", path.suffix.lower(), [".jsonl"])
        self._path = path.absolute()
        try:
            self.add(b"")
        except OSError as error:
            raise UserError(f"'{path}' cannot be written: {error.strerror}. Change {option('log')}.") from None

    def add(self, lines: bytes) -> None:
        """Append all of one request's lines, or else none and raise `OSError`."""
        append_lines(self._path, lines)


def log_lines(served: ServedVersion, model: StoredModel, rows: BodyRows, decisions: list[Record]) -> bytes:
    """Return a line for each decision, from which a later reader gets the values that `model` has just read."""
    stamp = {"time": datetime.now(UTC).isoformat(timespec="milliseconds"), "version": served.version.number}
    names = [column.name for column in model.inputs]
    numbers = {column.name: column for column in model.known_inputs if not column.nominal and not column.labels}
    records = rows if isinstance(rows, list) else _records_of(rows)
    lines: list[str] = []
    for record, decision in zip(records, decisions, strict=True):
        respelt = {find_column(name, record): name for name in names if name not in record}
        entry = {(name := respelt.get(key, key)): _logged(value, numbers.get(name)) for key, value in record.items()}
        if served.outcomes:
            served.outcomes.set_aside(entry)
        entry |= {_PREFIX + key: as_scalar(value) for key, value in (stamp | decision).items()}
        lines.append(json.dumps(entry) + "\n")
        if len(lines[-1]) > MAX_LINE_BYTES:
            limit = f"{MAX_LINE_BYTES // 2**20} MB"
            raise Refusal(f"Record {len(lines)} would take over {limit} in the log. Send less with it.", status=413)
    return "".join(lines).encode()


def _records_of(frame: pd.DataFrame) -> list[Record]:
    columns = {str(name): plain_values(pd.Index(cells)) for name, cells in frame.items()}
    return [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]


def _logged(value: Any, number_column: Column | None) -> Any:
    """Return an input as it is logged. Requests may differ in their decimal marks, but a file is read with one."""
    scalar = as_scalar(value)
    if not isinstance(scalar, str):
        return scalar
    if number_column and ("." in scalar or "," in scalar or not scalar.isascii()):
        number = read_number(value, number_column.decimal)
        if not math.isnan(number):
            return as_fraction(number) if is_percent(value) and number_column.hundred_percent == 1 else number
    return scalar or None


def as_scalar(value: Any) -> Any:
    if isinstance(value, (str, int)) or (isinstance(value, float) and math.isfinite(value)):
        return value
    return None if pd.isna(value) is True else exact_text(value)
