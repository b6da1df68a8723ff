"""A temporary DuckDB database, which spills to disk and so is not bound by memory."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb
import pandas as pd
from sqlglot import exp

from ..data.schema.column_stats import USUAL_MISSING
from ..errors import CreditlabError

INTEGER_TYPES = ("BIGINT", "INTEGER")
_SETTINGS: dict[str, Any] = {
    "memory_limit": "2800MB",
    "preserve_insertion_order": False,
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
}
_MOST_THREADS = 8  # each needs its own share of the memory


def quoted(name: str) -> str:
    return exp.to_identifier(name, quoted=True).sql("duckdb")


def literal(text: object) -> str:
    return exp.Literal.string(str(text)).sql("duckdb")


def is_among(value: str, texts: Iterable[str]) -> str:
    return f"{value} IN ({', '.join(map(literal, texts))})"


# cl_key is `level_key`: it ignores case, the spaces around a text, and a number's extra zeros.
_MACROS = rf"""
CREATE MACRO cl_plain(text) AS CASE
  WHEN (ASCII(text) < 49 OR CONTAINS(text, '.')) AND REGEXP_FULL_MATCH(text, '[-+]?[0-9]+(\.[0-9]*)?')
  THEN REGEXP_REPLACE(REGEXP_REPLACE(text, '^\+?(-?)0*([0-9])', '\1\2'), '\.0*$|(\.[0-9]*[1-9])0+$', '\1')
  ELSE LOWER(text) END;
CREATE MACRO cl_key(cell) AS cl_plain(TRIM(CAST(cell AS VARCHAR)));
CREATE MACRO cl_known(key) AS CASE WHEN NOT {is_among("key", USUAL_MISSING)} THEN key END;
"""


@dataclass(frozen=True)
class Database:
    connection: duckdb.DuckDBPyConnection
    folder: Path  # private, and deleted with the database

    def run(self, statement: str) -> None:
        self.connection.execute(statement)

    def rows(self, query: str) -> list[tuple[Any, ...]]:
        return self.connection.execute(query).fetchall()

    def row(self, query: str) -> tuple[Any, ...]:
        return self.rows(query)[0]

    def frame(self, query: str) -> pd.DataFrame:
        return self.connection.execute(query).df()

    def types(self, relation: str) -> dict[str, str]:
        return {name: column_type for name, column_type, *_ in self.rows(f"DESCRIBE SELECT * FROM {relation}")}


@contextmanager
def temporary_database() -> Iterator[Database]:
    with TemporaryDirectory(prefix="creditlab-sample-", ignore_cleanup_errors=True) as folder:
        try:
            with duckdb.connect(config=_SETTINGS | {"temp_directory": str(Path(folder) / "spilled")}) as connection:
                database = Database(connection, Path(folder))
                [threads] = database.row("SELECT CURRENT_SETTING('threads')")
                database.run(f"SET threads = {min(threads, _MOST_THREADS)}; SET enable_progress_bar = false; {_MACROS}")
                try:
                    yield database
                finally:
                    connection.interrupt()  # after Ctrl-C, closing would wait for the query to end
        except RuntimeError as error:
            if str(error) == "Query interrupted":  # DuckDB's form of Ctrl-C
                raise KeyboardInterrupt from None
            raise
        except (duckdb.IOException, duckdb.OutOfMemoryException) as error:
            cause = str(error).partition("\n")[0]
            raise CreditlabError(
                f"DuckDB stopped: {cause}. If the disk is full, set the variable TMPDIR to a folder with more room."
            ) from None
        except (duckdb.ConversionException, duckdb.OutOfRangeException) as error:
            cause = str(error).partition("\n")[0]
            raise CreditlabError(f"A value is too large for the recipe: {cause}. List such codes in missing.") from None
