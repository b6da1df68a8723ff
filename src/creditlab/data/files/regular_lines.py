"""Reading delimited lines with Arrow's parser, which is several times faster than Python's, where both agree."""

from collections.abc import Callable, Sequence
from typing import Any

import pandas as pd

from .grid import Layout


def read_regular(lines: Sequence[str], separator: str, layout: Layout) -> pd.DataFrame | None:
    """Return a row of texts for each line, or None if any line needs the line-by-line reader."""
    import pyarrow as pa
    from pyarrow import csv

    if separator == " " or not separator.isascii() or lines[0].startswith("\N{BYTE ORDER MARK}"):
        return None
    content = "".join(lines).encode()
    try:
        table = csv.read_csv(
            pa.py_buffer(content),
            csv.ReadOptions(column_names=layout.names, use_threads=False, block_size=len(content) + 1),
            csv.ParseOptions(delimiter=separator, newlines_in_values=True),
            csv.ConvertOptions(column_types=dict.fromkeys(layout.names, pa.large_string()), check_utf8=False),
        )
    except pa.ArrowInvalid:
        return None
    if len(table) != len(lines) or _is_irregular(table.columns, layout.header):
        return None
    return pd.DataFrame(
        {name: pd.array(cells, dtype="str") for name, cells in zip(layout.names, table.columns, strict=True)}
    )


def _is_irregular(columns: list[Any], header: list[Any] | None) -> bool:
    """Return whether there is an unclosed quote, a space before a field, an empty row or a repeated header."""
    import pyarrow.compute as pc

    def in_some_row(holds: Callable[[int], Any], width: int) -> bool:
        rows: Any = True
        for j in range(width):
            rows = pc.and_(rows, holds(j))
            if not pc.any(rows).as_py():
                return False
        return True

    if columns[-1][-1].as_py().endswith(("\n", "\r")):
        return True
    if any(pc.any(pc.starts_with(cells, " ")).as_py() for cells in columns):
        return True
    if in_some_row(lambda j: pc.equal(pc.utf8_trim_whitespace(columns[j]), ""), len(columns)):
        return True
    return header is not None and in_some_row(lambda j: pc.equal(columns[j], header[j]), min(len(header), len(columns)))
