"""Delimited text as pandas would write it, with the fields joined by Arrow instead of one by one."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

_TEXT = pa.large_string()


def joined_lines(columns: Sequence[pd.Series], separator: str) -> bytes:
    """Join at least two non-empty columns of texts, doubles, integers or booleans into delimited lines."""
    fields = [_quoted(_texts(cells).fill_null(""), separator) for cells in columns]
    fields[-1] = _concatenated(fields[-1], "\n")
    return _characters(pc.binary_join_element_wise(*fields, pa.scalar(separator, _TEXT))).tobytes()


def first_bytes(texts: pd.Series) -> np.ndarray:
    """Return the first UTF-8 byte of each text, or 0 for an empty or missing one."""
    array = _texts(texts).fill_null("")
    bounds = _bounds(array)
    filled = np.diff(bounds) > 0
    first = np.zeros(len(array), dtype=np.uint8)
    first[filled] = _characters(array)[bounds[:-1][filled] - bounds[0]]
    return first


def _texts(cells: pd.Series) -> Any:
    if isinstance(cells.dtype, pd.StringDtype):
        return pa.table({"text": cells})["text"].cast(_TEXT).combine_chunks()
    values = cells.to_numpy()
    # By their bits, since as numbers 0.0 and -0.0 would be one. Each distinct value is spelled once.
    positions, bits = pd.factorize(values.view(f"u{values.itemsize}"))
    distinct = np.asarray(bits).view(values.dtype)
    return pa.array(list(map(repr, distinct.tolist())), _TEXT, mask=pd.isna(distinct)).take(positions)


def _quoted(texts: Any, separator: str) -> Any:
    marks = '"\r\n' + separator
    characters = _characters(texts).tobytes()
    if not any(mark.encode() in characters for mark in marks):
        return texts
    quoted = _concatenated('"', pc.replace_substring(texts, '"', '""'), '"')
    return pc.if_else(pc.match_substring_regex(texts, f"[{marks}]"), quoted, texts)


def _concatenated(*parts: Any) -> Any:
    """Concatenate arrays of texts and single texts, row by row."""
    typed = [pa.scalar(part, _TEXT) if isinstance(part, str) else part for part in (*parts, "")]
    return pc.binary_join_element_wise(*typed)


def _bounds(texts: Any) -> np.ndarray:
    """Return where each text starts in the array's character buffer, and where the last one ends."""
    return np.frombuffer(texts.buffers()[1], np.int64, count=texts.offset + len(texts) + 1)[texts.offset :]


def _characters(texts: Any) -> np.ndarray:
    """Return the bytes of all the texts, one after another."""
    bounds = _bounds(texts)
    return np.frombuffer(texts.buffers()[2] or b"", np.uint8)[bounds[0] : bounds[-1]]
