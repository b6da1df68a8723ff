"""Reading a SQLite store for a long time without keeping it open.

MLflow pools its connections. One that is kept goes on reading a file that has since been replaced by its backup,
and its write-ahead log does not fit the new file.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from sqlalchemy import event
from sqlalchemy.pool import ConnectionPoolEntry, Pool

_UNPOOLED = ContextVar("unpooled", default=False)


@contextmanager
def unpooled_sqlite() -> Iterator[None]:
    """Close each SQLite connection after its use, within this block and only in this thread."""
    # The listener stays, since removing one can break a query in another thread.
    if not event.contains(Pool, "checkin", _close):
        event.listen(Pool, "checkin", _close)
    token = _UNPOOLED.set(True)
    try:
        yield
    finally:
        _UNPOOLED.reset(token)


def _close(connection: object, entry: ConnectionPoolEntry) -> None:
    if _UNPOOLED.get() and isinstance(connection, sqlite3.Connection):
        entry.close()
