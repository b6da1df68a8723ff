"""Reading Parquet, as one file or a folder of parts."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import pandas as pd

from ...errors import UserError, listing
from ..sources.limits import check_bytes, check_shape
from .grid import CHUNK_BYTES, CHUNK_CELLS, column_names, rows_at_once
from .request import Request

MAGIC = b"PAR1"
_NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"
_LEAST_CELL_BYTES = 2  # as in a text file
# Such a table keeps its deleted and replaced rows in its Parquet files, and only its log tells which are current.
_TABLE_LOGS = {"_delta_log": "a Delta Lake", ".hoodie": "a Hudi", "metadata/*.metadata.json*": "an Iceberg"}


def read_parquet(path: Path, request: Request) -> Iterator[pd.DataFrame]:
    import pandas.core.arrays.arrow.extension_types  # noqa: F401  (teaches Arrow pandas' periods and intervals)
    import pyarrow as pa

    parts = _parts(path) if path.is_dir() else {path: {}}
    try:
        schemas = [_schema(part) for part in parts]
        batch_rows = rows_at_once(len(schemas[0]) or 1) if request.streaming else _rows_at_once(list(parts))
        _require_same_columns({part: schema.names for part, schema in zip(parts, schemas, strict=True)})
        schema = schemas[0] if len(parts) == 1 else pa.unify_schemas(schemas, promote_options="permissive")
        names = column_names(schema.names, request)
        unpacked = 0
        for part, partition in parts.items():
            with _opened(part) as file:
                batches = file.iter_batches(batch_rows) if file.metadata.num_rows else [file.schema_arrow.empty_table()]
                for batch in batches:
                    unpacked += sum(column.nbytes for column in batch.columns if not pa.types.is_primitive(column.type))
                    check_bytes(0 if request.streaming else unpacked)
                    alike = batch if len(parts) == 1 else batch.select(schema.names).cast(schema)
                    frame = _frame(alike.rename_columns(names), schema, request)
                    yield frame.assign(**{key: value for key, value in partition.items() if key not in names})
    except pa.ArrowException as error:
        raise UserError(f"The Parquet file cannot be read: {error}. Check that it is complete.") from None


def parquet_parts(path: Path) -> list[Path]:
    """Return the Parquet files that a file or a folder stands for. A file in another format has none."""
    if path.is_dir():
        return list(_parts(path))
    with path.open("rb") as stream:
        return [path] if stream.read(len(MAGIC)) == MAGIC else []


def _opened(part: Path) -> Any:
    import pyarrow.parquet as pq

    # In nanoseconds, which is the default, the 9999-12-31 of Spark and Hive would wrap around to 1816.
    return pq.ParquetFile(part, coerce_int96_timestamp_unit="us")


def _schema(part: Path) -> Any:
    with _opened(part) as file:
        return file.schema_arrow


def _refuse_logged_table(folder: Path) -> None:
    """Refuse a folder that is a Delta Lake, Hudi or Iceberg table, lies in one, or holds one."""
    above = folder.resolve().parents
    for log, kind in _TABLE_LOGS.items():
        if any(chain(folder.rglob(log), *(parent.glob(log) for parent in above))):
            raise UserError(
                f"'{folder}' has the files of {kind} table, which include deleted and replaced rows. "
                "Save the current table as Parquet, or read it with data.url and data.query."
            )


def _parts(folder: Path) -> dict[Path, dict[str, str | None]]:
    """Return each part's path, with the column values that folders named like `year=2024` give it."""
    _refuse_logged_table(folder)
    parts = {}
    for file in sorted(folder.rglob("*")):
        steps = file.relative_to(folder).parts
        if not file.is_file() or any(step.startswith((".", "_")) for step in steps):
            continue
        with file.open("rb") as stream:
            if stream.read(4) != MAGIC:
                raise UserError(f"'{file}' is not Parquet, so its folder cannot be read. Move it, or name one file.")
        pairs = (unquote(step).split("=", 1) for step in steps[:-1] if "=" in step)
        parts[file] = {key: None if value == _NULL_PARTITION else value for key, value in pairs}
    if not parts:
        raise UserError(f"The folder '{folder}' has no Parquet files. Name a file.")
    _require_same_columns({part: list(partition) for part, partition in parts.items()})
    return parts


def _require_same_columns(names: dict[Path, list[str]]) -> None:
    first = next(iter(names))
    for part, own in names.items():
        if differing := set(own) ^ set(names[first]):
            raise UserError(f"'{first}' and '{part}' differ in the columns {listing(sorted(differing))}. Remove one.")


def _rows_at_once(parts: list[Path]) -> int:
    """Return the rows per chunk. Refuse parts that together exceed the limits, before unpacking."""
    import pyarrow.parquet as pq

    rows = columns = size = 0
    for part in parts:
        metadata = pq.read_metadata(part)
        rows += metadata.num_rows
        columns = max(columns, metadata.num_columns)
        check_shape(rows, columns)
        for piece in _unpacked_sizes(part, metadata):
            size += piece
            check_bytes(size)
    return max(min(CHUNK_CELLS // max(columns, 1), CHUNK_BYTES * rows // max(size, 1)), 1)


def _unpacked_sizes(part: Path, metadata: Any) -> Iterator[int]:
    """Yield sizes that add up to the part's unpacked size. Its metadata counts a repeated text only once."""
    for j in range(metadata.num_columns):
        pieces = [metadata.row_group(group).column(j) for group in range(metadata.num_row_groups)]
        cell_bytes = max(metadata.schema.column(j).length, _LEAST_CELL_BYTES)
        stated = sum(max(piece.total_uncompressed_size, cell_bytes * piece.num_values) for piece in pieces)
        yield stated
        encodings = " ".join(encoding for piece in pieces for encoding in piece.encodings)
        if "DICTIONARY" in encodings and "DELTA" not in encodings and pieces[0].physical_type == "BYTE_ARRAY":
            yield -stated
            yield from _text_sizes(part, metadata.schema.column(j).path)


def _text_sizes(part: Path, column: str) -> Iterator[int]:
    import pyarrow as pa
    import pyarrow.compute as pc
    import pyarrow.parquet as pq

    with pq.ParquetFile(part, read_dictionary=[column]) as file:
        for batch in file.iter_batches(columns=[column]):
            texts = batch.column(0)
            while pa.types.is_nested(texts.type):
                texts = texts.field(0) if pa.types.is_struct(texts.type) else texts.values
            if pa.types.is_dictionary(texts.type):
                yield pc.sum(pc.binary_length(texts.dictionary).take(texts.indices)).as_py() or 0
            else:
                yield texts.nbytes


def _frame(batch: Any, schema: Any, request: Request) -> pd.DataFrame:
    mapper = _exact_dtype if request.scoring else None
    frame = batch.to_pandas(ignore_metadata=True, integer_object_nulls=True, types_mapper=mapper)
    frame = frame.drop(columns="__index_level_0__", errors="ignore")
    if request.scoring:
        return frame
    # Parquet keeps categories of text only; pandas notes the others.
    described = (schema.pandas_metadata or {}).get("columns", [])
    categories = [column["field_name"] for column in described if column.get("pandas_type") == "categorical"]
    return frame.astype({name: "category" for name in categories if name in frame})


def _exact_dtype(arrow_type: Any) -> pd.ArrowDtype | None:
    import pyarrow as pa

    pandas_has_it = pa.types.is_dictionary(arrow_type) or isinstance(arrow_type, pa.ExtensionType)
    return None if pandas_has_it else pd.ArrowDtype(arrow_type)
