"""Records as a frame, each matched to the model's columns by itself."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from .columns import BadInput, find_column
from .values import name_key


def frame_of_records(records: Sequence[Mapping[str, Any]], names: Sequence[str]) -> pd.DataFrame:
    """Build a frame of the columns `names` from records. Cells keep their own types, which pandas would unify."""
    keys_by_layout: dict[tuple[str, ...], list[Any]] = {}
    cells = np.empty((len(records), len(names)), dtype=object)
    for row, record in enumerate(records):
        layout = tuple(record)
        if layout not in keys_by_layout:
            keys_by_layout[layout] = matching_keys(layout, names, f"Record {row + 1}")
        for j, key in enumerate(keys_by_layout[layout]):
            cells[row, j] = unwrapped(record[key])
    return pd.DataFrame(cells, columns=list(names), dtype=object)


def matching_keys(present: Sequence[str], names: Sequence[str], record: str) -> list[Any]:
    """Return the key in `present` for each of `names`. `record` names the record in the error for a missing key."""
    keys = [find_column(name, present) for name in names]
    absent = [f"'{name}'" for name, key in zip(names, keys, strict=True) if key is None]
    if absent:
        raise BadInput(f"{record} lacks the column {', '.join(absent)}. Add it; its value may be null.")
    return keys


def unwrapped(value: Any) -> Any:
    """Unwrap a value from the array in which MLflow puts each value of a request, even a null."""
    if not isinstance(value, np.ndarray):
        return value
    return [unwrapped(item) for item in value] if value.ndim else value[()]


def with_spellings_joined(rows: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    """Merge the columns that MLflow makes when records spell one key in several ways."""
    spellings: dict[str, list[Any]] = {}
    for label in rows.columns:
        spellings.setdefault(name_key(label), []).append(label)
    for name in names:
        labels = [label for label in spellings.get(name_key(name), []) if label == name or label not in names]
        if len(set(labels)) == len(labels) > 1 and rows[labels].notna().sum(axis=1).max() <= 1:
            joined = rows[labels].astype(object).bfill(axis=1).iloc[:, 0]
            rows = rows.drop(columns=labels).assign(**{name: joined})
    return rows
