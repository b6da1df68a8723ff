"""What differs between the engines that a query is written for."""

import sqlite3
from contextlib import closing
from dataclasses import dataclass

from sqlglot import exp

from ...scoring.formulas import DIGITS
from .expressions import Expression, number


@dataclass(frozen=True)
class Dialect:
    """An engine's SQL. The templates hold what sqlglot does not translate, and `{0}` is their argument."""

    engine: str
    sqlglot_name: str
    tested: bool  # whether creditlab's tests run its queries in the engine itself
    as_text: str  # a cell of any type as text, compared letter by letter whatever the column's collation
    is_text: str  # whether a cell has a text type
    stop: str = "CAST({0} AS DOUBLE PRECISION)"  # a number that raises an error, with a message that is no number
    is_number: str | None = None  # whether a text is a plain number, where no pattern is needed to tell
    first_digits: str | None = None  # a text's first match of `DIGITS`, or NULL; without it, LTRIM finds them
    has_regex: bool = True
    prints_exactly: bool = False  # a number's text has all its digits, and a single-precision one has no more
    stage: str = "(\n{0}\n)"  # some engines must be told to compute a stage once, or they copy it into later ones
    substring: str = "SUBSTR"
    folds_names_up: bool = False  # an unquoted name is kept in upper case, which SQLAlchemy reports in lower case

    def write(self, node: Expression) -> str:
        """Write an expression, which may be changed in doing so."""
        return self.adapted(node).sql(self.sqlglot_name, copy=False)

    def adapted(self, node: Expression) -> Expression:
        """Respell the parts of an expression that this engine would misread, in place."""
        if self.sqlglot_name == "sqlite":
            spell_for_sqlite(node)
        elif self.sqlglot_name in ("tsql", "oracle", "mysql"):
            return node.transform(self._respelled, copy=False)
        return node

    def _respelled(self, node: Expression) -> Expression:
        if isinstance(node, exp.Boolean):
            return number(node.this)
        if isinstance(node, exp.RegexpLike) and self.sqlglot_name == "mysql":  # MariaDB has no REGEXP_LIKE
            return exp.Var(this=f"{self.write(node.this)} REGEXP {self.write(node.expression)}")
        if isinstance(node, exp.DPipe) and self.sqlglot_name == "tsql":  # its + would be translated as a sum
            return exp.Anonymous(this="CONCAT", expressions=[self.adapted(part) for part in list(node.flatten())])
        # Plain text loses the letters that the session's character set lacks.
        if isinstance(node, exp.Literal) and node.is_string and not node.this.isascii():
            if self.sqlglot_name == "tsql":
                return exp.National(this=node.this)
            if self.sqlglot_name == "mysql":
                return exp.Introducer(this="_utf8mb4", expression=node.copy())
        return node

    def column_name(self, name: str) -> str:
        """Return the name that a column of the training data has in this engine."""
        is_unquoted = name.isascii() and name.isidentifier() and name.islower()
        return name.upper() if self.folds_names_up and is_unquoted else name


_MATERIALIZED = "MATERIALIZED (\n{0}\n)"
_REGEXP_SUBSTR = f"REGEXP_SUBSTR({{0}}, '{DIGITS}')"
_FROM_FIRST_DIGIT = "SUBSTRING({0}, NULLIF(PATINDEX('%[0-9]%', {0}), 0), 4000)"
_ORACLE_HOLDS_A_NUMBER = "REGEXP_LIKE(DUMP({0}), '^Typ=(2|100|101) ')"
_ORACLE_NUMBER_FORMAT = f"FM{'9' * 29}0.{'9' * 30}"  # left to itself, it writes 0.5 as .5 or ,5

