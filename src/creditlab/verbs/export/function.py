"""The champion as SQL or PMML, with its proof and a file of rows to check it by."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from ...errors import UserError
from ...export.files import atomic_write, check_destination
from ...export.model_export.describe import KINDS_WITH_REASONS, describe
from ...export.model_export.description import Description
from ...export.model_export.pmml import SCORECARD_KINDS, write_document
from ...export.model_export.proof import Agreement, Prover
from ...export.model_export.sql import Query, QueryForm, write_query
from ...export.model_export.synthetic_rows import checks_file, synthetic_rows
from ...scoring import StoredModel
from ...tracking.registry.champion import Champion, load_champion
from ...tracking.registry.versions import Unusable
from ...tracking.store.client import Store
from ..common.row_source import RowSource

_USUAL_REASONS = 3


@dataclass(frozen=True)
class ExportRequest:
    path: Path  # .sql or .pmml
    dialect: str | None = None
    table: str | None = None
    keep: Sequence[str] = ()
    reasons: int | None = None
    verify: RowSource | None = None

    def __post_init__(self) -> None:
        source = self.verify.path if self.verify else None
        check_destination(self.path, (".sql", ".pmml"), source)
        check_destination(self.checks_path, (".csv",), source)
        if not self.is_sql and any((self.dialect, self.table, self.keep, self.verify)):
            raise UserError("--dialect, --table, --keep and --verify are for SQL. Leave them out, or write a .sql.")

    @property
    def is_sql(self) -> bool:
        return self.path.suffix.lower() == ".sql"

    @property
    def checks_path(self) -> Path:
        return self.path.with_name(f"{self.path.name}.checks.csv")


@dataclass(frozen=True)
class Exported:
    version: int
    label: str
    path: Path
    checks_path: Path  # made-up inputs, with the outputs that they must give
    outputs: list[str]
    proof: list[Agreement]  # empty for PMML, which is not run
    notes: list[str]  # what was not proved, or was left out


def export_champion(store: Store, name: str, request: ExportRequest) -> Exported:
    keep = [request.keep] if isinstance(request.keep, str) else list(dict.fromkeys(request.keep))
    form = QueryForm(request.dialect or QueryForm.dialect_name, request.table or QueryForm.table, keep)
    champion = load_champion(store, name)
    model = champion.model
    test_rows = _test_rows(champion)
    description = describe(model, _reason_count(model, request), test_rows)
    title = f"{name}, version {champion.version.number} ({champion.label}), exported by creditlab."
    if request.is_sql:
        query = write_query(description, form, title)
        text, outputs = query.text, query.outputs
        proof = _prove(model, description, query, test_rows, request.verify)
        notes = _query_notes(form, test_rows)
    else:
        document = write_document(description, title)
        text, outputs = document.text, document.outputs
        proof = []
        notes = ["The PMML was not run here. Score the checks in your own engine before you rely on it."]
    if model.policy.reason_texts and description.kind not in KINDS_WITH_REASONS:
        notes.append("This version has reason texts, but this family's reasons cannot be exported. It gives none.")
    checks = checks_file(model, description, outputs, keep)
    with atomic_write(request.path) as draft, atomic_write(request.checks_path) as checks_draft:
        draft.write_bytes(text.encode())
        checks_draft.write_bytes(checks)
    return Exported(
        version=champion.version.number,
        label=champion.label,
        path=request.path,
        checks_path=request.checks_path,
        outputs=outputs,
        proof=proof,
        notes=notes,
    )


def _test_rows(champion: Champion) -> pd.DataFrame | None:
    try:
        return champion.search.held_out.frame
    except Unusable:
        return None


def _reason_count(model: StoredModel, request: ExportRequest) -> int:
    if request.reasons is not None:
        return request.reasons
    kind = model.pipeline.state["kind"]
    has_texts = model.policy.reason_texts and kind in KINDS_WITH_REASONS
    is_pmml_card = not request.is_sql and kind in SCORECARD_KINDS
    return _USUAL_REASONS if has_texts or is_pmml_card else 0


def _prove(
    model: StoredModel, description: Description, query: Query, test_rows: pd.DataFrame | None, own: RowSource | None
) -> list[Agreement]:
    prover = Prover(model, description, query)
    frames = {"the test rows": test_rows, "the made-up rows": synthetic_rows(model, description, exact=True)}
    proof = [prover.prove(name, [(rows, model.inspect(rows))]) for name, rows in frames.items() if rows is not None]
    if own:
        proof.append(prover.prove(own.name, own.read(model)))
    return proof


def _query_notes(form: QueryForm, test_rows: pd.DataFrame | None) -> list[str]:
    notes = []
    engine = form.dialect.engine
    if test_rows is None:
        notes.append("This version has no stored test rows. Prove it on real rows with --verify FILE.")
    if form.dialect_name != "sqlite":
        notes.append(f"The proof ran the query translated for SQLite. Run the checks in {engine} itself.")
    if not form.dialect.tested:
        notes.append(f"No query of creditlab's has been run in {engine}.")
    return notes
