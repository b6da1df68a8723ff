"""A database whose schema is not that of the installed MLflow, which would upgrade it without a word."""

import sqlite3
import warnings
from contextlib import closing
from itertools import chain, count
from pathlib import Path

from sqlalchemy import Engine, NullPool, create_engine

from ...data.sources.credentials import redact
from ...errors import CreditlabError, Notice
from ...export.files import atomic_write, copy_access
from .location import sqlite_uri
from .mlflow_api import MLFLOW_VERSION
from .mlflow_internals import schema_age, upgrade_schema


def require_same_schema(uri: str) -> None:
    """Refuse a database server's store that needs an upgrade, which would lock out everyone on the older MLflow."""
    engine = create_engine(uri, poolclass=NullPool)
    # MLflow would retry for 100 seconds before saying that the database is down.
    engine.connect().close()
    if _is_older(engine, redact(uri)):
        raise CreditlabError(
            f"The store at {redact(uri)} belongs to an MLflow older than your {MLFLOW_VERSION}, and upgrading it would "
            "lock out everyone who uses that one. Install the same MLflow as they have. Or agree on the upgrade, "
            "back up the database, and run: mlflow db upgrade ADDRESS"
        )


def upgrade_with_backup(file: Path) -> None:
    """Upgrade a SQLite store if it needs that, after copying it and saying so."""
    engine = create_engine(sqlite_uri(file), poolclass=NullPool)
    if _is_older(engine, str(file)):
        message = (
            f"The store is being upgraded for MLflow {MLFLOW_VERSION}, and an older MLflow will no longer open it. "
            f"To go back, replace {file.name} with its copy, {_back_up(file)}"
        )
        warnings.warn(message, Notice, stacklevel=2)
        upgrade_schema(engine)


def upgrade_copy(copy: Path, original: Path) -> None:
    """Upgrade our own copy of a read-only store if it needs that."""
    engine = create_engine(sqlite_uri(copy), poolclass=NullPool)
    if _is_older(engine, str(original)):
        upgrade_schema(engine)


def _is_older(engine: Engine, name: str) -> bool:
    """Return whether the schema is older than the installed MLflow's, and refuse a newer one."""
    age = schema_age(engine)
    if age == "newer":
        raise CreditlabError(
            f"The store at {name} belongs to an MLflow newer than your {MLFLOW_VERSION}. "
            "Upgrade yours: pip install --upgrade mlflow"
        )
    return age == "older"


def _back_up(file: Path) -> Path:
    # An earlier copy is kept: it may be the only one from before an upgrade that was stopped halfway.
    endings = chain([""], (f"-{number}" for number in count(2)))
    names = (file.with_name(f"{file.name}.before-{MLFLOW_VERSION}{ending}") for ending in endings)
    backup = next(name for name in names if not name.exists())
    with atomic_write(backup) as draft:
        with closing(sqlite3.connect(file, timeout=60)) as source, closing(sqlite3.connect(draft)) as target:
            source.backup(target)
        copy_access(file, draft)
    return backup
