"""The development document: its opening, and the order of its sections."""

from collections import Counter
from collections.abc import Iterator

from ...display.blocks import Answer, Banner, Block, Heading, Section, Text
from ...display.formats import metric_name
from ...display.html.page import render_page
from ...report.fairness import audit_blocks
from ...report.numbers import with_interval
from ...validation.gates import PASSED
from .data import DocumentData
from .gaps import GapCode, find_gaps, gaps_table, not_assessed, topics_text
from .notes import notes_widget
from .sections import decisions, features, model, performance, record, source
from .status import concerns, document_the_version, status


def document_page(data: DocumentData) -> str:
    """Return the document as a self-contained page."""
    return render_page(f"{data.name}: development document", [*_opening(data), *_sections(data)])


def _opening(data: DocumentData) -> Iterator[Block]:
    found = concerns(data)
    yield Heading(f"{data.name}: development document")
    yield Text(f"Written on {data.written}, from the records in MLflow.", "note")
    yield Banner(status(data), "warning" if found or not data.registry.is_champion else "plain", found)
    yield Answer("Model", model.model_text(data))
    yield Answer("Performance", _performance_text(data))
    yield Answer("Comparison", performance.comparison_text(data))
    yield Answer("Decisions", decisions.decisions_text(data))
    yield Answer("Gates", _gates_text(data))
    yield Answer("Test set", record.uses_of_test_set_text(data))
    yield Answer("Not assessed", topics_text(find_gaps(data)))
    if step := document_the_version(data):
        yield step


def _performance_text(data: DocumentData) -> str:
    summary, metric = data.summary, data.comparison.metric
    corrected = with_interval(data.comparison.score_as_chosen(summary), named=True)
    return (
        f"Its {metric_name(metric)} is {corrected} in cross-validation, corrected for picking the best. On the "
        f"{summary.profile['test_rows']:,} rows of the test set it is "
        f"{with_interval(summary.performance.test_intervals[metric])}."
    )


def _gates_text(data: DocumentData) -> str:
    counts = Counter({PASSED: 0})
    counts.update(gate.result for gate in data.registry.gates)
    when = "At its promotion" if data.registry.promotion else "If it were promoted today"
    return f"{when}: {', '.join(f'{count} {result}' for result, count in counts.items())}."


def _sections(data: DocumentData) -> Iterator[Section]:
    preface = Text("These are the author's notes. Every other section is computed.", "note")
    notes: list[Block] = [preface, notes_widget(data.notes)]
    yield Section("Purpose", not_assessed(data, GapCode.PURPOSE) or notes)
    yield Section("The data", source.source_blocks(data))
    yield Section("Why each column is in or out", features.feature_blocks(data))
    yield Section("The model", model.model_blocks(data))
    yield Section("Challengers and the benchmark", performance.challenger_blocks(data))
    yield Section("Performance, calibration and stability", performance.performance_blocks(data))
    if data.decisions:
        yield Section("Cut-off, grades and reasons", decisions.policy_blocks(data, data.decisions))
    audit = list(audit_blocks(data.audit)) if data.audit else []
    if audit and data.model.policy.recalibration:
        said = "The cut-off is the one in force. The predicted rates and score gaps are from before the recalibration."
        audit.insert(1, Text(said, "note"))
    yield Section("Fairness", [*audit, *not_assessed(data, GapCode.FAIRNESS, GapCode.SMALL_GROUPS)])
    yield Section("Gates, overrides and history", record.gate_blocks(data))
    yield Section("Use of the test set", record.uses_of_test_set_blocks(data))
    yield Section("Limits", _limits(data))
    yield Section("How to repeat it", record.repeat_blocks(data))


def _limits(data: DocumentData) -> Iterator[Block]:
    if gaps := find_gaps(data):
        yield Text("There is no evidence on these topics, either for or against the model.")
        yield gaps_table(gaps)
    yield Text(
        'The figures hold only for a population like the one described under "The data". Use of the model for another '
        "product, population or economy has not been assessed. This document is not an independent validation."
    )
