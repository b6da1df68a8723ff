"""How a recipe's tables, keys, dates and formulas are written: for a warehouse, or for the tables in our own DuckDB."""

from collections.abc import Mapping
from typing import NamedTuple

from sqlglot import exp

from ..data.schema.times import Duration
from ..data.sources.raw_table import source_name
from ..errors import UserError
from ..export.sql.dialects import DIALECTS, Dialect
from ..export.sql.expressions import Expression, case, compare, constant, double, number
from ..export.sql.formula_writer import FormulaWriter
from ..scoring.dates import iso_text
from ..scoring.formulas import Tree
from .database import INTEGER_TYPES, Database
from .tables import RecipeTable

RECIPE_DIALECTS = [name for name in DIALECTS if name != "sqlite"]  # it has no dates
LATEST = "cl_rank"  # 1 for the latest rows of a history
_MOST_PARTS = 20_000  # of one formula as SQL, where a repeated value is written out each time


class KeyColumn(NamedTuple):
    """A key of a table, in a step of the query that calls its rows `alias`."""

    alias: str
    table: RecipeTable
    name: str


class Engine:
    """Writes for a warehouse, whose tables have the names of the recipe's files, and columns with proper types."""

    def __init__(self, dialect: Dialect) -> None:
        self.dialect = dialect

    def write(self, node: Expression) -> str:
        return self.dialect.write(node.copy())

    def name(self, column: str) -> str:
        return self.write(exp.to_identifier(self.dialect.column_name(column), quoted=True))

    def table(self, table: RecipeTable) -> str:
        if table.source.query:
            return f"(\n{table.source.query.strip().rstrip(';')}\n  )"
        return self.name(source_name(table.source))

    def matched_keys(self, column: KeyColumn) -> list[str]:
        """Return the further columns that a step must keep, if a later step is to match on this key."""
        return []

    def same_key(self, ours: KeyColumn, theirs: KeyColumn) -> str:
        return " = ".join(f"{side.alias}.{self.name(side.name)}" for side in (theirs, ours))

    def text_key(self, text: Expression) -> Expression:
        return exp.Lower(this=exp.Trim(this=text))

    def day_of(self, moment: str) -> str:
        return f"TRUNC({moment})" if self._is_oracle else f"CAST({moment} AS DATE)"

    def shifted(self, day: str, duration: Duration, sign: int = 1) -> str:
        """Write a later or an earlier day. Months lead from the last day of a month to the last day of another."""
        count, unit = (sign * duration.months, "MONTH") if duration.months else (sign * duration.days, "DAY")
        if self._is_oracle:
            return f"ADD_MONTHS({day}, {count})" if duration.months else f"({day} + {count})"
        moved = exp.DateAdd(this=exp.Var(this=day), expression=exp.Literal.number(count), unit=exp.var(unit))
        result = exp.cast(moved, "date")
        if duration.months:
            result = case([(ends_month(exp.Var(this=day)), exp.LastDay(this=result.copy()))], result)
        return self.write(result)

    def days_between(self, start: Expression, end: Expression) -> Expression:
        if self._is_oracle:
            return exp.Sub(this=end, expression=start)
        return exp.DateDiff(this=end, expression=start, unit=exp.var("DAY"))

    def month_count(self, day: str) -> str:
        year, month = (self.write(_part(unit, exp.Var(this=day))) for unit in ("YEAR", "MONTH"))
        return f"(12 * {year} + {month})"

    @property
    def _is_oracle(self) -> bool:
        return self.dialect is DIALECTS["oracle"]


class LoadedEngine(Engine):
    """Writes for the tables that `load` has made. Keys are compared as categories are: 007 is 7, and a1 is A1."""

    def __init__(self, database: Database) -> None:
        super().__init__(DIALECTS["duckdb"])
        self._database = database

    def table(self, table: RecipeTable) -> str:
        return table.alias

    def key(self, column: KeyColumn) -> str:
        """Write a column in the form in which its equal values are one key."""
        is_typed = self._type(column) in (*INTEGER_TYPES, "DATE", "TIMESTAMP")
        return f"{column.alias}.{self.name(column.name)}" if is_typed else self.matched_keys(column)[0]

    def matched_keys(self, column: KeyColumn) -> list[str]:
        return [f"{column.alias}.{column.table.matched_key(column.name)}"] if column.name in column.table.keys else []

    def same_key(self, ours: KeyColumn, theirs: KeyColumn) -> str:
        if (
            self._type(ours) in INTEGER_TYPES and self._type(theirs) in INTEGER_TYPES
        ):  # they join much faster than their texts
            return super().same_key(ours, theirs)
        return " = ".join([*self.matched_keys(theirs), *self.matched_keys(ours)])

    def text_key(self, text: Expression) -> Expression:
        return exp.Anonymous(this="cl_key", expressions=[text])

    def _type(self, column: KeyColumn) -> str:
        return self._database.types(column.table.alias)[column.name]


