"""The champion as SQL or PMML, verified, and with a file of test rows."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from ...errors import UserError
from ...export.model_export.describe import KINDS_WITH_REASONS, describe
from ...export.model_export.description import ModelDescription
from ...export.model_export.pmml import SCORECARD_KINDS, write_document
from ...export.model_export.proof import Agreement, QueryVerifier
from ...export.model_export.sql import Query, QueryForm, write_query
from ...export.model_export.synthetic_rows import checks_file, synthetic_rows
from ...invocation import option
from ...report.numbers import joined
from ...scoring import StoredModel
from ...tracking.registry.versions import Unusable
from ...tracking.store.client import open_store
from ..common.arguments import Rows, Settings
from ..common.destination import Destination
from ..common.resolver import ResolvedModel, resolve_model
from ..common.row_source import RowSource, bad_input_as_user_error
from .result import ExportResult

_USUAL_REASONS = 3


def export_model(
    name: str,
    path: str | Path,
    *,
    dialect: str | None = None,
    table: str | None = None,
    keep: Sequence[str] = (),
    reasons: int | None = None,
    verify: Rows | None = None,
    settings: Settings = None,
) -> ExportResult:
    """Write the champion as SQL or PMML, with a file of synthetic rows and their expected outputs beside it.

    Args:
        name: The data's name.
        path: The file to write, whose extension chooses SQL (.sql) or PMML (.pmml).
        dialect: For SQL, the database. The default is "postgres".
        table: For SQL, the table that the query reads. The default is "applicants".
        keep: For SQL, the only columns to return beside the outputs. By default all are returned.
        reasons: The number of reasons for each decline. The default is 3 with reason texts or in a PMML scorecard.
        verify: For SQL, more rows on which to verify the query, as a data frame or a file's path.
        settings: The keys for reading `verify`, or `data.url` and `data.query` in its place.

    Raises:
        Refused: The query does not score as the model does. Nothing is written.
    """
    path, source = Path(path), RowSource.if_given(verify, settings)
    checks_path = path.with_name(f"{path.name}.checks.csv")
    model_file = Destination(path, (".sql", ".pmml"), source.path if source else None)
    checks_destination = Destination(checks_path, (".csv",), source.path if source else None)
    is_sql = path.suffix.lower() == ".sql"
    keep = [keep] if isinstance(keep, str) else list(dict.fromkeys(keep))
    if not is_sql and any((dialect, table, keep, source)):
        options = joined([option(one) for one in ("dialect", "table", "keep", "verify")])
        raise UserError(f"{options} are for SQL. Leave them out, or write a .sql file.")
    form = QueryForm(dialect or QueryForm.dialect_name, table or QueryForm.table, keep)
    with open_store() as store:
        champion = resolve_model(store, name)
        test_rows = _test_rows(champion)
    model = champion.model
    with bad_input_as_user_error():
        description = describe(model, _usual_reasons(model, is_sql) if reasons is None else reasons, test_rows)
    title = f"{name}, version {champion.version} ({champion.label}), exported by creditlab."
    if is_sql:
        query = write_query(description, form, title)
        text, outputs = query.text, query.outputs
        proof = _prove(model, description, query, test_rows, source)
        notes = [*(source.notes if source else ()), *_query_notes(form, test_rows)]
    else:
        document = write_document(description, title)
        text, outputs, proof = document.text, document.outputs, []
        notes = ["The PMML was not run here. Score the test file in your own engine before you rely on it."]
    if model.policy.reason_texts and description.kind not in KINDS_WITH_REASONS:
        notes.append(
            "This version has reason texts, but this family's reasons cannot be exported. The export has no reasons."
        )
    checks = checks_file(model, description, outputs, keep)
    with model_file.draft() as draft, checks_destination.draft() as checks_draft:
        draft.write_bytes(text.encode())
        checks_draft.write_bytes(checks)
    assert champion.version is not None
    return ExportResult(champion.version, champion.label, path, checks_path, outputs, proof, notes)


def _test_rows(champion: ResolvedModel) -> pd.DataFrame | None:
    try:
        return champion.search.held_out.frame
    except Unusable:
        return None


def _usual_reasons(model: StoredModel, is_sql: bool) -> int:
    if model.output.get("positive_is_good"):
        return 0
    kind = model.pipeline.state["kind"]
    has_texts = model.policy.reason_texts and kind in KINDS_WITH_REASONS
    is_pmml_card = not is_sql and kind in SCORECARD_KINDS
    return _USUAL_REASONS if has_texts or is_pmml_card else 0


def _prove(
    model: StoredModel,
    description: ModelDescription,
    query: Query,
    test_rows: pd.DataFrame | None,
    own: RowSource | None,
) -> list[Agreement]:
    prover = QueryVerifier(model, description, query)
    frames = {"the test set": test_rows, "the synthetic rows": synthetic_rows(model, description, exact=True)}
    proof = [prover.prove(name, [(rows, model.inspect(rows))]) for name, rows in frames.items() if rows is not None]
    if own:
        proof.append(prover.prove(own.name, own.read(model)))
    return proof


def _query_notes(form: QueryForm, test_rows: pd.DataFrame | None) -> list[str]:
    notes = []
    engine = form.dialect.engine
    if test_rows is None:
        notes.append(f"This version has no stored test set. Verify the query on real rows with {option('verify')}.")
    if form.dialect_name != "sqlite":
        notes.append(f"The query was verified in SQLite, after translation. Run it on the test file in {engine} too.")
    if not form.dialect.tested:
        notes.append(f"creditlab's queries have not been tested in {engine}.")
    return notes
