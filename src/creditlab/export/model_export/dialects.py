"""What differs between the engines that a query is written for."""

import sqlite3
from contextlib import closing
from dataclasses import dataclass

from sqlglot import exp

from .expressions import Expression


@dataclass(frozen=True)
class Dialect:
    engine: str
    sqlglot_name: str
    tested: bool  # whether creditlab's tests run its queries in the engine itself
    materializes: bool = False  # it must be told to compute each stage once, or it copies formulas into later ones


DIALECTS = {
    "postgres": Dialect("PostgreSQL", "postgres", tested=True, materializes=True),
    "sqlite": Dialect("SQLite", "sqlite", tested=True, materializes=True),
    "duckdb": Dialect("DuckDB", "duckdb", tested=True),
    "sqlserver": Dialect("SQL Server", "tsql", tested=False),
    "oracle": Dialect("Oracle", "oracle", tested=False),
    "snowflake": Dialect("Snowflake", "snowflake", tested=False),
    "bigquery": Dialect("BigQuery", "bigquery", tested=False),
    "spark": Dialect("Spark", "spark", tested=False),
}


def spell_for_sqlite(query: Expression) -> None:
    """Add digits to the few numbers that SQLite would read as the next double, which would move a bin's edge."""
    with closing(sqlite3.connect(":memory:")) as database:
        for literal in query.find_all(exp.Literal):
            if literal.is_number:
                [read] = database.execute("SELECT CAST(? AS REAL)", [literal.this]).fetchone()
                if read != float(literal.this):
                    literal.set("this", f"{float(literal.this):.18e}")


def use_unicode(query: Expression) -> None:
    """Use Unicode types and literals, since SQL Server's plain text loses letters that its code page lacks."""
    for literal in list(query.find_all(exp.Literal)):
        if literal.is_string and not literal.this.isascii():
            literal.replace(exp.National(this=literal.this))
    for kind in list(query.find_all(exp.DataType)):
        if kind.is_type("varchar"):
            kind.replace(exp.DataType.build("NVARCHAR(4000)"))
