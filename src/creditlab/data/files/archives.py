"""Zipped and gzipped files."""

import gzip
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from ...errors import UserError, listing
from ..sources.limits import check_bytes

_DESCRIPTIONS = ("readme", "licen", "names")


def is_workbook(path: Path, start: bytes) -> bool:
    if start.startswith(b"\xd0\xcf\x11\xe0"):
        return True
    if not start.startswith(b"PK\x03\x04"):
        return False
    with zipfile.ZipFile(path) as archive:
        check_bytes(sum(member.file_size for member in archive.infolist()))
        return "[Content_Types].xml" in archive.namelist() or "content.xml" in archive.namelist()


@contextmanager
def unpacked(path: Path, streaming: bool = False) -> Iterator[Path]:
    """Yield `path` itself or, if it is an archive, a temporary copy of the one file in it.

    With `streaming` a plain file may have any size. An archive keeps its limit, since a small one could fill the disk.
    """
    size = path.stat().st_size
    check_bytes(0 if streaming else size)
    with path.open("rb") as stream:
        start = stream.read(4)
        stream.seek(max(size - 4, 0))
        declared = int.from_bytes(stream.read(4), "little")
    if start.startswith(b"\x1f\x8b"):
        # A truncated file ends in arbitrary bytes; deflate cannot expand more than 1032 times.
        if declared < 1032 * size:
            check_bytes(declared)
        with gzip.open(path) as packed, _copied(packed) as copy:  # type: ignore[arg-type]
            yield copy
    elif start == b"PK\x03\x04" and not is_workbook(path, start):
        with zipfile.ZipFile(path) as archive, archive.open(_only_table(archive)) as member, _copied(member) as copy:
            yield copy
    else:
        yield path


def _only_table(archive: zipfile.ZipFile) -> zipfile.ZipInfo:
    files = [m for m in archive.infolist() if not m.is_dir() and not Path(m.filename).name.startswith(".")]
    tables = [m for m in files if not any(word in Path(m.filename).name.lower() for word in _DESCRIPTIONS)] or files
    if len(tables) != 1:
        names = listing(member.filename for member in tables)
        raise UserError(f"The archive holds {len(tables)} files ({names}). Unpack it, and name the one to read.")
    if tables[0].flag_bits & 1:
        raise UserError("The archive has a password. Unpack it, and name the unpacked file.")
    return tables[0]


@contextmanager
def _copied(source: IO[bytes]) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder) / "table"
        with copy.open("wb") as target:
            while block := source.read(2**22):
                check_bytes(target.tell() + len(block))
                target.write(block)
        yield copy
