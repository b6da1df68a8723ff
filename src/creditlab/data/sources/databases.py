"""Reading the rows of a SQL query, through SQLAlchemy."""

import os
import pickle
import tempfile
from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from ...errors import UserError
from ..files.grid import CHUNK_BYTES, CHUNK_CELLS, column_names
from ..files.request import Request
from .connections import QueryStopped, parse_address, read_only_connection
from .limits import check_bytes, check_shape

URL_VARIABLE = "CREDITLAB_DATA_URL"
_FIRST_ROWS = 20  # whose size tells how many to fetch at once
_NONE = type(None)
_DTYPES = {
    frozenset({int}): "int64",
    frozenset({bool}): "bool",
    frozenset({float}): "float64",
    frozenset({float, _NONE}): "float64",
    frozenset({str}): "str",
    frozenset({str, _NONE}): "str",
}


def read_query(url: str | None, query: str, request: Request) -> Iterator[pd.DataFrame]:
    """Yield the result of a query in one or more chunks.

    The whole result first goes to a temporary file. That way a result past the limits is refused before it fills the
    memory, and no transaction stays open while rows are scored.
    """
    with tempfile.TemporaryFile() as spool:
        pieces = rows = 0
        for chunk in _fetch(url, query, request):
            pickle.dump(chunk, spool)
            pieces += 1
            rows += len(chunk)
            if not request.streaming:
                check_shape(rows=rows)
                check_bytes(spool.tell())
        spool.seek(0)
        for _ in range(pieces):
            yield pickle.load(spool)


def _fetch(url: str | None, query: str, request: Request) -> Iterator[pd.DataFrame]:
    url = url or os.environ.get(URL_VARIABLE)
    if not url:
        raise UserError(f"data.query needs the database's address, in data.url or the variable {URL_VARIABLE}.")
    try:
        with read_only_connection(parse_address(url, "data.url")) as connection:
            result = connection.execution_options(stream_results=True).exec_driver_sql(query)
            yield from _chunks(result, column_names(list(result.keys()), request))
    except QueryStopped as error:
        raise UserError(f"The query failed: {error}. Check data.url and data.query.") from None


def _chunks(result: Any, names: list[str]) -> Iterator[pd.DataFrame]:
    size = _FIRST_ROWS
    while True:
        rows = result.fetchmany(size)
        columns = zip(*rows, strict=True) if rows else [()] * len(names)
        chunk = pd.DataFrame({name: _cells(values) for name, values in zip(names, columns, strict=True)})
        yield chunk
        if len(rows) < size:
            return
        row_bytes = chunk.tail(_FIRST_ROWS).memory_usage(deep=True).sum() / _FIRST_ROWS
        size = max(min(20 * size, CHUNK_CELLS // len(names), int(CHUNK_BYTES / row_bytes)), 1)


def _cells(values: Sequence[Any]) -> pd.Series:
    """Return one column. Decimals, and integers with missing values, stay Python objects so that no digit is lost."""
    types = frozenset(map(type, values))
    if memoryview in types:
        values = [None if value is None else bytes(value) for value in values]
    return pd.Series(values, dtype=_DTYPES.get(types, object))
