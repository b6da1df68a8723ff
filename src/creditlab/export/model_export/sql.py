"""A description as one query, in the dialect of the user's engine."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from sqlglot import exp

from ...errors import UserError, require_choice
from ...invocation import option
from ..sql.dialects import COMMON_DIALECT, DIALECTS, Dialect
from ..sql.expressions import SOURCE, Expression
from .amount_formulas import amount_outputs
from .cell_reader import CellReader
from .class_formulas import ClassFormulas
from .description import AmountDescription, Description, HazardDescription, ModelDescription
from .final_decision import with_decision
from .formulas import Formulas
from .hazard_formulas import hazard_outputs
from .inputs import raw_inputs

_MARGIN = "    "
_MOST_COMPILED_TESTS = 400  # in one stage; PostgreSQL's JIT takes a second for these, and far longer for more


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

    def aliased_source(self) -> exp.Table:
        source = self.source()
        source.set("alias", exp.TableAlias(this=exp.to_identifier(SOURCE)))
        return source


@dataclass(frozen=True)
class Query:
    text: str
    form: QueryForm
    outputs: list[str]  # the names of its last columns
    stand_ins: dict[str, str]  # plainer SQL for each part of `text` that no other engine has

    def reading(self, rows: str, first_columns: Sequence[str]) -> str:
        """Return the statement with the SELECT `rows` in place of its table, and with these columns before its own."""
        dialect = self.form.dialect
        table = dialect.write(self.form.source())
        aliased = dialect.write(self.form.aliased_source())
        text = self.text.replace(f"\n  FROM {aliased}\n", f"\n  FROM ({rows}){aliased.removeprefix(table)}\n", 1)
        stages, select, last = text.rpartition("\n  SELECT\n")
        first = "".join(f"    {dialect.write(exp.column(name, quoted=True))},\n" for name in first_columns)
        return stages + select + first + last.removesuffix(";\n")


def _outputs(description: Description) -> tuple[Formulas, dict[str, Expression]]:
    if isinstance(description, ModelDescription):
        own = ClassFormulas(description)
        return own, with_decision(own.all_outputs(), description.decision, own.input_names)
    formulas = Formulas(description)
    if isinstance(description, HazardDescription):
        return formulas, hazard_outputs(description, formulas)
    assert isinstance(description, AmountDescription)
    return formulas, amount_outputs(description, formulas)


def write_query(description: Description, form: QueryForm, title: str) -> Query:
    formulas, outputs = _outputs(description)
    dialect = form.dialect
    engines = f"For {dialect.engine}." if dialect.tested else f"Written for {dialect.engine}, but not tested in it."
    statement, stand_ins = _statement(formulas, outputs, form, dialect)
    return Query(_heading(title, engines) + statement, form, list(outputs), stand_ins)


def write_points_query(description: Description) -> str:
    """Write a scorecard as a query that adds only `points` to the table `applicants`, in SQL that most engines run."""
    formulas = ClassFormulas(description)
    outputs: dict[str, Expression] = {"points": exp.column(formulas.points())}
    heading = _heading("A scorecard's points, written by creditlab.", f"For {COMMON_DIALECT.engine}.")
    return heading + _statement(formulas, outputs, QueryForm(), COMMON_DIALECT)[0]


def _statement(
    formulas: Formulas, outputs: dict[str, Expression], form: QueryForm, dialect: Dialect
) -> tuple[str, dict[str, str]]:
    """Return the statement, and the stand-ins for its parts."""
    reader = CellReader(formulas, dialect)
    reading = reader.stages()
    stages = reading | formulas.stages
    stand_ins = reader.stand_ins
    source = form.aliased_source()
    steps = []
    for stage, working in stages.items():
        if not working:
            continue
        written = {name: _laid_out(dialect.adapted(formula), dialect) for name, formula in working.items()}
        columns = [dialect.write(_every_column(source)), *(f"{text} AS {name}" for name, text in written.items())]
        step = _select(columns, dialect.write(source))
        if dialect is DIALECTS["postgres"] and step.count("WHEN ") > _MOST_COMPILED_TESTS:
            plain, step = step, _select_without_jit(written, source, dialect)
            stand_ins[step] = plain
        steps.append(f"{stage}_stage AS {dialect.stage.format(step)}")
        # Under its first name, so that each stage that reads cells finds them in the same place.
        source = exp.table_(f"{stage}_stage", alias=SOURCE if stage in reading and stage != "inputs" else None)
    kept = _kept_columns(formulas.description, form.keep, list(outputs), source, dialect)
    columns = [_laid_out(dialect.adapted(one), dialect) for one in (*kept, *map(_named, outputs.values(), outputs))]
    listed = ",\n".join(steps)
    return f"WITH {listed}\n{_select(columns, dialect.write(source))};\n", stand_ins


def _select(columns: Iterable[str], source: str) -> str:
    listed = ",\n".join(f"{_MARGIN}{column}" for column in columns)
    return f"  SELECT\n{listed}\n  FROM {source}"


def _select_without_jit(formulas: Mapping[str, str], source: exp.Table, dialect: Dialect) -> str:
    """Write a stage that PostgreSQL's JIT leaves alone. It takes minutes to compile thousands of tests.

    It never compiles a list of VALUES. A list needs two rows to stay one, and a subquery to be prepared only once.
    """
    row = ",\n".join(f"{_MARGIN}{text}" for text in formulas.values())
    tables = (
        f"{dialect.write(source)}\n"
        "  -- In this form, the JIT does not spend minutes compiling these formulas.\n"
        f"  CROSS JOIN LATERAL (VALUES (\n{_MARGIN}0 IN (SELECT 0),\n{row}\n"
        f"  ), (FALSE{', NULL' * len(formulas)})) AS computed (is_used, {', '.join(formulas)})\n"
        "  WHERE computed.is_used"
    )
    return _select([dialect.write(_every_column(source)), *formulas], tables)


def _laid_out(node: Expression, dialect: Dialect, margin: str = _MARGIN) -> str:
    """Write a formula. sqlglot writes every name and test, but the layout is ours, so that a bin takes one line."""

    def as_sql(part: Expression) -> str:
        return part.sql(dialect.sqlglot_name, copy=False)

    inner = margin + "  "
    if isinstance(node, exp.Alias):
        return f"{_laid_out(node.this, dialect, margin)} AS {as_sql(node.args['alias'])}"
    if isinstance(node, exp.Case):
        whens = node.args["ifs"]
        lines = [f"WHEN {as_sql(when.this)} THEN {_laid_out(when.args['true'], dialect, inner)}" for when in whens]
        lines.append(f"ELSE {_laid_out(node.args['default'], dialect, inner)}")
        return "CASE" + "".join(f"\n{inner}{line}" for line in lines) + f"\n{margin}END"
    if isinstance(node, exp.Add):
        parts = list(node.flatten(unnest=False))
        if len(parts) > 2:
            return f"\n{margin}+ ".join(_laid_out(part, dialect, margin) for part in parts)
    return as_sql(node)


def _heading(title: str, engines: str) -> str:
    lines = [
        " ".join(title.split()),
        engines,
        "It stops with an error on text that it cannot read as a number or a date. cl_ columns are working values.",
    ]
    return "".join(f"-- {line}\n" for line in lines)


def _named(formula: Expression, name: str) -> Expression:
    return exp.Alias(this=formula, alias=exp.to_identifier(name))


def _every_column(table: exp.Table) -> Expression:
    return exp.Column(this=exp.Star(), table=exp.to_identifier(table.alias_or_name))


def _kept_columns(
    description: Description, keep: Sequence[str], outputs: Sequence[str], table: exp.Table, dialect: Dialect
) -> list[Expression]:
    """Return the columns to pass through. `*` cannot rename, so they are listed if one is named like an output."""
    inputs = list(dict.fromkeys(one.column.input_name for one in raw_inputs(description.inputs)))
    if not keep and not any(name.lower() in outputs for name in inputs):
        return [_every_column(table)]
    kept = []
    for name in keep or inputs:
        column = exp.column(exp.to_identifier(dialect.column_name(name), quoted=True), table=table.name)
        kept.append(_named(column, f"{name}_input") if name.lower() in outputs else column)
    return kept
