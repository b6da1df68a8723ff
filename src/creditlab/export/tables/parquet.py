"""Scored rows as Parquet, in which each column keeps its type."""

import datetime
import pickle
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd

from ...scoring.values import PercentCell
from .cell_text import as_texts, python_cells

_EXACT_AS_FLOAT = 2**53


def write_parquet(path: Path, chunks: Iterable[pd.DataFrame]) -> None:
    """Write chunks as Parquet. A later chunk may widen a column's type, so all are read before any is written."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    types: dict[str, list[Any]] = {}
    gappy: set[str] = set()
    with tempfile.TemporaryFile(dir=path.parent) as spool:
        pieces = 0
        for chunk in chunks:
            arrays = {str(name): _array(cells) for name, cells in chunk.items()}
            for name, array in arrays.items():
                types.setdefault(name, []).append(_type_of(array))
            gappy.update(name for name, array in arrays.items() if array.null_count)
            pickle.dump(arrays, spool)
            pieces += 1
        schema = _with_pandas_notes(pa.schema({name: _common(own) for name, own in types.items()}), gappy)
        spool.seek(0)
        with pq.ParquetWriter(path, schema) as writer:
            for _ in range(pieces):
                arrays = pickle.load(spool)
                writer.write_table(pa.table([_cast(arrays[one.name], one.type) for one in schema], schema=schema))


def _array(cells: pd.Series) -> Any:
    """Convert cells to an Arrow array. Cells of several types become text, unless one type holds them all."""
    import pyarrow as pa

    if cells.dtype != object:
        return pa.array(cells)
    values = [value.fraction if isinstance(value, PercentCell) else value for value in python_cells(cells)]
    # A workbook's empty cell is an empty text.
    filled = [None if isinstance(value, str) and not value else value for value in values]
    kinds = set(map(type, filled)) - {type(None)}
    if kinds == {datetime.date, datetime.datetime}:
        return pa.array(pd.to_datetime(filled))
    if kinds == {int, float} or (len(kinds) == 1 and kinds not in ({str}, {dict})):
        with suppress(pa.ArrowException, OverflowError):
            return pa.array(filled)
    return pa.array(as_texts(cells))


def _type_of(array: Any) -> tuple[Any, str]:
    """Return an array's type and a note: "blank" if it is empty, "long" if a float could not hold its integers."""
    import pyarrow as pa
    import pyarrow.compute as pc

    if array.null_count == len(array) or (pa.types.is_large_string(array.type) and _all_empty(array)):
        return array.type, "blank"
    is_long = pa.types.is_integer(array.type) and max(map(abs, pc.min_max(array).as_py().values())) > _EXACT_AS_FLOAT
    return array.type, "long" if is_long else ""


def _all_empty(texts: Any) -> bool:
    import pyarrow.compute as pc

    return not pc.max(pc.binary_length(texts)).as_py()


def _common(seen: list[tuple[Any, str]]) -> Any:
    import pyarrow as pa

    types = [arrow_type for arrow_type, note in seen if note != "blank"] or [seen[0][0]]
    if any(map(pa.types.is_timestamp, types)):
        types = [arrow_type for arrow_type in types if not pa.types.is_date(arrow_type)]
    with suppress(pa.ArrowException):
        schemas = [pa.schema({"one": arrow_type}) for arrow_type in types]
        common = pa.unify_schemas(schemas, promote_options="permissive").field(0).type
        if not (pa.types.is_floating(common) and any(note == "long" for _, note in seen)):
            return common
    return pa.large_string()


def _cast(array: Any, wanted: Any) -> Any:
    import pyarrow as pa

    if array.type == wanted:
        return array
    if pa.types.is_large_string(wanted):
        return pa.array(as_texts(pd.Series(array, dtype=pd.ArrowDtype(array.type))))
    return pa.nulls(len(array), wanted) if _type_of(array)[1] == "blank" else array.cast(wanted)


def _with_pandas_notes(schema: Any, gappy: set[str]) -> Any:
    """Add pandas metadata, without which pandas reads integers with gaps as floats and loses digits."""
    import pyarrow as pa

    whole = [one for one in schema if one.name in gappy and pa.types.is_integer(one.type)]
    nullable = pd.DataFrame({one.name: pd.array(pa.array([], one.type).to_numpy()) for one in whole})
    return schema.with_metadata(pa.Schema.from_pandas(nullable, preserve_index=False).metadata) if whole else schema
