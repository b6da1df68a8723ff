"""The default SQLite store: creating it atomically, writing to it fast, and reading it without the right to write."""

import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock
from sqlalchemy import Engine, event

from ...errors import UserError
from .access import make_store_folder, restrict_database
from .location import ARTIFACTS, WORK_FOLDER, is_network_path, sqlite_uri
from .mlflow_internals import create_tables
from .moves import follow_move
from .schema import upgrade_copy, upgrade_with_backup

_FAST_BLOCKS: list[Engine] = []  # one for each open block of `fast_commits`


@contextmanager
def fast_commits(engine: Engine) -> Iterator[None]:
    """Let commits skip the wait for the disk, which is safe with a write-ahead log. A trial makes seven commits."""
    # The listener stays, since removing one can break a connection in another thread.
    if not event.contains(engine, "connect", _relax):
        event.listen(engine, "connect", _relax)
    # MLflow shares the engine with the user's own clients, so no connection is kept from before or for after.
    _FAST_BLOCKS.append(engine)
    engine.dispose()
    try:
        yield
    finally:
        _FAST_BLOCKS.remove(engine)
        engine.dispose()


def _relax(connection: sqlite3.Connection, _: Any) -> None:
    if _FAST_BLOCKS and connection.execute("PRAGMA journal_mode").fetchone() == ("wal",):
        connection.execute("PRAGMA synchronous = NORMAL")


def flush(file: Path) -> None:
    """Move the write-ahead log into the database, so that the one file can be copied."""
    with suppress(sqlite3.Error), closing(sqlite3.connect(file, timeout=1)) as database:
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def is_read_only(file: Path) -> bool:
    return file.exists() and not (os.access(file, os.W_OK) and os.access(file.parent, os.W_OK))


def private_copy(file: Path, folder: Path) -> Path:
    """Copy a read-only database into `folder`. Even to read it, SQLite would create files beside it."""
    copy = folder / file.name
    if _beside(file, "-shm").exists():
        # Its owner may be writing, so SQLite must take the copy.
        source = sqlite3.connect(f"{file.as_uri()}?mode=ro", uri=True)
        with closing(source), closing(sqlite3.connect(copy)) as target:
            source.backup(target)
    else:
        shutil.copyfile(file, copy)
        with suppress(FileNotFoundError):
            shutil.copyfile(_beside(file, "-wal"), _beside(copy, "-wal"))
    upgrade_copy(copy, file)
    follow_move(copy, file.parent)
    return copy


def _beside(file: Path, ending: str) -> Path:
    return file.with_name(file.name + ending)


def make_ready(file: Path) -> None:
    """Create the database, or else bring its schema and its paths up to date."""
    if is_network_path(file):
        raise UserError(
            f"MLflow cannot keep its files under {file.drive}. Give that share a drive letter, and work from there."
        )
    make_store_folder(file.parent / WORK_FOLDER, file)
    with FileLock(file.parent / WORK_FOLDER / "store.lock"):
        if file.exists():
            upgrade_with_backup(file)
            follow_move(file, file.parent)
        else:
            _create(file)


def _create(file: Path) -> None:
    """Create the database under another name first, since MLflow cannot recover from a kill while it makes tables."""
    with tempfile.TemporaryDirectory(dir=file.parent / WORK_FOLDER) as folder:
        draft = Path(folder) / file.name
        with closing(sqlite3.connect(draft)) as database:
            database.execute("PRAGMA journal_mode = WAL")
        # If this cannot be done here, the first client makes the tables in place.
        create_tables(sqlite_uri(draft), (file.parent / ARTIFACTS).as_uri())
        flush(draft)
        restrict_database(draft, file.parent)
        # A deleted database may have left its log, which SQLite would apply to this one.
        for leftover in ("-wal", "-shm"):
            _beside(file, leftover).unlink(missing_ok=True)
        draft.replace(file)
    make_store_folder(file.parent / ARTIFACTS, file)
