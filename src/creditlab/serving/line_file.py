"""A file that grows by whole lines only, whoever else appends to it and however full its disk is."""

import json
import os
import sys
from io import FileIO
from pathlib import Path

from ..data.sources.limits import MAX_LINE_BYTES


def append_lines(path: Path, content: bytes) -> None:
    """Append all of `content`, or else none of it and raise `OSError`. A new file is private to its owner."""
    # The file is opened each time, so that it can be rotated.
    with FileIO(path, "a+", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        if sys.platform != "win32":
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX)  # until it is closed, so that no other worker's line is cut off
        if not file.seekable():  # a pipe
            _write(file, content)
            return
        size = _finish_last_line(file)
        try:
            _write(file, content)
        except OSError:
            file.truncate(size)
            raise


def _write(file: FileIO, content: bytes) -> None:
    rest = memoryview(content)
    while rest:
        rest = rest[file.write(rest) :]  # a full disk takes a part, and gives its error at the next call


def _finish_last_line(file: FileIO) -> int:
    """Remove half an object that a killed process left, or end any other open line. Return the file's size."""
    size = file.seek(0, os.SEEK_END)
    file.seek(max(size - 1, 0))
    if file.read(1) in (b"", b"\n"):
        return size
    file.seek(max(size - MAX_LINE_BYTES, 0))
    last = file.readall().rpartition(b"\n")[2]
    if last.startswith(b"{") and not _is_json(last):
        return file.truncate(size - len(last))
    _write(file, b"\n")
    return size + 1


def _is_json(line: bytes) -> bool:
    try:
        json.loads(line)
    except (ValueError, RecursionError):
        return False
    return True
