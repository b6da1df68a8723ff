"""The document's parts, handed to its template."""

from ...display.charts import Figure
from ...display.html.page import render
from ...report import policy as policy_words
from ...report.artifacts.artifact import Artifact
from ...report.fairness import audit_blocks
from ...report.gates import gates_table
from ...report.model.details import ModelDetails
from ...report.ranking.charts import performance_figures
from ..monitor.tables import history_table, rates_table
from ..repeat.text import method_note
from . import tables
from . import text as words
from .columns import column_reasons
from .data import DocumentData
from .gaps import gaps_of
from .notes import notes_html


def document_page(dossier: DocumentData, account: ModelDetails) -> str:
    return render(
        "document.html",
        dossier=dossier,
        account=account,
        gaps=gaps_of(dossier),
        notes=notes_html(dossier.notes),
        columns=column_reasons(dossier),
        artifacts=[
            Artifact(**about, content=account.read(about["file"]))
            for about in dossier.summary.artifacts
            if about["file"].startswith("diagnostics/")
        ],
        performance=_beside_the_benchmarks(dossier),
        audit=list(audit_blocks(dossier.audit)) if dossier.audit else [],
        gates=gates_table(dossier.standing.gates),
        grades_table=rates_table,
        method_note=method_note(dossier.origin.method),
        monitoring=None if dossier.monitoring.empty else history_table(dossier.monitoring),
        policy_words=policy_words,
        tables=tables,
        words=words,
    )


def _beside_the_benchmarks(dossier: DocumentData) -> list[Figure]:
    rows = dossier.comparison.rows
    charted = [*(row for row in rows if row.label == dossier.label), *(row for row in rows if row.benchmark)]
    return performance_figures(charted, [row.label for row in charted])
