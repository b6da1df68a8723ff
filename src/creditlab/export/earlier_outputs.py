"""Telling the files that creditlab wrote, in this release or an earlier one, from all others.

Its content tells a file's origin, on any machine and after any copy. A later edit shows only against its stamp.
"""

import csv
import filecmp
import json
import os
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from python_calamine import CalamineError, CalamineWorkbook

from ..data.recipe_record import file_digest, is_sample_or_record

OFFICE_AUTHOR = "creditlab"  # Word and Excel replace the last author when they save a file
_STAMP = "user.creditlab.sha256"
_PLACEHOLDER_BYTES = 80
_OPENING_BYTES = 4096
_PAGE_MARK = b"""content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src """
_MODEL_MARK = b"exported by creditlab"
_MARKS = {".html": _PAGE_MARK, ".sql": _MODEL_MARK, ".pmml": _MODEL_MARK}
_UNREADABLE = (ValueError, LookupError, TypeError, csv.Error, pa.ArrowException, CalamineError, zipfile.BadZipFile)


def stamp(path: Path) -> None:
    """Attach a file's digest to it, where the system has extended attributes."""
    with suppress(OSError, AttributeError):
        os.setxattr(path, _STAMP, _digest(path))


def was_edited(path: Path) -> bool:
    """Return whether a file has a stamp that no longer matches it."""
    with suppress(OSError, AttributeError):
        return os.getxattr(path, _STAMP) != _digest(path)
    return False


def _digest(path: Path) -> bytes:
    return file_digest(path).encode()


def is_placeholder(path: Path) -> bool:
    """Return whether a file is empty or one short line, as when a script has made it to set its permissions."""
    return path.stat().st_size <= _PLACEHOLDER_BYTES and len(path.read_bytes().strip().splitlines()) <= 1


def is_earlier_output(path: Path) -> bool:
    """Return whether a file is a page, an exported model or a table that a verb wrote for reading, not for editing."""
    if is_sample_or_record(path):
        return True
    if mark := _MARKS.get(path.suffix.lower()):
        with path.open("rb") as stream:
            return mark in stream.read(_OPENING_BYTES)
    try:
        if path.suffix.lower() == ".docx":
            return _was_last_saved_by_us(path)
        return (path.suffix.lower() == ".xlsx" and _was_last_saved_by_us(path)) or _are_our_columns(_columns_of(path))
    except _UNREADABLE:
        return False


def _was_last_saved_by_us(path: Path) -> bool:
    """Return whether an Office file names us as its last author. LibreOffice may keep that name, but adds its own."""
    with zipfile.ZipFile(path) as package, suppress(KeyError):
        authors, program = (package.open(f"docProps/{name}.xml").read(_OPENING_BYTES) for name in ("core", "app"))
        return f">{OFFICE_AUTHOR}</cp:lastModifiedBy>".encode() in authors and b"LibreOffice" not in program
    return False


def _are_our_columns(names: list[str]) -> bool:
    is_scored = names[-1] == "flags" and not {"prediction", "risk", "loss_lifetime"}.isdisjoint(names)
    is_ranking = names[:3] == ["rank", "label", "model"] and "run_id" in names
    is_cutoffs = names[0] == "threshold" and "bad_rate" in names
    is_checks = "check_row" in names and names[-1].startswith("expected_")
    is_mean_ranks = names[:3] == ["label", "mean_rank", "ranked_first"]
    is_curve = names[:2] == ["data", "label"] and names[-3:] == ["fitted_rows", "seeds", "run_ids"]
    return is_scored or is_ranking or is_mean_ranks or is_curve or is_cutoffs or is_checks


def _columns_of(path: Path) -> list[str]:
    extension = path.suffix.lower()
    if extension == ".parquet":
        with path.open("rb") as stream:
            return pq.read_schema(stream).names
    if extension == ".xlsx":
        [[header]] = _sheets(path, rows=1)  # a second sheet is someone's own work
        return list(map(str, header))
    if extension == ".json":
        return list(json.loads(path.read_bytes())[0])
    with path.open(encoding="utf-8", newline="") as text:
        return next(csv.reader(text, delimiter="\t" if extension == ".tsv" else ","), [])


def _sheets(path: Path, rows: int | None = None) -> list[list[list[Any]]]:
    with path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as book:
        return [
            book.get_sheet_by_name(name, load_merged_cells=False).to_python(nrows=rows) for name in book.sheet_names
        ]


def have_same_content(path: Path, other: Path) -> bool:
    """Return whether two files of one format hold the same."""
    if path.suffix.lower() != ".xlsx":
        return filecmp.cmp(path, other, shallow=False)
    try:
        return _sheets(path) == _sheets(other)  # a workbook also holds the time at which it was written
    except _UNREADABLE:
        return False
