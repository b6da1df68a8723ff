"""The development document: its opening, and the order of its sections."""

from collections.abc import Iterator

from ...display.blocks import Answer, Banner, Block, Heading, Section, Text
from ...display.formats import counted
from ...display.outline import map_blocks
from ...report.fairness import audit_blocks, fairness_conclusion
from .data import DocumentData
from .gaps import GapCode, find_gaps, gaps_table, not_assessed, topics_text
from .notes import notes_widget
from .sections import challengers, decisions, features, model, performance, record, source
from .status import concerns, document_the_version, status


def document_blocks(data: DocumentData) -> list[Block]:
    """Return the whole document, with every table at its full length. The store must still be open."""
    return map_blocks([*_opening(data), *_sections(data)])


def _opening(data: DocumentData) -> Iterator[Block]:
    found = concerns(data)
    yield Heading(data.title)
    yield Text(f"Written on {data.written}, from the records in MLflow.", "note")
    yield Banner(status(data), "warning" if found or not data.registry.is_champion else "plain", found)
    yield Answer("Model", model.model_text(data))
    yield Answer("Performance", performance.performance_text(data))
    yield Answer("Comparison", challengers.comparison_text(data))
    yield Answer("Decisions", decisions.decisions_text(data))
    yield Answer("Fairness", fairness_conclusion(data.audit) if data.audit else "")
    yield Answer("Gates", record.gates_text(data))
    yield Answer("Test set", record.uses_of_test_set_text(data))
    yield Answer("Not assessed", topics_text(find_gaps(data)))
    if step := document_the_version(data):
        yield step


def _sections(data: DocumentData) -> Iterator[Section]:
    preface = Text("These are the author's notes. Every other section is computed.", "note")
    notes: list[Block] = [preface, notes_widget(data.notes)] if data.notes.strip() else []
    yield Section("Purpose", [*notes, *not_assessed(data, GapCode.PURPOSE, GapCode.DEFAULT_DEFINITION)])
    yield Section("The data", source.source_blocks(data))
    yield Section("Why each column is in or out", features.feature_blocks(data))
    yield Section("The model", model.model_blocks(data))
    yield Section("Challengers and the benchmark", challengers.challenger_blocks(data))
    yield Section("Performance, calibration and stability", performance.performance_blocks(data))
    if data.decisions:
        yield Section("Cut-off, grades and reasons", decisions.policy_blocks(data, data.decisions))
    audit = list(audit_blocks(data.audit)) if data.audit else []
    if audit and data.model.policy.recalibration:
        said = "The cut-off is the one in force. The predicted rates and score gaps are from before the recalibration."
        audit.insert(1, Text(said, "note"))
    yield Section("Fairness", [*audit, *not_assessed(data, GapCode.FAIRNESS, GapCode.SMALL_GROUPS)])
    if data.predecessor:
        number, difference = data.predecessor
        yield Section(f"What changed from version {number}", [*difference.answers(), *difference.blocks()])
    yield Section("Gates, overrides and history", record.gate_blocks(data))
    if data.summary.has_test_set:
        yield Section("Use of the test set", record.uses_of_test_set_blocks(data))
    yield Section("Limits", _limits(data))
    yield Section("How to repeat it", record.repeat_blocks(data))


def _limits(data: DocumentData) -> Iterator[Block]:
    if gaps := find_gaps(data):
        yield Text(f"There is no evidence, either for or against the model, on {counted(len(gaps), 'topic')}.")
        yield gaps_table(gaps)
    yield Text(
        'The figures hold only for a population like the one described under "The data". Use of the model for another '
        "product, population or economy has not been assessed. This document is not an independent validation."
    )
