"""Running a query in an SQLite database in memory, after translation if it is in another dialect."""

import math
import re
import sqlite3
from collections.abc import Callable
from contextlib import closing
from typing import Any

import pandas as pd
import sqlglot
from sqlglot import exp

from ...data.sources.connections import QueryStopped
from ...errors import UserError
from ...invocation import option
from ...scoring.formulas import DIGITS
from ..sql.dialects import spell_for_sqlite
from .cell_reader import AS_TEXT, FIRST_DIGITS, IS_TEXT, STOP
from .sql import Query, QueryForm

_AS_DOUBLE = "CL_AS_DOUBLE"
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    # Not every build of SQLite has the first five.
    "EXP": math.exp,
    "LN": math.log,
    "FLOOR": lambda value: value // 1,
    "CONCAT": lambda *texts: "".join(texts),
    "REGEXP_LIKE": lambda text, pattern: bool(re.search(pattern, text)),
    AS_TEXT: str,
    FIRST_DIGITS: lambda text: next(iter(re.findall(DIGITS, text)), None),
    IS_TEXT: lambda cell: isinstance(cell, str),
    _AS_DOUBLE: float,  # SQLite's own CAST reads a few texts as the next double
}


class LocalEngine:
    name = "SQLite"

    def __init__(self, query: Query) -> None:
        self._query = query
        self.translates = query.form.dialect_name != "sqlite"
        self._text = _translated(query) if self.translates else query.text
        self._table = (QueryForm() if self.translates else query.form).source()

    def run(self, table: pd.DataFrame) -> pd.DataFrame:
        columns = ", ".join(exp.to_identifier(name, quoted=True).sql("sqlite") for name in table)
        name = self._table.sql("sqlite")
        outputs = self._query.outputs
        messages: list[str] = []  # SQLite does not pass on what a function raises

        def stop(message: str) -> None:
            messages.append(message)
            raise ValueError(message)

        try:
            with closing(sqlite3.connect(":memory:")) as database:
                for function, code in {**_FUNCTIONS, STOP: stop}.items():
                    database.create_function(function, -1, _passing_nulls(code), deterministic=True)
                if self._table.db.lower() not in ("", "main", "temp"):
                    database.execute("ATTACH ':memory:' AS ?", [self._table.db])
                database.execute(f"CREATE TABLE {name} ({columns})")
                places = ", ".join("?" * table.shape[1])
                database.executemany(f"INSERT INTO {name} VALUES ({places})", table.to_numpy(object).tolist())
                return pd.DataFrame([row[-len(outputs) :] for row in database.execute(self._text)], columns=outputs)
        except sqlite3.Error as error:
            raise QueryStopped(messages[0] if messages else str(error)) from None


def _passing_nulls(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *arguments: None if None in arguments else function(*arguments)


def _translated(query: Query) -> str:
    """Parse the query's text in its own dialect, and write it for SQLite."""
    text = query.text
    for part in sorted(query.stand_ins, key=len, reverse=True):
        text = text.replace(part, query.stand_ins[part])
    try:
        tree = sqlglot.parse_one(text, read=query.form.dialect.sqlglot_name)
    except sqlglot.errors.SqlglotError:
        raise UserError(
            f"The query cannot be parsed. If {option('table')} is an SQL keyword, choose another name."
        ) from None
    stages = list(tree.find_all(exp.CTE))
    for stage in stages:
        stage.set("materialized", True)
        stage.this.set("limit", None)
    [table] = stages[0].find_all(exp.Table)
    table.replace(exp.table_(QueryForm.table, alias=table.alias))
    for node in list(tree.find_all(exp.National, exp.Introducer, exp.Cast, exp.RegexpLike)):
        node.replace(_for_sqlite(node))
    spell_for_sqlite(tree)
    return tree.sql("sqlite", comments=False, copy=False)


def _for_sqlite(node: exp.Expr) -> exp.Expr:
    if isinstance(node, exp.National):
        return exp.Literal.string(node.name)
    if isinstance(node, exp.Introducer):
        return node.expression
    if isinstance(node, exp.Cast):
        return exp.Anonymous(this=_AS_DOUBLE, expressions=[node.this]) if node.is_type("double", "float") else node
    return exp.Anonymous(this="REGEXP_LIKE", expressions=[node.this, node.expression])
