"""Writing a file whole or not at all."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd

from ..errors import UserError, require_choice
from .spreadsheets import to_csv

_SHEET_ROWS = 1_048_576


def check_destination(path: Path, extensions: Iterable[str], source: Path | None = None) -> None:
    require_choice("extension for -o", path.suffix.lower(), extensions)
    if not path.parent.is_dir() or path.is_dir():
        raise UserError(
            f"'{path}' cannot be written: "
            f"{'it is a folder' if path.is_dir() else 'its folder does not exist'}. Change -o."
        )
    if source and source.exists() and path.exists() and path.samefile(source):
        raise UserError(f"-o '{path}' is the input file. Choose another name.")


@contextmanager
def whole_or_nothing(path: Path) -> Iterator[Path]:
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _delimited(separator: str) -> Callable[[Path, Iterable[pd.DataFrame]], None]:
    def write(path: Path, chunks: Iterable[pd.DataFrame]) -> None:
        with path.open("wb") as stream:
            for position, chunk in enumerate(chunks):
                stream.write(to_csv(chunk, position == 0, separator))

    return write


def _parquet(path: Path, chunks: Iterable[pd.DataFrame]) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    # Cells of mixed types become text, so that every chunk has the first one's schema.
    tables = (
        pa.Table.from_pandas(
            chunk.astype(dict.fromkeys(chunk.select_dtypes([object, "category"]), "str")), preserve_index=False
        )
        for chunk in chunks
    )
    first = next(tables)
    with pq.ParquetWriter(path, first.schema) as writer:
        writer.write_table(first)
        for table in tables:
            writer.write_table(table.cast(first.schema))


def _workbook(path: Path, chunks: Iterable[pd.DataFrame]) -> None:
    from xlsxwriter import Workbook

    options = {"constant_memory": True, "strings_to_formulas": False, "strings_to_urls": False, "remove_timezone": True}
    with Workbook(path, options | {"default_date_format": "yyyy-mm-dd", "nan_inf_to_errors": True}) as book:
        sheet, row = book.add_worksheet("scored"), 0
        # XlsxWriter takes {=...} for an array formula whatever its options say.
        sheet.add_write_handler(
            str, lambda sheet, row, column, text, *_: sheet.write_string(row, column, text) if text else 0
        )
        for chunk in chunks:
            if row + len(chunk) >= _SHEET_ROWS:
                raise UserError(f"A sheet holds {_SHEET_ROWS:,} rows, and there are more. Write .csv or .parquet.")
            lines = chunk.astype(object).where(chunk.notna(), None).to_numpy().tolist()
            if row == 0:
                lines.insert(0, list(chunk.columns))
            for cells in lines:
                sheet.write_row(row, 0, cells)
                row += 1


TABLE_WRITERS = {".csv": _delimited(","), ".tsv": _delimited("\t"), ".parquet": _parquet, ".xlsx": _workbook}
