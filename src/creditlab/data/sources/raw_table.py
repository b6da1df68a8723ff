"""Reading a built-in data set, a file or a query into one frame of raw cells."""

import re
from collections.abc import Generator, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from ...config import DataConfig
from ...errors import UserError
from ..files import Request, joined, read_chunks
from ..files.grid import column_names
from .builtin import load_builtin
from .databases import read_query
from .limits import check_shape


@dataclass(frozen=True)
class RawTable:
    frame: pd.DataFrame  # the index is the position in the data as read
    request: Request  # with what the reader found and noted


def read_source(data: DataConfig, frame: pd.DataFrame | None = None, wanted: Sequence[str] = ()) -> RawTable:
    """Return `frame` if it is given, and otherwise read the built-in data, file or query that `data` names.

    The header is the row with the target's name, or else with the names in `wanted`.
    """
    request = Request(wanted=list(wanted) or [data.target or ""], **data.file_keys())
    if frame is None:
        frame = _read(data, request)
    else:
        frame = frame.set_axis(column_names(list(frame.columns), request), axis=1)
    check_shape(*frame.shape)
    return RawTable(frame.reset_index(drop=True), request)


def _read(data: DataConfig, request: Request) -> pd.DataFrame:
    if data.builtin and data.path:
        raise UserError(f"data.path cannot be used with data={data.builtin}. Add data=file to read your own file.")
    if data.builtin and (data.query or data.url):
        raise UserError(f"A query cannot be used with data={data.builtin}. Add data=sql to read from a database.")
    if data.builtin:
        return load_builtin(data.builtin)
    return joined(source_chunks(data, request))


def source_chunks(data: DataConfig, request: Request) -> Generator[pd.DataFrame, None, None]:
    """Yield the file or the query that `data` names, in one or more chunks."""
    if data.path and data.query:
        raise UserError("Give data.path or data.query, not both.")
    if not data.path and not data.query:
        raise UserError("data=file needs data.path=FILE, and data=sql needs data.url=URL and data.query=SQL.")
    if data.query:
        yield from read_query(data.url, data.query, request)
    else:
        yield from read_chunks(Path(str(data.path)).expanduser(), request)


def source_name(data: DataConfig) -> str:
    """Return `data.name`, or else the file's stem or the query's first table."""
    if data.name is not None:
        if not data.name.strip() or re.search(r"[/:]", data.name):
            raise UserError(f"data.name='{data.name}' is not a valid model name. Choose a name without / or :.")
        return data.name
    if data.query:
        table = re.search(r"(?i)\bfrom\s+(?:[\"`\[]?\w+[\"`\]]?\.)*[\"`\[]?(\w+)", data.query)
        return table[1] if table else "query"
    return Path(re.sub(r"(?i)\.(gz|zip)$", "", data.path or "data")).stem.replace(":", "_") or "data"
