"""A request's body in any of MLflow's forms. Each record is read by itself.

MLflow's own server makes one frame of a request first. There a lacking key has become a null, and a cell's type
depends on the other cells.
"""

import io
import json
import re
from dataclasses import dataclass, field
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from .refusals import Refusal

JSON = "application/json"
CSV = "text/csv"
PARQUET = "application/vnd.apache.parquet"
FORMS = ("dataframe_records", "dataframe_split", "instances", "inputs")
_DECIMAL_NUMBER = re.compile(r"-?\d+\.\d+")
_TRUTHS = {"true": True, "false": False}

Record = dict[str, Any]


@dataclass(frozen=True)
class RequestBody:
    rows: list[Record] | pd.DataFrame  # a frame where the columns have types of their own
    params: dict[str, Any] = field(default_factory=dict)


def read_body(content: bytes, content_type: str, most_bytes: int) -> RequestBody:
    media_type, *parameters = (part.strip() for part in content_type.lower().split(";"))
    if media_type not in (JSON, CSV, PARQUET) or set(parameters) - {"charset=utf-8"}:
        raise Refusal(f"The Content-Type must be {JSON} or {CSV}, in UTF-8, or {PARQUET}.", status=415)
    try:
        if media_type == JSON:
            return _from_json(json.loads(content))
        return _from_csv(content) if media_type == CSV else _from_parquet(content, most_bytes)
    except (ValueError, RecursionError, OSError, pa.ArrowException) as error:
        raise Refusal(f"The body cannot be read as {media_type}: {str(error)[:200]}") from None


def _from_json(request: Any) -> RequestBody:
    forms = [form for form in FORMS if form in request] if isinstance(request, dict) else []
    if len(forms) != 1:
        raise Refusal(f"The body must be a JSON object with exactly one of: {', '.join(FORMS)}.")
    [form] = forms
    given = request[form]
    params = request.get("params") or {}
    if not isinstance(params, dict):
        raise Refusal("'params' must be an object, such as {\"reasons\": 3}.")
    if form == "dataframe_split":
        return RequestBody(_from_split(given), params)
    if form != "dataframe_records" and isinstance(given, dict):
        return RequestBody(_from_columns(given), params)
    if not isinstance(given, list):
        raise Refusal(f"'{form}' must be a list of records.")
    return RequestBody([_as_record(row) for row in given], params)


def _as_record(row: Any) -> Record:
    """Convert a row to a record. The cells of a bare list are named 0, 1 and so on, as in a frame without names."""
    if isinstance(row, dict):
        return row
    cells = row if isinstance(row, list) else [row]
    return {str(position): cell for position, cell in enumerate(cells)}


def _from_split(split: Any) -> list[Record]:
    if not isinstance(split, dict) or not isinstance(split.get("data"), list):
        raise Refusal("'dataframe_split' must be an object with the lists 'columns' and 'data'.")
    if not isinstance(split.get("columns"), list):
        return [_as_record(row) for row in split["data"]]
    names = [str(name) for name in split["columns"]]
    if len(set(names)) < len(names):
        raise Refusal("A name appears twice in 'columns'. Remove or rename one.")
    records = []
    for number, row in enumerate(split["data"], start=1):
        cells = _as_record(row)
        if not isinstance(row, dict):
            if len(cells) != len(names):
                raise Refusal(f"Row {number} has {len(cells)} values for {len(names)} columns.")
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


def _from_csv(content: bytes) -> RequestBody:
    """Read a CSV body, with the model's words for missing and not pandas'. The decimal mark is the point."""
    cells = pd.read_csv(io.BytesIO(content), dtype=object, keep_default_na=False, na_values=[""])
    return RequestBody([{str(name): _typed(cell) for name, cell in row.items()} for row in cells.to_dict("records")])


def _typed(cell: Any) -> Any:
    if not isinstance(cell, str):
        return None
    return float(cell) if _DECIMAL_NUMBER.fullmatch(cell) else _TRUTHS.get(cell.lower(), cell)


def _from_parquet(content: bytes, most_bytes: int) -> RequestBody:
    """Read a Parquet body. A small file can unpack to any size, so its number of cells is limited too."""
    described = pq.read_metadata(io.BytesIO(content))
    if described.num_rows * described.num_columns > most_bytes:
        raise Refusal(f"The table has over {most_bytes:,} cells. Send fewer rows at a time.", status=413)
    return RequestBody(pd.read_parquet(io.BytesIO(content)))