DIALECTS = {
    "postgres": Dialect(
        "PostgreSQL",
        "postgres",
        tested=True,
        as_text='CAST({0} AS TEXT) COLLATE "C"',
        # COALESCE gives a domain's base type.
        is_text="CAST(PG_TYPEOF(COALESCE({0}, NULL)) AS TEXT) NOT IN ('numeric', 'real', 'double precision')",
        first_digits=f"SUBSTRING({{0}} FROM '{DIGITS}')",
        prints_exactly=True,
        stage=_MATERIALIZED,
    ),
    "sqlite": Dialect(
        "SQLite",
        "sqlite",
        tested=True,
        as_text="CAST({0} AS TEXT)",
        is_text="TYPEOF({0}) = 'text'",
        stop="JSON_EXTRACT('0', {0})",
        is_number="CAST({0} AS NUMERIC) = {0}",
        has_regex=False,
        stage=_MATERIALIZED,
    ),
    "duckdb": Dialect(
        "DuckDB",
        "duckdb",
        tested=True,
        as_text="CAST({0} AS TEXT)",
        is_text="(TYPEOF({0}) = 'VARCHAR' OR TYPEOF({0}) LIKE 'ENUM%')",
        first_digits=f"NULLIF(REGEXP_EXTRACT({{0}}, '{DIGITS}'), '')",
        prints_exactly=True,
    ),
    "mysql": Dialect(
        "MySQL or MariaDB",
        "mysql",
        tested=True,
        as_text="CAST({0} AS CHAR CHARACTER SET utf8mb4) COLLATE utf8mb4_bin",
        is_text="CHARSET({0}) <> 'binary'",
        first_digits=f"NULLIF({_REGEXP_SUBSTR}, '')",
        stop="EXP(1000 + LENGTH({0}))",
        stage="(\n{0}\n  LIMIT 18446744073709551615\n)",
    ),
    "sqlserver": Dialect(
        "SQL Server",
        "tsql",
        tested=False,
        as_text="CAST({0} AS NVARCHAR(4000)) COLLATE Latin1_General_100_BIN2",
        is_text="CAST(SQL_VARIANT_PROPERTY({0}, 'BaseType') AS VARCHAR(30)) LIKE '%char'",
        first_digits=f"LEFT({_FROM_FIRST_DIGIT}, PATINDEX('%[^0-9.]%', {_FROM_FIRST_DIGIT} + '_') - 1)",
        has_regex=False,
        substring="SUBSTRING",
    ),
    "oracle": Dialect(
        "Oracle",
        "oracle",
        tested=False,
        as_text=(
            f"CASE WHEN {_ORACLE_HOLDS_A_NUMBER} THEN RTRIM(TO_CHAR({{0}}, '{_ORACLE_NUMBER_FORMAT}'), '.') "
            "ELSE TO_CHAR({0}) END"
        ),
        is_text=f"NOT {_ORACLE_HOLDS_A_NUMBER}",
        first_digits=_REGEXP_SUBSTR,
        folds_names_up=True,
    ),
    "snowflake": Dialect(
        "Snowflake",
        "snowflake",
        tested=False,
        as_text="CAST({0} AS VARCHAR)",
        is_text="TYPEOF(TO_VARIANT({0})) = 'VARCHAR'",
        first_digits=_REGEXP_SUBSTR,
        folds_names_up=True,
    ),
    "bigquery": Dialect(
        "BigQuery",
        "bigquery",
        tested=False,
        as_text="CAST({0} AS STRING)",
        is_text="TYPEOF({0}) = 'STRING'",
        first_digits=_REGEXP_SUBSTR,
        stop="CAST({0} AS FLOAT64)",
    ),
    "spark": Dialect(
        "Spark",
        "spark",
        tested=False,
        as_text="CAST({0} AS STRING)",
        is_text="TYPEOF({0}) = 'string'",
        first_digits=f"NULLIF(REGEXP_EXTRACT({{0}}, '{DIGITS}', 0), '')",
        stop="RAISE_ERROR({0})",
    ),
}

# What all three run. In each pair, the first half does the work in PostgreSQL and DuckDB, and the second in SQLite.
COMMON_DIALECT = Dialect(
    "PostgreSQL, SQLite and DuckDB",
    "postgres",
    tested=True,
    as_text="CAST({0} AS TEXT)",
    # Only a text type keeps both zeros. SQLite sorts every number before every text, and no number's text before '-0'.
    is_text=(
        "(CAST(CASE WHEN {0} IS NULL THEN {0} ELSE '00' END AS TEXT) = '00' "
        "AND (COALESCE({0}, {0}) >= '-0' OR CAST({0} AS TEXT) < '-0'))"
    ),
    stop="CAST({0} AS DOUBLE PRECISION) + ABS(-9223372036854775807 - LENGTH(SUBSTR({0}, 1, 1)))",
    has_regex=False,
    stage=_MATERIALIZED,
)


def spell_for_sqlite(query: Expression) -> None:
    """Add digits to the few numbers that SQLite would read as the next double, which would move a bin's edge."""
    with closing(sqlite3.connect(":memory:")) as database:
        for literal in query.find_all(exp.Literal):
            if literal.is_number:
                [read] = database.execute("SELECT CAST(? AS REAL)", [literal.this]).fetchone()
                if read != float(literal.this):
                    literal.set("this", f"{float(literal.this):.18e}")
