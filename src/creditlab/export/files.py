"""Writing a file whole or not at all."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import pandas as pd

from ..errors import UserError, require_choice
from .parts import clear_abandoned, part_folder
from .tables.parquet import write_parquet
from .tables.spreadsheets import to_csv
from .tables.workbook import write_workbook


def check_destination(path: Path, extensions: Iterable[str], source: Path | None = None) -> None:
    """Refuse an output that could not be written, before any work is done for it."""
    require_choice("extension of the output file", path.suffix.lower(), extensions)
    try:
        if not path.parent.is_dir() or path.is_dir():
            cause = "it is a folder" if path.is_dir() else "its folder does not exist"
            raise UserError(f"'{path}' cannot be written: {cause}. Choose another path.")
        if source and source.exists() and path.exists() and path.samefile(source):
            raise UserError(f"The output '{path}' is the input file. Choose another name.")
        if source and source.resolve() in path.resolve().parents:
            raise UserError(f"The output '{path}' is in the input folder. Choose another place.")
        clear_abandoned(path.parent)
        with part_folder(path.parent) as folder:
            (folder / path.name).touch()
        if path.is_file():
            path.open("r+b").close()  # it may be protected, or on Windows open in a spreadsheet
    except OSError as error:
        raise UserError(f"'{path}' cannot be written: {error.strerror}. Choose another path.") from None


@contextmanager
def atomic_write(path: Path) -> Iterator[Path]:
    """Yield a draft path that replaces `path` when the block ends. The writer may keep scratch files beside it."""
    with part_folder(path.parent) as folder:
        draft = folder / f"draft{path.suffix}"
        yield draft
        draft.replace(path)


def _write_delimited(path: Path, chunks: Iterable[pd.DataFrame], separator: str) -> None:
    with path.open("wb") as stream:
        for position, chunk in enumerate(chunks):
            stream.write(to_csv(chunk, header=position == 0, separator=separator))


TABLE_WRITERS: dict[str, Callable[[Path, Iterable[pd.DataFrame]], None]] = {
    ".csv": partial(_write_delimited, separator=","),
    ".tsv": partial(_write_delimited, separator="\t"),
    ".parquet": write_parquet,
    ".xlsx": write_workbook,
}


def write_table(path: Path, chunks: Iterable[pd.DataFrame]) -> None:
    """Write the chunks of one table, whole or not at all, in the format that the extension names."""
    with atomic_write(path) as draft:
        TABLE_WRITERS[path.suffix.lower()](draft, chunks)


def write_page(path: Path, page: str) -> None:
    """Write an HTML page, whole or not at all."""
    check_destination(path, [".html"])
    with atomic_write(path) as draft:
        draft.write_bytes(page.encode())