class RecipeFormulas(FormulaWriter):
    """Writes formulas over one table, with the engine's own dates. `columns` has the SQL of each column, by name."""

    def __init__(self, engine: Engine, table: RecipeTable, columns: Mapping[str, str]) -> None:
        self._engine = engine
        self._table = table
        self._columns = columns

    def value_sql(self, tree: Tree) -> str:
        return self._engine.write(self.value(tree))

    def test_sql(self, tree: Tree) -> str:
        return f"({self._engine.write(self.test(tree))})"

    def value(self, tree: Tree) -> Expression:
        match tree:
            case ["count"]:
                return double(exp.Count(this=exp.column(LATEST)))
            case ["count", counted]:
                return double(exp.Count(this=self._in_rows(counted)))
            case ["sum", added]:
                # Decimals add up to the same in any order, and doubles do not.
                return double(exp.Sum(this=exp.cast(self._in_rows(added), "decimal(38, 9)")))
            case ["avg", added]:
                return self.value(["/", ["sum", added], ["count", added]])
            case ["min" | "max" as end, compared]:
                return (exp.Min if end == "min" else exp.Max)(this=self._in_rows(compared))
            case ["last", taken]:
                return exp.Max(this=case([(compare(exp.EQ, exp.column(LATEST), 1), self.value(taken))], exp.Null()))
        return super().value(tree)

    def _in_rows(self, tree: Tree) -> Expression:
        """Write a value that is NULL in the empty row which a decision without history gets from its join."""
        if tree[0] == "column" and tree[1] in self._table.readers:
            return self.value(tree)
        return case([(compare(exp.GT, exp.column(LATEST), 0), self.value(tree))], exp.Null())

    def column(self, name: str) -> Expression:
        cell, reader = exp.Var(this=self._columns[name]), self._table.readers.get(name)
        if reader is None or reader.date_format:  # as_of is not the table's own
            return exp.Var(this=self._engine.day_of(self._columns[name]))
        return exp.Nullif(this=exp.Trim(this=cell), expression=constant("")) if reader.nominal else double(cell)

    def column_key(self, name: str) -> Expression:
        return self._engine.text_key(self.column(name))

    def text_key(self, text: str) -> Expression:
        return self._engine.text_key(constant(text))

    def key_of(self, text: Expression) -> Expression:
        return self._engine.text_key(text)

    def blank(self, value_type: str) -> Expression:
        return exp.cast(exp.Null(), "date") if value_type == "date" else super().blank(value_type)

    def named(self, words: str, value: Expression, *, is_text: bool = False) -> Expression:
        if sum(1 for _ in value.walk()) > _MOST_PARTS:
            raise UserError(f"A formula over {self._table.name} nests too many functions for one query. Simplify it.")
        return exp.Paren(this=value) if isinstance(value, exp.Binary) else value

    def part_of_text(self, text: Expression, start: int, size: int) -> Expression:
        return exp.Anonymous(
            this=self._engine.dialect.substring, expressions=[text.copy(), number(start), number(size)]
        )

    def first_digits(self, text: Expression) -> Expression:
        return exp.Var(this=str(self._engine.dialect.first_digits).format(self._engine.write(text)))

    def date(self, day: float) -> Expression:
        return exp.DateStrToDate(this=constant(iso_text(day)))

    def date_parts(self, date: Expression) -> tuple[Expression, Expression, Expression]:
        return double(_part("YEAR", date)), double(_part("MONTH", date)), double(_part("DAY", date))

    def ends_month(self, date: Expression) -> Expression:
        return ends_month(date)

    def days_between(self, start: Expression, end: Expression) -> Expression:
        return double(self._engine.days_between(start.copy(), end.copy()))


def ends_month(date: Expression) -> Expression:
    return exp.EQ(this=date.copy(), expression=exp.LastDay(this=date.copy()))


def _part(unit: str, date: Expression) -> Expression:
    return exp.Extract(this=exp.var(unit), expression=date.copy())
