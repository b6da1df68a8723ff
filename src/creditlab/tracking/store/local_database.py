"""The default SQLite store: creating it atomically, and updating its paths when its folder has moved."""

import hashlib
import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlparse
from urllib.request import url2pathname

from filelock import FileLock
from sqlalchemy import Engine, event

from ...errors import UserError
from .location import ARTIFACTS, WORK_FOLDER, is_network_path, sqlite_uri

DATABASE_TAG = "creditlab.database_folder"  # on an experiment: where the store was when its paths were written
# MLflow stores these paths absolute, and has no call that changes them.
_PATH_COLUMNS = (
    ("experiments", "artifact_location"),
    ("runs", "artifact_uri"),
    ("logged_models", "artifact_location"),
    ("model_versions", "source"),
    ("model_versions", "storage_location"),
)


@contextmanager
def fast_commits(engine: Engine) -> Iterator[None]:
    """Let commits skip the wait for the disk, which is safe with a write-ahead log. A trial makes seven commits."""

    def relax(connection: sqlite3.Connection, _: Any) -> None:
        if connection.execute("PRAGMA journal_mode").fetchone() == ("wal",):
            connection.execute("PRAGMA synchronous = NORMAL")

    # MLflow shares the engine with the user's own clients, so no connection is kept from before or for after.
    event.listen(engine, "connect", relax)
    engine.dispose()
    try:
        yield
    finally:
        event.remove(engine, "connect", relax)
        engine.dispose()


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
    _follow_move(copy, file.parent)
    return copy


def _beside(file: Path, ending: str) -> Path:
    return file.with_name(file.name + ending)


def make_ready(file: Path) -> None:
    """Create the database, or update its paths if its folder has moved."""
    if is_network_path(file):
        raise UserError(
            f"MLflow cannot keep its files under {file.drive}. Give that share a drive letter, and work from there."
        )
    work = file.parent / WORK_FOLDER
    work.mkdir(parents=True, exist_ok=True)
    with FileLock(work / "store.lock"):
        if file.exists():
            _follow_move(file, file.parent)
        else:
            _create(file, work)


def move_run(file: Path, run: str, experiment: str) -> None:
    """Put a run with no artifacts yet into another experiment, for which MLflow has no call."""
    with closing(sqlite3.connect(file, timeout=60)) as database, database:
        query = "SELECT artifact_location FROM experiments WHERE experiment_id = ?"
        [(location,)] = database.execute(query, (experiment,))
        update = "UPDATE runs SET experiment_id = ?, artifact_uri = ? WHERE run_uuid = ?"
        database.execute(update, (experiment, f"{location}/{run}/artifacts", run))


def _create(file: Path, work: Path) -> None:
    """Create the database under another name first, since MLflow cannot recover from a kill while it makes tables."""
    from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore

    with tempfile.TemporaryDirectory(dir=work) as folder:
        draft = Path(folder) / file.name
        with closing(sqlite3.connect(draft)) as database:
            database.execute("PRAGMA journal_mode = WAL")
        SqlAlchemyStore(sqlite_uri(draft), (file.parent / ARTIFACTS).as_uri()).engine.dispose()
        flush(draft)
        # A deleted database may have left its log, which SQLite would apply to this one.
        for leftover in ("-wal", "-shm"):
            _beside(file, leftover).unlink(missing_ok=True)
        draft.replace(file)


def _follow_move(file: Path, here: Path) -> None:
    """Point the stored paths at `here`. If some must keep the old folder, remember it for a later attempt."""
    with closing(sqlite3.connect(file, timeout=60)) as database, database:
        if not database.execute("SELECT 1 FROM sqlite_master WHERE name = 'experiment_tags'").fetchall():
            return
        query = "SELECT DISTINCT value FROM experiment_tags WHERE key GLOB ? AND value != ?"
        for (before,) in database.execute(query, (f"{DATABASE_TAG}*", str(here))).fetchall():
            reminder = f"{DATABASE_TAG}.{hashlib.sha256(before.encode()).hexdigest()[:8]}"
            if _rewrite_paths(database, Path(before), here):
                database.execute("DELETE FROM experiment_tags WHERE key = ?", (reminder,))
            else:
                database.execute(
                    "INSERT OR IGNORE INTO experiment_tags (key, value, experiment_id) "
                    "SELECT ?, value, experiment_id FROM experiment_tags WHERE key = ? AND value = ?",
                    (reminder, DATABASE_TAG, before),
                )
            update = "UPDATE experiment_tags SET value = ? WHERE key = ? AND value = ?"
            database.execute(update, (str(here), DATABASE_TAG, before))


def _rewrite_paths(database: sqlite3.Connection, old_folder: Path, new_folder: Path) -> bool:
    """Update the stored paths, and return whether all were updated.

    A database that was copied without its artifacts still reads the old ones, but writes nothing there.
    """
    all_updated = True
    for table, column in _PATH_COLUMNS:
        rows = database.execute(f"SELECT rowid, {column} FROM {table} WHERE {column} NOT NULL").fetchall()
        for row, uri in rows:
            path = Path(url2pathname(urlparse(uri).path) if uri.startswith("file:") else uri)
            if not path.is_relative_to(old_folder / ARTIFACTS):
                continue
            moved = new_folder / path.relative_to(old_folder)
            if table != "experiments" and not moved.exists() and os.access(path, os.R_OK):
                all_updated = False
            else:
                database.execute(f"UPDATE {table} SET {column} = ? WHERE rowid = ?", (moved.as_uri(), row))
    return all_updated
