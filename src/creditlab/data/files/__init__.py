"""Reading files into frames of raw cells. The format is detected from the content, not from the extension."""

import csv
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

import pandas as pd

from ...errors import UserError
from . import parquet
from .archives import is_workbook, unpacked
from .arff_files import is_arff, read_arff
from .delimited import read_delimited
from .json_lines import is_json_lines, read_json_lines
from .request import Request
from .statistical import read_statistical, statistical_format
from .unread import refuse_known_format
from .workbooks import read_workbook

__all__ = ["Request", "joined", "read_chunks", "read_file"]


def read_chunks(path: Path, request: Request) -> Iterator[pd.DataFrame]:
    """Yield the table of a file, or of a folder of Parquet files, in one or more chunks."""
    if not path.is_file() and not path.is_dir():
        raise UserError(f"There is no file '{path}'. Check the path; a relative path starts from {Path.cwd()}.")
    try:
        if path.is_dir():
            yield from parquet.read_parquet(path, request)
        else:
            with unpacked(path, request.streaming) as plain:
                yield from _by_content(plain, str(path), request)
    except UnicodeError:
        raise UserError(f"'{path}' has bytes that are not valid in its encoding. Set data.encoding.") from None
    except (OSError, EOFError, zipfile.BadZipFile, zlib.error, csv.Error) as error:
        raise UserError(f"'{path}' cannot be read: {error}. Check that it is complete, or save it again.") from None


def _by_content(path: Path, name: str, request: Request) -> Iterator[pd.DataFrame]:
    with path.open("rb") as stream:
        start = stream.read(2**16)
    if start.startswith(parquet.MAGIC):
        return parquet.read_parquet(path, request)
    if is_workbook(path, start):
        return read_workbook(path, request)
    if form := statistical_format(start):
        return read_statistical(path, form, request)
    if is_arff(start):
        return read_arff(path, request)
    if is_json_lines(start):
        return read_json_lines(path, request)
    refuse_known_format(name, start)
    return read_delimited(path, request)


def joined(chunks: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """Concatenate chunks. A categorical column stays categorical even if the chunks have different categories."""
    pieces = list(chunks)
    pieces = [piece for piece in pieces if len(piece)] or pieces[:1]
    categories = pieces[0].select_dtypes("category").columns
    frame = pd.concat(pieces, ignore_index=True)
    return frame.astype(dict.fromkeys(categories, "category")) if len(categories) else frame


def read_file(path: Path, request: Request) -> pd.DataFrame:
    return joined(read_chunks(path, request))
