"""The champion as SQL, PMML or a workbook, and with a file of test rows."""

import shlex
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from ...errors import UserError
from ...export.model_export.describe import KINDS_WITH_REASONS, UnsupportedFamily, describe
from ...export.model_export.description import ModelDescription
from ...export.model_export.pmml import SCORECARD_KINDS, write_document
from ...export.model_export.sql import QueryForm, write_query
from ...export.model_export.synthetic_rows import checks_file
from ...export.model_export.user_database import UserDatabase
from ...export.pages import page_bytes
from ...invocation import option
from ...report.model.scorecard import is_scorecard
from ...report.numbers import joined
from ...report.row_names import examples_name
from ...scoring import StoredModel
from ...scoring.horizons import at_times, from_age, last_time
from ...tracking.store.client import open_store
from ..common.arguments import Rows, Settings, builtin_value
from ..common.destination import Destination
from ..common.resolver import resolve_model
from ..common.row_source import RowSource, bad_input_as_user_error
from .alternative import best_exportable
from .card import card_blocks
from .result import ExportResult
from .verification import verify_query

_USUAL_REASONS = 3


def export_model(
    name: str,
    path: str | Path,
    *,
    dialect: str | None = None,
    table: str | None = None,
    keep: Sequence[str] = (),
    reasons: int | None = None,
    times: Sequence[float] = (),
    age: str | None = None,
    verify: Rows | None = None,
    verify_url: str | None = None,
    settings: Settings = None,
) -> ExportResult:
    """Write the champion as SQL, PMML or a workbook, beside a file of synthetic rows and their expected outputs.

    Args:
        name: The data's name.
        path: The file to write, whose extension chooses SQL (.sql), PMML (.pmml) or a scorecard's workbook (.xlsx).
        dialect: For SQL, the database. The default is that of `verify_url`, or else "postgres".
        table: For SQL, the table that the query reads. The default is "applicants".
        keep: For SQL, the only columns to return beside the outputs. By default all are returned.
        reasons: The number of reasons for each decline. The default is 3 with reason texts or in a PMML scorecard.
        times: For a hazard model, the times to predict at.
        age: For a hazard model, the column of each loan's present age, from which the times count.
        verify: For SQL, more rows on which to verify the query, as a data frame or a file's path. The query
            learns their spellings and their forms of numbers.
        verify_url: For SQL, the address of your own database, in which to verify the query. It is only read.
        settings: The keys for reading `verify`, or `data.url` and `data.query` in its place.

    Raises:
        Refused: The query does not score as the model does. Nothing is written.
    """
    path, source = Path(path), RowSource.if_given(verify, settings)
    checks_path = path.with_name(f"{path.name}.checks.csv")
    model_file = Destination(path, (".sql", ".pmml", ".xlsx"), source.path if source else None)
    checks_destination = Destination(checks_path, (".csv",), source.path if source else None)
    is_sql, is_workbook = (path.suffix.lower() == extension for extension in (".sql", ".xlsx"))
    keep = [keep] if isinstance(keep, str) else list(dict.fromkeys(keep))
    if not is_sql and any((dialect, table, keep, source, verify_url is not None)):
        options = joined([option(one) for one in ("dialect", "table", "keep", "verify", "verify_url")])
        raise UserError(f"{options} are for SQL. Leave them out, or write a .sql file.")
    database = None if verify_url is None else UserDatabase(verify_url)
    form = QueryForm(_dialect(dialect, database), table or QueryForm.table, keep)
    with open_store() as store, bad_input_as_user_error():
        champion = resolve_model(store, name)
        model, summary = at_times(from_age(champion.model, age), builtin_value(times)), champion.search.summary
        test, stored_rows = champion.search.held_out, model.with_rule_columns(champion.search.examples.frame)
        if age is not None:
            stored_rows = _with_ages(stored_rows, age, champion.model)
        if not is_sql and model.output["task"] not in ("binary", "multiclass"):
            raise UserError(f"A {summary.task.name} model is exported only as SQL. Write a .sql file.")
        if is_workbook and not is_scorecard(model):
            raise UserError(
                f"Only a scorecard is exported as a workbook, and the champion is {champion.label}. Write .sql or "
                f".pmml, or get its tables with: {shlex.join(['creditlab', 'document', name, '-o', 'tables.xlsx'])}"
            )
        reasons = _usual_reasons(model, is_pmml=not is_sql and not is_workbook) if reasons is None else reasons
        own_rows = (rows for rows, _ in source.read(model)) if source else ()
        try:
            description = describe(model, reasons, stored_rows, own_rows)
        except UnsupportedFamily as error:
            raise UserError(f"{error} {best_exportable(store, name, champion)}") from None
    title = f"{name}, version {champion.version} ({champion.label}), exported by creditlab."
    if is_sql:
        query = write_query(description, form, title)
        content, outputs = query.text.encode(), query.outputs
        proof, notes = verify_query(model, description, query, (examples_name(summary), stored_rows), source, database)
    elif is_workbook:
        content = page_bytes(title, card_blocks(title, model, summary.task, test), path)
        outputs, proof, notes = list(model.predict(pd.DataFrame([model.typical_record]), reasons=reasons)), [], []
    else:
        assert isinstance(description, ModelDescription)
        document = write_document(description, title)
        content, outputs, proof = document.text.encode(), document.outputs, []
        notes = ["The PMML was not run here. Score the test file in your own engine before you rely on it."]
    if model.policy.reason_texts and description.kind not in KINDS_WITH_REASONS:
        notes.append(
            "This version has reason texts, but this family's reasons cannot be exported. The export has no reasons."
        )
    checks = checks_file(model, description, outputs, keep)
    with model_file.draft() as draft, checks_destination.draft() as checks_draft:
        draft.write_bytes(content)
        checks_draft.write_bytes(checks)
    assert champion.version is not None
    return ExportResult(champion.version, champion.label, path, checks_path, outputs, proof, notes)


def _with_ages(rows: pd.DataFrame, name: str, model: StoredModel) -> pd.DataFrame:
    """Give stored rows the column of the present age, with each age of the model's curves in turn."""
    return rows.assign(**{name: np.arange(len(rows)) % (last_time(model.pipeline.state) + 1)})


def _usual_reasons(model: StoredModel, is_pmml: bool) -> int:
    if model.output.get("positive_is_good"):
        return 0
    kind = model.pipeline.state["kind"]
    has_texts = (model.policy.reason_texts or model.policy.decisions.rules) and kind in KINDS_WITH_REASONS
    is_pmml_card = is_pmml and kind in SCORECARD_KINDS
    return _USUAL_REASONS if has_texts or is_pmml_card else 0


def _dialect(given: str | None, database: UserDatabase | None) -> str:
    if database and given and given != database.dialect_name:
        raise UserError(
            f"{option('verify_url')} leads to {database.name}, but {option('dialect')} is '{given}'. Leave out "
            f"{option('dialect')}, or give an address for that dialect."
        )
    return given or (database.dialect_name if database else QueryForm.dialect_name)
