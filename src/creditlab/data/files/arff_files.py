"""Formats that name their own columns: Parquet and ARFF."""

import re
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from ...errors import UserError
from ..limits import check_bytes, check_shape
from .grid import CHUNK_CELLS, column_names
from .request import Request
from .text import open_text


def read_parquet(path: Path) -> Iterator[pd.DataFrame]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with pq.ParquetFile(path) as file:
            about = file.metadata
            check_shape(about.num_rows, about.num_columns)
            check_bytes(sum(about.row_group(i).total_byte_size for i in range(about.num_row_groups)))
            batches = file.iter_batches(CHUNK_CELLS // max(about.num_columns, 1))
            for batch in batches if about.num_rows else [file.schema_arrow.empty_table()]:
                frame = batch.to_pandas(ignore_metadata=True, integer_object_nulls=True)
                yield frame.drop(columns="__index_level_0__", errors="ignore")
    except pa.ArrowException as error:
        raise UserError(f"The Parquet file cannot be read: {error}. Check that it is whole.") from None


def is_arff(start: bytes) -> bool:
    return bool(
        re.match(
            rb"(?:\xef\xbb\xbf|\xff\xfe|\xfe\xff)?\s*+(?:%[^\r\n]*+\s*+)*+@relation\b", start.replace(b"\0", b""), re.I
        )
    )


def read_arff(path: Path, request: Request) -> Iterator[pd.DataFrame]:
    import arff

    try:
        with open_text(path, request.encoding) as stream:
            # The library knows no date type; as text, a date is recognised like any other.
            lines = (
                re.sub(r"(?i)^(\s*@attribute\s+(?:'[^']*'|\"[^\"]*\"|\S+))\s+date\b.*", r"\1 string", line)
                for line in stream
            )
            loaded = arff.load(lines)
    except arff.ArffException as error:
        raise UserError(f"The ARFF file cannot be read: {error} Mend that line.") from None
    frame = pd.DataFrame(loaded["data"], columns=column_names([name for name, _ in loaded["attributes"]], request))
    declared = [
        name for name, (_, kind) in zip(frame.columns, loaded["attributes"], strict=True) if isinstance(kind, list)
    ]
    yield frame.astype(dict.fromkeys(declared, "category"))
