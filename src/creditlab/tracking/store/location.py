"""Where the store and our own working files are."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from urllib.parse import unquote

ARTIFACTS = "mlruns"
WORK_FOLDER = ".creditlab"
_SQLITE = "sqlite:///"
_SCRATCH_STORE: ContextVar[str | None] = ContextVar("scratch_store", default=None)


@contextmanager
def store_in(folder: Path) -> Iterator[None]:
    """Keep the store and the working files in `folder`, within this block and only in this thread."""
    token = _SCRATCH_STORE.set(sqlite_uri(folder / "mlflow.db"))
    try:
        yield
    finally:
        _SCRATCH_STORE.reset(token)


def tracking_uri() -> str:
    return _absolute(_SCRATCH_STORE.get() or os.environ.get("MLFLOW_TRACKING_URI") or f"{_SQLITE}mlflow.db")


def registry_uri() -> str:
    return _absolute(_SCRATCH_STORE.get() or os.environ.get("MLFLOW_REGISTRY_URI") or tracking_uri())


def _absolute(uri: str) -> str:
    file = database_file(uri)
    _, mark, options = uri.partition("?")
    return sqlite_uri(file) + mark + options if file else uri


def sqlite_uri(file: Path) -> str:
    """Return the address of a database file, escaping what SQLAlchemy would cut off or decode."""
    return _SQLITE + file.as_posix().replace("%", "%25").replace("?", "%3F")


def database_file(uri: str) -> Path | None:
    if not uri.startswith(_SQLITE):
        return None
    path = Path(unquote(uri.removeprefix(_SQLITE).partition("?")[0]))
    resolved = path.resolve()
    # Windows resolves a network drive's letter to \\server\share, where MLflow will keep no artifacts.
    return Path(os.path.normpath(path.absolute())) if is_network_path(resolved) else resolved


def is_network_path(path: Path) -> bool:
    return path.drive.startswith("\\\\")


def work_folder() -> Path:
    """Return the folder for checkpoints and prepared folds: beside a local store, or else in the working folder."""
    file = database_file(tracking_uri())
    return (file.parent if file else Path.cwd()) / WORK_FOLDER


def store_paths() -> list[Path]:
    """Return the files and folders on this machine that belong to the store."""
    files = [file for uri in (tracking_uri(), registry_uri()) if (file := database_file(uri))]
    return [work_folder(), *files, *(file.parent / ARTIFACTS for file in files)]
