"""Loading a recipe's tables, and refusing those whose rows cannot be told apart or placed in time."""

from collections.abc import Sequence

from ..errors import UserError
from .database import Database, quoted
from .engines import KeyColumn, LoadedEngine
from .loading import load
from .plan import SamplePlan
from .tables import RecipeTable


def load_tables(database: Database, plan: SamplePlan) -> LoadedEngine:
    """Load and check every table, and return the engine that writes queries of them."""
    for table in plan.tables:
        load(database, table)
    engine = LoadedEngine(database)
    if not database.rows(f"SELECT 1 FROM {plan.base.alias} LIMIT 1"):
        raise UserError(f"{plan.base.name} has a header but no rows. Check the file or the query.")
    _require_filled(database, engine, plan.base, [plan.as_of], plan.row_key if plan.recipe.id else plan.loan_key)
    if plan.recipe.id:
        require_unique(database, engine, plan.base, plan.row_key, "id must name one decision. Name another column")
    for join in plan.joins:
        fix = "The join would multiply rows. Keep one row for each key, or summarise the table under history"
        require_unique(database, engine, join.table, [theirs for _, theirs in join.key], fix)
    if plan.outcome:
        if not database.rows(f"SELECT 1 FROM {plan.outcome.table.alias} LIMIT 1"):
            raise UserError(f"{plan.outcome.table.name} has a header but no rows. Check the file or the query.")
        _require_filled(database, engine, plan.outcome.table, [plan.outcome.period], [])
    return engine


def require_one_row_a_period(database: Database, engine: LoadedEngine, plan: SamplePlan) -> None:
    assert plan.outcome is not None
    names = [*(theirs for _, theirs in plan.outcome.key), plan.outcome.period]
    require_unique(database, engine, plan.outcome.table, names, "Keep one row for each loan and period")


def require_unique(
    database: Database, engine: LoadedEngine, table: RecipeTable, names: Sequence[str], fix: str
) -> None:
    keys = _keys(engine, table, names)
    spellings = ", ".join(f"MIN({quoted(name)})" for name in names)
    repeated = database.rows(f"""
        SELECT COUNT(*), COUNT(*) OVER (), {spellings} FROM {table.alias}
        WHERE {" AND ".join(f"{key} IS NOT NULL" for key in keys)}
        GROUP BY {", ".join(keys)} HAVING COUNT(*) > 1 ORDER BY ALL DESC LIMIT 1
    """)
    if repeated:
        [(count, others, *values)] = repeated
        key = " and ".join(f"{name} '{value}'" for name, value in zip(names, values, strict=True))
        more = f", and {others - 1:,} other keys repeat too" if others > 1 else ""
        raise UserError(f"{table.name} has {count:,} rows with {key}{more}. {fix}.")


def _require_filled(
    database: Database, engine: LoadedEngine, table: RecipeTable, dates: Sequence[str], keys: Sequence[str]
) -> None:
    names = [*dates, *keys]
    counts = ", ".join(f"COUNT(*) - COUNT({value})" for value in _keys(engine, table, names))
    for name, blanks in zip(names, database.row(f"SELECT {counts} FROM {table.alias}"), strict=True):
        if blanks:
            raise UserError(f"'{name}' is blank in {blanks:,} of the rows of {table.name}. Fix or remove those rows.")


def _keys(engine: LoadedEngine, table: RecipeTable, names: Sequence[str]) -> list[str]:
    return [engine.key(KeyColumn(table.alias, table, name)) for name in names]
