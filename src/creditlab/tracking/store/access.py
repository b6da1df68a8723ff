"""Who may read a local store, which holds customers' rows."""

import os
import stat
from contextlib import suppress
from pathlib import Path

from .location import database_file, tracking_uri, work_folder

_EXECUTE = stat.S_IXUSR | stat.S_IXGRP | stat.S_IXOTH


def new_store_mode(folder: Path) -> int:
    """Return the permissions of a new store's folders: its owner's alone, unless `folder` is set up for a group."""
    mode = folder.stat().st_mode
    return stat.S_IRWXU | (mode & stat.S_IRWXG if mode & stat.S_ISGID or _has_default_acl(folder) else 0)


def _has_default_acl(folder: Path) -> bool:
    with suppress(OSError, AttributeError):  # only Linux has this call
        return "system.posix_acl_default" in os.listxattr(folder)
    return False


def restrict_database(draft: Path, folder: Path) -> None:
    """Give the draft of a new database its permissions in `folder`. SQLite passes them on to its log."""
    with suppress(OSError):  # not every file system has permissions
        draft.chmod(new_store_mode(folder) & ~_EXECUTE)


def make_store_folder(folder: Path, database: Path | None) -> None:
    """Create one of the store's folders if it is missing. Whoever may use the database may use the folder."""
    if folder.exists():
        return
    folder.parent.mkdir(parents=True, exist_ok=True)
    if database and database.exists():
        granted = database.stat().st_mode & 0o666
        mode = stat.S_IRWXU | granted | (granted & 0o444) >> 2
    else:
        mode = new_store_mode(folder.parent)
    with suppress(FileExistsError):
        # On Windows the folder inherits its parent's access list, which some modes would replace.
        folder.mkdir(0o777 if os.name == "nt" else mode)
        with suppress(OSError):  # not every file system has permissions
            folder.chmod(mode | folder.stat().st_mode & stat.S_ISGID)  # whatever the umask


def make_work_folder() -> Path:
    """Create and return the folder for checkpoints and prepared folds."""
    make_store_folder(work_folder(), database_file(tracking_uri()))
    return work_folder()
