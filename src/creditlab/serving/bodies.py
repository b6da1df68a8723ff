"""A request's body in any of MLflow's forms, read by the readers of files.

MLflow's own server makes one frame of a request first. There a lacking key has become a null, and a cell's type
depends on the other cells.
"""

import io
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from ..data.files import Request, joined
from ..data.files.delimited import read_delimited_text
from ..data.files.json_text import Renamer, parse_json
from ..data.files.names import has_doubles, unique_names
from ..data.files.parquet import read_parquet
from ..data.later.reading import ReadingKeys, request_for
from ..display.formats import counted
from ..errors import UserError, require_choice
from ..scoring import StoredModel
from .refusals import Refusal

JSON = "application/json"
CSV = "text/csv"
PARQUET = "application/vnd.apache.parquet"
FORMS = ("dataframe_records", "dataframe_split", "instances", "inputs")
QUERY_KEYS = {
    "data.decimal": "The decimal mark of numbers that are sent as text: . or ,",
    "data.separator": "The separator of a CSV body. It is detected by default.",
    "data.header": "Whether a CSV body has a header: true or false.",
}
_TRUTHS = {"true": True, "false": False}

Record = dict[str, Any]
BodyRows: TypeAlias = list[Record] | pd.DataFrame


@dataclass(frozen=True)
class RequestBody:
    rows: BodyRows
    params: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)  # what the reader skipped or renamed
    comma_separated: bool = False


def reading_keys(query: Mapping[str, str]) -> ReadingKeys:
    """Return the `data.` keys in a request's address, which mean what they do for `predict`."""
    keys: dict[str, Any] = {}
    for key, value in query.items():
        if key.startswith("data."):
            require_choice("key", key, QUERY_KEYS)
            keys[key.removeprefix("data.")] = _TRUTHS.get(value, value) if key == "data.header" else value
    return ReadingKeys(**keys)


def read_body(content: bytes, content_type: str, model: StoredModel, keys: ReadingKeys, most_bytes: int) -> RequestBody:
    """Read the rows for `model`. Rows that a file could not have raise the file's `UserError`."""
    media_type, *parameters = (part.strip() for part in content_type.lower().split(";"))
    if media_type not in (JSON, CSV, PARQUET) or set(parameters) - {"charset=utf-8"}:
        raise Refusal(f"The Content-Type must be {JSON} or {CSV}, in UTF-8, or {PARQUET}.", status=415)
    try:
        if media_type == JSON:
            return _from_json(content, model, keys)
        if media_type == CSV:
            return _from_csv(content, model, keys)
        _limit_cells(content, most_bytes)
    except (ValueError, RecursionError, OSError, pa.ArrowException) as error:
        raise Refusal(f"The body cannot be read as {media_type}: {str(error)[:200]}") from None
    return _from_parquet(content, request_for(model, keys, []))


def _from_json(content: bytes, model: StoredModel, keys: ReadingKeys) -> RequestBody:
    notes: list[str] = []

    def rename(header: Sequence[str]) -> list[str]:
        return unique_names(header, request_for(model, keys, notes))

    body = parse_json(content, rename)
    forms = [form for form in FORMS if form in body] if isinstance(body, dict) else []
    if len(forms) != 1:
        raise Refusal(f"The body must be a JSON object with exactly one of: {', '.join(FORMS)}.")
    [form] = forms
    given = body[form]
    params = body.get("params") or {}
    if not isinstance(params, dict):
        raise Refusal("'params' must be an object, such as {\"reasons\": 3}.")
    if form == "dataframe_split":
        rows = _from_split(given, rename)
    elif form != "dataframe_records" and isinstance(given, dict):
        rows = _from_columns(given)
    elif isinstance(given, list):
        rows = [_as_record(row) for row in given]
    else:
        raise Refusal(f"'{form}' must be a list of records.")
    return RequestBody(rows, params, notes)


def _as_record(row: Any) -> Record:
    """Convert a row to a record. The cells of a bare list are named 0, 1 and so on, as in a frame without names."""
    if isinstance(row, dict):
        return row
    cells = row if isinstance(row, list) else [row]
    return {str(position): cell for position, cell in enumerate(cells)}


def _from_split(split: Any, rename: Renamer) -> list[Record]:
    if not isinstance(split, dict) or not isinstance(split.get("data"), list):
        raise Refusal("'dataframe_split' must be an object with the lists 'columns' and 'data'.")
    if not isinstance(split.get("columns"), list):
        return [_as_record(row) for row in split["data"]]
    names = [str(name) for name in split["columns"]]
    if has_doubles(names):
        names = rename(names)
    records = []
    for number, row in enumerate(split["data"], start=1):
        cells = _as_record(row)
        if not isinstance(row, dict):
            if len(cells) != len(names):
                raise Refusal(f"Row {number} has {counted(len(cells), 'value')} for {counted(len(names), 'column')}.")
            cells = dict(zip(names, cells.values(), strict=True))
        records.append(cells)
    return records


def _from_columns(columns: dict[str, Any]) -> list[Record]:
    """Convert a list for each column to records. A single value applies to every row."""
    lengths = {len(cells) for cells in columns.values() if isinstance(cells, list)} or {1}
    if len(lengths) > 1:
        raise Refusal("The columns differ in length. Give each a value, or null, for every row.")
    return [
        {name: cells[row] if isinstance(cells, list) else cells for name, cells in columns.items()}
        for row in range(lengths.pop())
    ]


def _from_csv(content: bytes, model: StoredModel, keys: ReadingKeys) -> RequestBody:
    request = request_for(model, keys, [])
    if request.header is False and keys.header is None:
        request.header = True  # a body names its columns 1, 2 and so on, even if the training file did not
    request.by_position = True
    stream = io.StringIO(content.decode("utf-8-sig"), newline="")
    frame = _whole(read_delimited_text(stream, request, object))  # Arrow's columns would cost more than a few rows do
    rows = [dict(zip(frame.columns.tolist(), frame.to_numpy()[0], strict=True))] if len(frame) == 1 else frame
    return RequestBody(rows, notes=request.notes, comma_separated=request.separator == ",")


def _whole(chunks: Iterable[pd.DataFrame]) -> pd.DataFrame:
    first, *others = chunks
    return joined([first, *others]) if others else first


def _limit_cells(content: bytes, most_cells: int) -> None:
    """Refuse a Parquet body with too many cells, since a small file can unpack to any size."""
    described = pq.read_metadata(io.BytesIO(content))
    if described.num_rows * described.num_columns > most_cells:
        raise Refusal(f"The table has over {most_cells:,} cells. Send fewer rows at a time.", status=413)


def _from_parquet(content: bytes, request: Request) -> RequestBody:
    request.scoring = False  # the rows are not written out again, and NumPy's types are quicker to score
    with tempfile.TemporaryDirectory(prefix="creditlab-") as folder:
        path = Path(folder) / "body.parquet"
        path.write_bytes(content)
        try:
            return RequestBody(_whole(read_parquet(path, request)), notes=request.notes)
        except OSError as error:  # Arrow's type for a damaged page
            raise UserError(f"The Parquet body cannot be read: {error}. Check that it is complete.") from None
