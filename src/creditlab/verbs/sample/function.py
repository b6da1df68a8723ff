"""Building a modelling sample from a recipe, or writing its query."""

from dataclasses import asdict
from pathlib import Path

from ...data.recipe_record import RecipeRecord, file_digest, record_path
from ...errors import UserError, require_choice
from ...export.sql.dialects import DIALECTS
from ...invocation import option
from ...samples.building import BuiltSample
from ...samples.database import temporary_database
from ...samples.engines import RECIPE_DIALECTS, Engine
from ...samples.plan import SamplePlan
from ...samples.query import SampleQuery
from ...samples.recipe import read_recipe
from ..common.destination import TABLE_FORMATS, Destination
from .result import SampleResult


def sample(
    recipe: str | Path,
    path: str | Path,
    *,
    table: str | Path | None = None,
    no_outcome: bool = False,
    dialect: str | None = None,
) -> SampleResult:
    """Join raw tables, summarise their history and label outcomes, as a recipe says.

    Args:
        recipe: The recipe's YAML file.
        path: The file to write: .csv, .tsv, .parquet or .xlsx, or .sql for the query in place of its result.
        table: Another file of decisions, in place of the recipe's first table.
        no_outcome: Whether to build the input for scoring, which has no outcomes.
        dialect: For SQL, the database. The default is "postgres".
    """
    path, read = Path(path), read_recipe(recipe)
    read = read if table is None else read.with_table(table)
    destination = Destination(path, (*TABLE_FORMATS, ".sql"), *read.files)
    extension = path.suffix.lower()
    if extension == ".sql":
        require_choice("dialect for a recipe", dialect or "postgres", RECIPE_DIALECTS)
        return _write_query(SamplePlan(read, labels=not no_outcome), destination, dialect or "postgres")
    if dialect:
        raise UserError(f"{option('dialect')} is for SQL. Leave it out, or write a .sql file.")
    record = Destination(record_path(path), (".json",), *read.files)
    plan = SamplePlan(read, labels=not no_outcome)
    with temporary_database() as database, record.draft() as record_draft:
        built = BuiltSample(database, plan)
        if extension == ".parquet":
            with destination.draft() as draft:
                built.write_parquet(draft)
        else:
            destination.write_table(built.chunks(as_text=extension != ".xlsx"))
        counts = built.counts
        steps, notes = list(map(asdict, counts.waterfall)), [*counts.notes, *counts.warnings]
        record_draft.write_bytes(RecipeRecord(read.text, plan.data_keys(), steps, notes, file_digest(path)).to_bytes())
    return SampleResult(path, plan.columns, plan.data_keys(), counts, is_for_scoring=no_outcome)


def _write_query(plan: SamplePlan, destination: Destination, dialect: str) -> SampleResult:
    engine = Engine(DIALECTS[dialect])
    name = " ".join(plan.recipe.path.name.split())
    needs = "Its tables need columns of proper types, and one row for each id and for each key of a join."
    heading = f"-- The sample of {name}, exported by creditlab for {engine.dialect.engine}.\n-- {needs}\n"
    destination.write(f"{heading}{SampleQuery(plan, engine).statement()};\n".encode())
    tables = [engine.table(table) for table in plan.tables if not table.source.query]
    reads = f"It reads {', '.join(dict.fromkeys(tables))}. " if tables else ""
    untested = "" if engine.dialect.tested else f" Such queries have not been tested in {engine.dialect.engine}."
    return SampleResult(
        destination.path, plan.columns, plan.data_keys(), query_note=f"The query was not run. {reads}{needs}{untested}"
    )
