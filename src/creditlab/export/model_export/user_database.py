"""The user's own database, opened read-only to verify a query in."""

from pathlib import Path
from typing import Any

import pandas as pd

from ...data.sources.databases import _address
from ...errors import UserError
from ...invocation import option
from .dialects import DIALECTS
from .proof import QueryStopped

_DIALECT_OF = {"postgresql": "postgres", "mariadb": "mysql", "mssql": "sqlserver", "databricks": "spark"}
_ENGINE_OF = {"mysql": "MySQL", "mariadb": "MariaDB"}
_SHORTEST_SECRET = 4  # of an option's value; masking a 1 would garble messages


class UserDatabase:
    """Runs SELECTs at an address. It commits nothing, and no message of it holds a secret of the address."""

    def __init__(self, url: str) -> None:
        self._address = _parsed(url)
        backend = self._address.get_backend_name()
        self.dialect_name = _DIALECT_OF.get(backend, backend)
        if self.dialect_name not in DIALECTS:
            raise UserError(
                f"{option('verify_url')} is for '{backend}', which has no dialect. Use one of {', '.join(DIALECTS)}."
            )
        self.name = ""  # the engine and its version, once it has answered
        try:
            self.fetch("SELECT 1 FROM DUAL" if backend == "oracle" else "SELECT 1")
        except QueryStopped as error:
            raise UserError(f"The database cannot be opened: {error}. Check {option('verify_url')}.") from None

    def fetch(self, statement: str) -> pd.DataFrame:
        """Return the result of a SELECT, with its columns numbered, or raise `QueryStopped`."""
        from sqlalchemy import exc

        try:
            return self._from_duckdb(statement) if self.dialect_name == "duckdb" else self._from_sqlalchemy(statement)
        except (ImportError, exc.NoSuchModuleError) as error:
            raise UserError(
                f"No driver for '{self._address.drivername}' is installed ({error}). Install one, as with "
                "pip install 'creditlab[postgres]', 'creditlab[mysql]' or 'creditlab[duckdb]'."
            ) from None
        except (exc.SQLAlchemyError, ValueError, TypeError) as error:
            raise QueryStopped(self._cause(getattr(error, "orig", None) or error)) from None

    def _from_sqlalchemy(self, statement: str) -> pd.DataFrame:
        from sqlalchemy import NullPool, create_engine

        with create_engine(self._address, poolclass=NullPool).connect() as connection:
            engine = connection.dialect
            if self.dialect_name == "sqlite":
                connection.exec_driver_sql("PRAGMA query_only = ON")
            elif self.dialect_name == "postgres":
                connection.execution_options(postgresql_readonly=True)
            elif self.dialect_name == "mysql":
                connection.exec_driver_sql("START TRANSACTION READ ONLY")
            kind = "mariadb" if getattr(engine, "is_mariadb", False) else self.dialect_name
            version = ".".join(map(str, (engine.server_version_info or ())[:2]))
            self.name = f"{_ENGINE_OF.get(kind) or DIALECTS[kind].engine} {version}".strip()
            # With no parameters, a % or a : in the query stays text.
            result = connection.execution_options(no_parameters=True).exec_driver_sql(statement)
            return pd.DataFrame(list(map(tuple, result)), columns=range(len(result.keys())), dtype=object)

    def _from_duckdb(self, statement: str) -> pd.DataFrame:
        """Use DuckDB's own package, since SQLAlchemy has no dialect for it."""
        import duckdb

        path = self._address.database or ":memory:"
        self.name = f"DuckDB {'.'.join(duckdb.__version__.split('.')[:2])}"
        settings: dict[str, Any] = {"autoinstall_known_extensions": False}
        if path != ":memory:" and not Path(path).is_file():
            raise QueryStopped(f"there is no file '{path}', and a relative path starts from {Path.cwd()}")
        try:
            with duckdb.connect(path, read_only=path != ":memory:", config=settings) as database:
                result = database.execute(statement).df()
        except duckdb.Error as error:
            raise QueryStopped(self._cause(error)) from None
        return result.set_axis(range(result.shape[1]), axis=1)

    def _cause(self, error: Exception) -> str:
        text = " ".join(map(str, error.args)) or str(error)  # MySQL's drivers give a code and a message
        options = [value for values in self._address.normalized_query.values() for value in values]
        for secret in filter(None, [self._address.password, *(one for one in options if len(one) >= _SHORTEST_SECRET)]):
            text = text.replace(secret, "***")
        return text.strip().partition("\n")[0].rstrip(".")


def _parsed(url: str) -> Any:
    try:
        address = _address(url.strip() or "no address")  # a blank must not fall back on the data's own address
    except UserError as error:
        raise UserError(str(error).replace("data.url", option("verify_url"))) from None
    # SQLAlchemy's default driver for these needs a compiler.
    return address.set(drivername="mysql+pymysql") if address.drivername in ("mysql", "mariadb") else address
