"""Tables for files that people open in a spreadsheet."""

import re
from typing import Any

import numpy as np
import pandas as pd

from .cell_text import as_texts
from .delimited_lines import first_bytes, joined_lines

# A lone sign or a plain negative number is no formula.
_FORMULA = re.compile(r"\s*(?:[=@]|[-+]\s*\S)|[\t\r]", re.ASCII)
_NUMBER = re.compile(r"\s*[-+]\s?[$€£]?[\d.,' ]*\d(?:[eE][-+]?\d+)?\s?[%$€£]?\s*|--", re.ASCII)
_STARTS_A_FORMULA = np.isin(np.arange(256), list(b"=@+- \t\n\v\f\r"))  # by byte
_MANY_ROWS = 200  # for fewer, pandas is as fast


def _defused(cells: pd.Series) -> pd.Series:
    if cells.dtype.kind in "biufM":
        return cells
    text = as_texts(cells)
    if text.empty:
        return text
    # The patterns are slow, and few texts start as a formula does.
    doubtful = np.flatnonzero(_STARTS_A_FORMULA[first_bytes(text)])
    if not len(doubtful):
        return text
    risky = np.zeros(len(text), dtype=bool)
    risky[doubtful] = [_is_formula(value) for value in text.iloc[doubtful].tolist()]
    return text.mask(risky, "'" + text) if risky.any() else text


def _is_formula(text: str) -> bool:
    return bool(_FORMULA.match(text)) and not _NUMBER.fullmatch(text)


def to_csv(frame: pd.DataFrame, header: bool = True, separator: str = ",") -> bytes:
    """Write a frame as CSV. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    if len(frame) >= _MANY_ROWS and frame.shape[1] > 1 and all(map(_is_simple, frame.dtypes)):
        first_line = to_csv(frame.iloc[:0], separator=separator) if header else b""
        return first_line + joined_lines([_defused(cells) for _, cells in frame.items()], separator)
    safe = pd.DataFrame({j: _defused(frame.iloc[:, j]) for j in range(frame.shape[1])})
    names = _defused(pd.Series(frame.columns, dtype="str")).tolist()
    return safe.to_csv(index=False, header=names if header else False, sep=separator, lineterminator="\n").encode()


def _is_simple(dtype: Any) -> bool:
    """Return whether the fast writer handles this type. Dates and other types are left to pandas."""
    return isinstance(dtype, pd.StringDtype) or dtype in (np.float64, np.int64, np.bool_, np.object_)
