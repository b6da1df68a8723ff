"""A store that is thrown away, in place of the user's."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .location import sqlite_uri

_VARIABLES = ("MLFLOW_TRACKING_URI", "MLFLOW_REGISTRY_URI")


@contextmanager
def store_in(folder: Path) -> Iterator[None]:
    """Within this, the process's store and working files are in `folder`."""
    before = {name: os.environ[name] for name in _VARIABLES if name in os.environ}
    os.environ.update(dict.fromkeys(_VARIABLES, sqlite_uri(folder / "mlflow.db")))
    try:
        yield
    finally:
        for name in _VARIABLES:
            del os.environ[name]
        os.environ.update(before)
