"""A cell as text that loses nothing, for a format that has no type for it."""

import json
from typing import Any

import numpy as np
import pandas as pd


def python_cells(cells: pd.Series) -> list[Any]:
    """Return each cell as its own Python object, and None where it is missing."""
    if isinstance(cells.dtype, pd.ArrowDtype):
        import pyarrow as pa

        return pa.array(cells).to_pylist()
    return cells.astype(object).where(cells.notna(), None).tolist()


def exact_text(value: Any) -> str:
    """Convert a value to text without loss.

    Bytes are hexadecimal, as in PostgreSQL, and lists and mappings are JSON.
    """
    if isinstance(value, bytes):
        return "\\x" + value.hex()
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if isinstance(value, list | tuple | dict):
        return json.dumps(value, default=exact_text, ensure_ascii=False)
    return str(value)


def as_texts(cells: pd.Series) -> pd.Series:
    if isinstance(cells.dtype, pd.StringDtype):
        return cells
    texts = [None if value is None else exact_text(value) for value in python_cells(cells)]
    return pd.Series(texts, index=cells.index, dtype="str")
