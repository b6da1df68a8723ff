"""Connecting to a user's database for reading only, with errors that hold none of its credentials."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ...errors import CreditlabError, UserError
from .credentials import redact

_EXTRAS = {"postgresql": "postgres", "mysql": "mysql", "mariadb": "mysql"}  # by backend


class QueryStopped(CreditlabError):
    """The database could not be reached, or stopped a query. The message is the first line of its own."""


def parse_address(url: str, given_as: str) -> Any:
    """Return a SQLAlchemy URL with a driver that creditlab's extras install. `given_as` names the user's option."""
    from sqlalchemy import exc, make_url

    try:
        address = make_url(url)
    except (exc.ArgumentError, ValueError):
        address = None
    # An @ in the host is the rest of a password, which the driver's error would repeat.
    if address is None or "@" in f"{address.host}" or (address.password and "@" in f"{address.database}"):
        raise UserError(
            f"{given_as} is not a database address. Write it as postgresql://USER:PASSWORD@HOST/DATABASE or "
            "sqlite:///FILE, with %40 for an @ in the password."
        )
    if address.drivername in ("postgres", "postgresql"):
        return address.set(drivername="postgresql+psycopg" if find_spec("psycopg") else "postgresql+psycopg2")
    if address.drivername in ("mysql", "mariadb") and not find_spec("MySQLdb"):
        return address.set(drivername="mysql+pymysql")
    has_file = address.database not in (None, "", ":memory:") and "uri" not in address.query
    # These engines would create an empty database.
    if address.get_backend_name() in ("sqlite", "duckdb") and has_file and not Path(address.database).is_file():
        raise UserError(
            f"There is no database file '{address.database}'. "
            f"Check {given_as}; a relative path starts from {Path.cwd()}."
        )
    return address


@contextmanager
def driver_errors(address: Any, *own: type[Exception]) -> Iterator[None]:
    """Turn SQLAlchemy's errors, and a driver's `own`, into `QueryStopped`. A missing driver is a `UserError`."""
    from sqlalchemy import exc

    try:
        yield
    except (ImportError, exc.NoSuchModuleError) as error:
        extra = _EXTRAS.get(address.get_backend_name()) if isinstance(error, ImportError) else None
        fix = f"Run: pip install 'creditlab[{extra}]'" if extra else "Install one."
        raise UserError(f"No driver for '{address.drivername}' is installed ({error}). {fix}") from None
    except (exc.SQLAlchemyError, ValueError, TypeError, *own) as error:
        drivers = getattr(error, "orig", None)
        text = " ".join(map(str, drivers.args)) if drivers else str(error)  # MySQL's give a code and a message
        text = redact(text, address.render_as_string(hide_password=False))
        raise QueryStopped(text.strip().partition("\n")[0].rstrip(".")) from None


@contextmanager
def read_only_connection(address: Any) -> Iterator[Any]:
    """Yield a connection that cannot write, as far as its database allows. An error in the block is `QueryStopped`."""
    from sqlalchemy import NullPool, create_engine

    with driver_errors(address), create_engine(address, poolclass=NullPool).connect() as connection:
        # Nothing is committed either, which protects other databases.
        if connection.dialect.name == "sqlite":
            connection.exec_driver_sql("PRAGMA query_only = ON")
        elif connection.dialect.name == "postgresql":
            connection.execution_options(postgresql_readonly=True)
        elif connection.dialect.name in ("mysql", "mariadb"):
            connection.exec_driver_sql("START TRANSACTION READ ONLY")
        # With no parameters, a % or a : in a query stays text.
        yield connection.execution_options(no_parameters=True)
