"""Reading SAS, Stata and SPSS files through pyreadstat. The whole file is held in memory."""

import codecs
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from ...errors import UserError
from ...scoring.columns import find_column
from ...scoring.values import level_key
from ..sources.limits import check_bytes, check_shape
from .grid import column_names
from .request import Request
from .statistical_dates import as_dates, date_format

# How each format starts, by pyreadstat's name for it.
_FORMATS = {
    "sas7bdat": rb"\x00{12}\xc2\xea\x81\x60",
    "xport": rb"HEADER RECORD\*{7}LIB",
    "sav": rb"\$FL[23]",
    "dta": rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01",
}


def statistical_format(start: bytes) -> str | None:
    return next((name for name, magic in _FORMATS.items() if re.match(magic, start)), None)


def read_statistical(path: Path, form: str, request: Request) -> Iterator[pd.DataFrame]:
    import pyreadstat

    read = getattr(pyreadstat, f"read_{form}")
    encoding = request.encoding and _iconv_name(request.encoding)  # the training file's does not count
    options = {} if form == "xport" else {"user_missing": True}
    try:
        _, metadata = read(path, metadataonly=True, encoding=encoding)
        rows = metadata.number_rows or 0
        check_shape(rows, metadata.number_columns)
        check_bytes(rows * sum(metadata.variable_storage_width.values()))
        frame, metadata = read(path, encoding=encoding, disable_datetime_conversion=True, **options)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        raise UserError(
            f"The {form} file cannot be read: {error}. Check that it is complete, or set data.encoding."
        ) from None
    check_shape(*frame.shape)
    columns = [_decoded(frame[name], form, metadata, request) for name in frame.columns]
    yield pd.DataFrame(dict(zip(column_names(list(frame.columns), request), columns, strict=True)))


def _iconv_name(encoding: str) -> str:
    """Return the name that pyreadstat knows for one of Python's encodings, such as iso8859-1 for latin-1."""
    try:
        return codecs.lookup(encoding).name.replace("_", "-")
    except LookupError:
        return encoding


def _decoded(cells: pd.Series, form: str, metadata: Any, request: Request) -> pd.Series:
    """Replace missing codes with words, the counts of a date column with dates, and categories' codes with labels."""
    name = str(cells.name)
    labels = metadata.variable_value_labels.get(name, {})
    texts = _missing_words(cells, metadata, labels)
    meaning = date_format(form, metadata.original_variable_types.get(name))
    if meaning and metadata.readstat_variable_types[name] != "string" and not _is_number_feature(name, request):
        coded = cells.isin(texts)
        dates = as_dates(cells.mask(coded), meaning)
        return dates.astype(object).mask(coded, cells.map(texts)) if coded.any() else dates
    real = [value for value in cells.dropna().unique() if value not in texts]
    is_category = _takes_labels(name, real, labels, request)
    if is_category:
        texts = labels | texts
    elif metadata.readstat_variable_types.get(name) == "float":
        # The library widens single precision, so that 0.1 would be 0.10000000149.
        short = pd.Series(real, dtype="float32").to_numpy().astype(str).astype(float)
        cells = cells.map(dict(zip(real, short, strict=True)) | {code: code for code in texts})
    if not texts:
        return cells
    shown = set(map(level_key, texts.values()))
    request.labels[name] = {level_key(code): text for code, text in texts.items() if level_key(code) not in shown}
    decoded = cells.astype(object).map(lambda value: texts.get(value, value))
    return decoded.astype("category") if is_category else decoded


def _is_number_feature(name: str, request: Request) -> bool:
    """Return whether the model that will score the rows reads this column as a number, whatever its format."""
    feature = find_column(name, request.wanted)
    return request.scoring and feature is not None and feature not in request.levels


def _missing_words(cells: pd.Series, metadata: Any, labels: dict[Any, str]) -> dict[Any, str]:
    """Return a word for each missing code: such as .A for SAS and Stata, and "missing: LABEL" for SPSS."""
    words = {code: f".{code}" for code in metadata.missing_user_values.get(cells.name, [])}
    for span in metadata.missing_ranges.get(cells.name, []):
        present = [value for value in cells.dropna().unique() if span["lo"] <= value <= span["hi"]]
        for code in [span["lo"]] if span["lo"] == span["hi"] else present:
            words[code] = f"missing: {labels.get(code, level_key(code))}"
    return words


def _takes_labels(name: str, real: list[Any], labels: dict[Any, str], request: Request) -> bool:
    """Return whether a column's codes are replaced with their value labels.

    In training they are if every value has a label. In scoring the model's categories decide, so that no row depends on
    the others.
    """
    if not request.scoring:
        return bool(real) and all(value in labels for value in real)
    categories = request.levels.get(str(find_column(name, request.levels)), [])
    real_labels = {level_key(label) for label in labels.values()}
    return not real_labels.isdisjoint(map(level_key, categories))
