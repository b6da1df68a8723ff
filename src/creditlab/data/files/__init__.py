"""Files as people save them, read into frames of raw cells. The format is told by content, not by extension."""

import csv
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from ...errors import UserError
from .archives import is_workbook, unpacked
from .delimited import read_delimited
from .request import Request
from .typed import is_arff, read_arff, read_parquet
from .workbooks import read_workbook

__all__ = ["Request", "read_chunks", "read_file"]


def read_chunks(path: Path, request: Request) -> Iterator[pd.DataFrame]:
    """The table in pieces, at least one."""
    if not path.is_file():
        raise UserError(f"There is no file '{path}'. Check the path; it is taken from {Path.cwd()}.")
    try:
        with unpacked(path) as plain:
            with plain.open("rb") as stream:
                start = stream.read(2**16)
            if start.startswith(b"PAR1"):
                yield from read_parquet(plain)
            elif is_workbook(plain, start):
                yield from read_workbook(plain, request)
            elif is_arff(start):
                yield from read_arff(plain, request)
            else:
                yield from read_delimited(plain, request)
    except UnicodeError:
        raise UserError(f"'{path}' is not all in one text encoding. Name the right one with data.encoding.") from None
    except (OSError, EOFError, zipfile.BadZipFile, zlib.error, csv.Error) as error:
        raise UserError(f"'{path}' cannot be read: {error}. Check that it is whole, or save it again.") from None


def read_file(path: Path, request: Request) -> pd.DataFrame:
    return pd.concat(read_chunks(path, request), ignore_index=True)
