"""Running a query in the user's own database: on rows that are written into the statement, and on its own table."""

from collections.abc import Sequence
from functools import cache

import pandas as pd
from sqlglot import exp

from ...data.sources.connections import QueryStopped
from ..sql.expressions import constant, double
from .local_engine import LocalEngine
from .proof_tables import with_one_type
from .sql import Query
from .user_database import UserDatabase

TABLE_ROWS = 10_000
_ROW_NUMBER = "cl_row"
_HAS_VALUES = ("postgres", "duckdb")  # the others get a SELECT for each row
_CELLS_A_STATEMENT = 50_000
_SELECTS_A_STATEMENT = 500


class UserEngine:
    translates = False

    def __init__(self, query: Query, database: UserDatabase) -> None:
        self.name = database.name
        self._query = query
        self._database = database
        self._dialect = query.form.dialect
        self._text = cache(lambda cell: self._dialect.write(constant(cell)))
        self._double = self._dialect.write(double(exp.Var(this="{0}")))

    def run(self, table: pd.DataFrame) -> pd.DataFrame:
        """Run the query with the rows in place of its table, so that nothing is created."""
        dialect_name = self._query.form.dialect_name
        if dialect_name == "sqlite":
            return LocalEngine(self._query).run(table)  # the same library would open the user's file
        table = table.assign(**{_ROW_NUMBER: pd.Series(range(len(table)), dtype=float)})
        size = _CELLS_A_STATEMENT // table.shape[1]
        size = size if dialect_name in _HAS_VALUES else min(size, _SELECTS_A_STATEMENT)
        first = [self._dialect.column_name(_ROW_NUMBER)]
        results = [
            self._database.fetch(self._query.reading(self._as_select(table[start : start + size]), first))
            for start in range(0, len(table), size)
        ]
        return self._outputs(pd.concat(results).sort_values(0))

    def why_no_table(self) -> str | None:
        """Return why the query's own table has no rows to verify on, or None if it has some."""
        try:
            return None if len(self._database.fetch(self._first_rows(1))) else "it has no rows"
        except QueryStopped as error:
            return str(error)

    def run_on_own_table(self, inputs: Sequence[str]) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Return the columns `inputs` of the table's first rows, and the query's outputs for them."""
        names = [self._dialect.column_name(name) for name in inputs]
        result = self._database.fetch(self._query.reading(self._first_rows(TABLE_ROWS), names))
        return result.iloc[:, : len(inputs)].set_axis(list(inputs), axis=1), self._outputs(result)

    def _first_rows(self, count: int) -> str:
        return self._dialect.write(exp.select("*").from_(self._query.form.source()).limit(count))

    def _outputs(self, result: pd.DataFrame) -> pd.DataFrame:
        names = self._query.outputs
        outputs = result.iloc[:, -len(names) :].set_axis(names, axis=1).reset_index(drop=True)
        # Oracle's empty text is NULL.
        is_oracle = self._query.form.dialect_name == "oracle"
        return outputs.fillna({name: "" for name in names if is_oracle and name.startswith("reason")})

    def _as_select(self, table: pd.DataFrame) -> str:
        dialect_name = self._query.form.dialect_name
        first, *others = zip(*(self._literals(cells) for _, cells in table.items()), strict=True)
        names = [self._dialect.write(exp.column(self._dialect.column_name(name), quoted=True)) for name in table]
        named = [f"{cell} AS {name}" for cell, name in zip(first, names, strict=True)]
        rows = [", ".join(row) for row in (named, *others)]
        if others and dialect_name in _HAS_VALUES:
            return f"SELECT {rows[0]} UNION ALL VALUES " + ", ".join(f"({row})" for row in rows[1:])
        return " UNION ALL ".join(f"SELECT {row}{' FROM DUAL' if dialect_name == 'oracle' else ''}" for row in rows)

    def _literals(self, cells: pd.Series) -> list[str]:
        values = with_one_type(cells).tolist()
        if any(isinstance(value, str) for value in values):
            return ["NULL" if value is None else self._text(value) for value in values]
        # Without an exponent, some engines would round it as a decimal.
        digits = ("NULL" if value is None else repr(value) + "e0" * ("e" not in repr(value)) for value in values)
        return [self._double.format(one) for one in digits]
