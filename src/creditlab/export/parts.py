"""Unfinished outputs, and clearing away those of a command that was killed.

Each is a hidden folder beside its destination, with a lock that lasts as long as its process.
"""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock

_PREFIX, _SUFFIX = ".creditlab-", ".part"
_LOCK = "lock"
_POINTER = "elsewhere"  # holds the path of another folder that has a part


@contextmanager
def part_folder(parent: Path) -> Iterator[Path]:
    """Yield a scratch folder in `parent`. If the process is killed, `clear_abandoned` removes it later."""
    with ExitStack() as stack:
        if parent.resolve() != Path.cwd().resolve():
            with suppress(OSError):  # the working folder need not be writable
                pointer = stack.enter_context(_locked_folder(Path.cwd())) / _POINTER
                pointer.write_bytes(bytes(parent.resolve()))
        yield stack.enter_context(_locked_folder(parent))


@contextmanager
def _locked_folder(parent: Path) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(_SUFFIX, _PREFIX, parent, ignore_cleanup_errors=True) as name:  # noqa: SIM117
        with FileLock(Path(name) / _LOCK):
            yield Path(name)


def clear_abandoned(parent: Path, follow: bool = True) -> None:
    """Remove the parts in `parent` that no process is writing, and with `follow` those that they point to."""
    for folder in parent.glob(f"{_PREFIX}*{_SUFFIX}"):
        # The lock's timeout is an OSError, like another user's folder.
        with suppress(OSError):
            if folder.is_symlink() or not (folder / _LOCK).exists():
                continue
            with FileLock(folder / _LOCK, timeout=0):
                if follow and (folder / _POINTER).exists():
                    clear_abandoned(Path(os.fsdecode((folder / _POINTER).read_bytes())), follow=False)
            shutil.rmtree(folder)
