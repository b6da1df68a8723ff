"""The user's own database, opened read-only to verify a query in."""

from typing import Any

import pandas as pd

from ...data.sources.connections import QueryStopped, driver_errors, parse_address, read_only_connection
from ...errors import UserError
from ...invocation import option
from ..sql.dialects import DIALECTS

_DIALECT_OF = {"postgresql": "postgres", "mariadb": "mysql", "mssql": "sqlserver", "databricks": "spark"}
_ENGINE_OF = {"mysql": "MySQL", "mariadb": "MariaDB"}


class UserDatabase:
    """Runs SELECTs at an address. It commits nothing, and no message of it holds a secret of the address."""

    def __init__(self, url: str) -> None:
        self._address = parse_address(url.strip(), option("verify_url"))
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
        return self._from_duckdb(statement) if self.dialect_name == "duckdb" else self._from_sqlalchemy(statement)

    def _from_sqlalchemy(self, statement: str) -> pd.DataFrame:
        with read_only_connection(self._address) as connection:
            engine = connection.dialect
            kind = "mariadb" if getattr(engine, "is_mariadb", False) else self.dialect_name
            version = ".".join(map(str, (engine.server_version_info or ())[:2]))
            self.name = f"{_ENGINE_OF.get(kind) or DIALECTS[kind].engine} {version}".strip()
            result = connection.exec_driver_sql(statement)
            return pd.DataFrame(list(map(tuple, result)), columns=range(len(result.keys())), dtype=object)

    def _from_duckdb(self, statement: str) -> pd.DataFrame:
        """Use DuckDB's own package, since SQLAlchemy has no dialect for it."""
        with driver_errors(self._address):
            import duckdb

        path = self._address.database or ":memory:"
        self.name = f"DuckDB {'.'.join(duckdb.__version__.split('.')[:2])}"
        settings: dict[str, Any] = {"autoinstall_known_extensions": False}
        with (
            driver_errors(self._address, duckdb.Error),
            duckdb.connect(path, read_only=path != ":memory:", config=settings) as database,
        ):
            result = database.execute(statement).df()
        return result.set_axis(range(result.shape[1]), axis=1)
