"""Writing a file whole or not at all."""

import errno
import os
import shutil
import stat
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import pandas as pd

from ..errors import CreditlabError, UserError, require_choice
from .earlier_outputs import stamp
from .parts import clear_abandoned, part_folder
from .tables.parquet import write_parquet
from .tables.spreadsheets import to_csv
from .tables.workbook import write_workbook

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def check_destination(path: Path, extensions: Iterable[str]) -> None:
    """Refuse an output that could not be written, before any work is done for it."""
    require_choice("extension of the output file", path.suffix.lower(), extensions)
    try:
        target = _followed(path)
        if cause := _obstacle(target):
            raise UserError(f"'{path}' cannot be written: {cause}. Choose another path.")
        clear_abandoned(target.parent)
        with part_folder(target.parent) as folder:
            (folder / target.name).touch()
        if path.is_file():
            path.open("r+b").close()  # it may be protected, or on Windows open in a spreadsheet
    except OSError as error:
        raise UserError(f"'{path}' cannot be written: {error.strerror}. Choose another path.") from None


def _followed(path: Path) -> Path:
    """Return the file that `path` leads to, which need not exist."""
    return Path(os.path.realpath(path))  # `resolve` raises a RuntimeError for a loop of links


def _obstacle(target: Path) -> str:
    if target.is_dir():
        return "it is a folder"
    if not target.parent.is_dir():
        return "its folder does not exist"
    return "it is not a regular file" if os.path.lexists(target) and not target.is_file() else ""


@contextmanager
def atomic_write(path: Path) -> Iterator[Path]:
    """Yield a draft path that replaces `path` when the block ends. The writer may keep scratch files beside it.

    A link is followed, and a file that is replaced keeps its permissions.
    """
    target = _followed(path)
    try:
        with part_folder(target.parent) as folder:
            draft = folder / f"draft{path.suffix}"
            yield draft
            if target.exists():
                copy_access(target, draft)
            stamp(draft)
            draft.replace(target)
    except OSError as error:
        if error.errno not in _NO_ROOM:
            raise
        raise CreditlabError(
            f"'{path}' was not written: {os.strerror(error.errno)}. Free some space, or choose another disk."
        ) from None


def copy_access(original: Path, copy: Path) -> None:
    """Give `copy` the permissions, access list, group and owner of `original`, as far as this user may."""
    shutil.copystat(original, copy)
    os.utime(copy)  # the times were copied too
    if os.name == "nt":
        return
    wanted = original.stat()
    try:
        os.chown(copy, -1, wanted.st_gid)
    except OSError:
        if copy.stat().st_gid != wanted.st_gid:
            # What was granted to one group must not pass to another.
            copy.chmod(stat.S_IMODE(wanted.st_mode) & ~stat.S_IRWXG | (wanted.st_mode & stat.S_IRWXO) << 3)
    with suppress(OSError):
        os.chown(copy, wanted.st_uid, -1)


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
