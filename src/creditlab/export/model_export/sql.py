"""A description as one query, in the dialect of the user's engine."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlglot import exp

from ...errors import UserError, require_choice
from ...invocation import option
from .description import ModelDescription
from .dialects import DIALECTS, Dialect, spell_for_sqlite, use_unicode
from .expressions import SOURCE, Expression, double, raw_column
from .formulas import Formulas
from .inputs import NumberInput


@dataclass(frozen=True)
class QueryForm:
    dialect_name: str = "postgres"
    table: str = "applicants"  # with any schema, as in risk.applicants
    keep: Sequence[str] = ()  # the table's columns to give beside the outputs; if none, all and the working values

    def __post_init__(self) -> None:
        require_choice("dialect", self.dialect_name, DIALECTS)
        parts = self.table.split(".")
        if not all(parts) or len(parts) > (2 if self.dialect_name == "sqlite" else 3):
            raise UserError(
                f"{option('table')} '{self.table}' is not a valid table name. Use one like risk.applicants."
            )

    @property
    def dialect(self) -> Dialect:
        return DIALECTS[self.dialect_name]

    def source(self) -> exp.Table:
        names = [exp.to_identifier(part) for part in reversed(self.table.split("."))]
        return exp.Table(**dict(zip(("this", "db", "catalog"), names, strict=False)))


@dataclass(frozen=True)
class Query:
    text: str
    form: QueryForm
    outputs: list[str]  # the names of its last columns


def write_query(description: ModelDescription, form: QueryForm, title: str) -> Query:
    formulas = Formulas(description)
    outputs = formulas.all_outputs()
    if form.dialect_name == "sqlite":
        _blank_unreadable_numbers(formulas)
    dialect = form.dialect
    engines = f"For {dialect.engine}." if dialect.tested else f"Written for {dialect.engine}, but not tested in it."
    text = _heading(title, engines) + _statement(formulas, outputs, form, materializes=dialect.materializes)
    return Query(text, form, list(outputs))


def write_points_query(description: ModelDescription) -> str:
    """Write a scorecard as a query that adds only `points` to the table `applicants`, in SQL that most engines run."""
    formulas = Formulas(description)
    outputs: dict[str, Expression] = {"points": exp.column(formulas.points())}
    heading = _heading("A scorecard's points, written by creditlab.", "For PostgreSQL, SQLite and DuckDB.")
    return heading + _statement(formulas, outputs, QueryForm(), materializes=False)


def _statement(formulas: Formulas, outputs: dict[str, Expression], form: QueryForm, *, materializes: bool) -> str:
    source = form.source()
    source.set("alias", exp.TableAlias(this=exp.to_identifier(SOURCE)))
    materialized = "MATERIALIZED " if materializes else ""
    steps = []
    for stage, working in formulas.stages.items():
        if working:
            step = _select([_every_column(source), *map(_named, working.values(), working)], source, form)
            steps.append(f"{stage}_stage AS {materialized}(\n{step}\n)")
            source = exp.table_(f"{stage}_stage")
    kept = _kept_columns(formulas.description, form.keep, list(outputs), source)
    last = _select([*kept, *map(_named, outputs.values(), outputs)], source, form)
    stages = ",\n".join(steps)
    return f"WITH {stages}\n{last};\n"


def _select(columns: Sequence[Expression], source: exp.Table, form: QueryForm) -> str:
    """Write one SELECT. sqlglot writes every name and formula, but the layout is ours, so that a bin takes one line."""

    def as_sql(node: Expression) -> str:
        return node.sql(form.dialect.sqlglot_name, copy=False)

    def laid_out(node: Expression, margin: str) -> str:
        inner = margin + "  "
        if isinstance(node, exp.Alias):
            return f"{laid_out(node.this, margin)} AS {as_sql(node.args['alias'])}"
        if isinstance(node, exp.Case):
            lines = [f"WHEN {as_sql(when.this)} THEN {laid_out(when.args['true'], inner)}" for when in node.args["ifs"]]
            lines.append(f"ELSE {laid_out(node.args['default'], inner)}")
            return "CASE" + "".join(f"\n{inner}{line}" for line in lines) + f"\n{margin}END"
        if isinstance(node, exp.Add):
            parts = list(node.flatten(unnest=False))
            if len(parts) > 2:
                return f"\n{margin}+ ".join(laid_out(part, margin) for part in parts)
        return as_sql(node)

    for column in columns:
        if form.dialect_name == "sqlite":
            spell_for_sqlite(column)
        if form.dialect_name == "sqlserver":
            use_unicode(column)
    listed = ",\n".join(f"    {laid_out(column, '    ')}" for column in columns)
    return f"  SELECT\n{listed}\n  FROM {as_sql(source)}"


def _heading(title: str, engines: str) -> str:
    lines = [
        " ".join(title.split()),
        engines,
        "Numeric columns must have a numeric type, and missing values must be NULL. cl_ columns are working values.",
    ]
    return "".join(f"-- {line}\n" for line in lines)


def _named(formula: Expression, name: str) -> Expression:
    return exp.Alias(this=formula, alias=exp.to_identifier(name))


def _every_column(table: exp.Table) -> Expression:
    return exp.Column(this=exp.Star(), table=exp.to_identifier(table.alias_or_name))


def _kept_columns(
    description: ModelDescription, keep: Sequence[str], outputs: Sequence[str], table: exp.Table
) -> list[Expression]:
    """Return the columns to pass through. `*` cannot rename, so they are listed if one is named like an output."""
    inputs = list(dict.fromkeys(one.column.input_name for one in description.inputs))
    if not keep and not any(name.lower() in outputs for name in inputs):
        return [_every_column(table)]
    kept = []
    for name in keep or inputs:
        column = exp.Column(this=exp.to_identifier(name, quoted=True), table=exp.to_identifier(table.name))
        kept.append(_named(column, f"{name}_input") if name.lower() in outputs else column)
    return kept


def _blank_unreadable_numbers(formulas: Formulas) -> None:
    """Make SQLite read text in a numeric column as missing, and not as 0. Other engines raise an error."""
    for source, name in formulas.input_names.items():
        if isinstance(source, NumberInput):
            cell = source.column.input_name
            unreadable = exp.NEQ(this=double(raw_column(cell)), expression=raw_column(cell))
            formulas.stages["inputs"][name].append("ifs", exp.If(this=unreadable, true=exp.Null()))
