"""A monitoring result as blocks, from which the terminal text, the notebook form, JSON and the files are all drawn."""

from collections.abc import Iterator

from ...display.blocks import Answer, Banner, Block, Bullets, Charts, Details, Heading, Section, Text
from ...display.formats import counted
from ...report.decisions import final_decision_answers, final_decision_blocks
from ...report.policy import back_test_blocks
from . import charts, openings, tables
from .advice import closing_advice, steps
from .conclusions import conclusions, effect_on_the_score, move_text, possible_fall, score_text
from .names import CHECKS
from .report import MonitoringReport
from .text import monitoring_verdict, yes_or_no

_NO_TEST_SET = (
    "This model had test_size=0, so the rows are compared with its cross-validation rows. "
    "A failed check of the outcomes cannot be traced to a feature without a test set."
)


def monitoring_blocks(report: MonitoringReport) -> Iterator[Block]:
    result = report.result
    yield Heading(report.title)
    size = counted(result.rows, "row") + (f" in {counted(len(result.periods), 'period')}" if result.periods else "")
    yield Text(f"{report.source}: {size}, checked on {report.day} against {report.model_name}.", "note")
    if not report.summary.has_test_set:
        yield Text(_NO_TEST_SET, "note")
    yield Banner(yes_or_no(report), "error" if not result.passed else "warning" if possible_fall(result) else "plain")
    yield from (Text(note, "warning") for note in report.notes)
    yield from _main_sections(report)
    yield from _detail_sections(report)
    yield Answer("Result", monitoring_verdict(result), "plain" if result.passed else "error")
    for conclusion in conclusions(report):
        yield Answer(conclusion.label, conclusion.brief, "warning" if conclusion.is_concern else "plain")
    yield from final_decision_answers(result.final_decisions)
    yield from closing_advice(report)


def _main_sections(report: MonitoringReport) -> Iterator[Section]:
    result = report.result
    findings = [Answer(conclusion.question, conclusion.full) for conclusion in conclusions(report)]
    findings.insert(1, Answer("What is the effect on the score?", effect_on_the_score(report)))
    yield Section("Findings", findings)
    if result.failures:
        yield Section("What to do, in this order", [Bullets([step.text for step in steps(report)])])
        yield Section("Failed checks", _failures(report))
    if result.periods:
        yield Section("By period", _periods(report))
    if decisions := list(final_decision_blocks(result.final_decisions)):
        yield Section("Rules and referrals", decisions)


def _failures(report: MonitoringReport) -> Iterator[Block]:
    yield Text(openings.failures_opening(report))
    yield tables.failures_table(report)
    for code in dict.fromkeys(failure.check for failure in report.ordered_failures):
        name, meaning = CHECKS[code]
        yield Text(f"The check '{name}' measures {meaning}.", "note")
    yield Text("Each limit is the configured limit, raised to allow for sampling error.", "note")


def _periods(report: MonitoringReport) -> Iterator[Block]:
    yield Text(openings.periods_opening(report))
    yield tables.periods_table(report)
    note = "Outcomes count only in the periods where they are complete. "
    if report.summary.task.name == "survival":
        note += "Events are predicted up to each row's own time, so fewer are predicted when they come sooner. "
    if report.result.latest:
        note += "The latest periods are also checked together, from the one in which a change most likely began. "
    yield Text(f"{note}The limits are adjusted so that more periods do not cause more false alarms.", "note")
    yield Charts(charts.trend_figures(report))


def _detail_sections(report: MonitoringReport) -> Iterator[Section]:
    result, diagnosis, outcomes = report.result, report.diagnosis, report.result.outcomes
    if diagnosis.moves:
        changes = Bullets([move_text(report, move) for move in diagnosis.moves])
        figures = Charts([charts.move_figure(move, result) for move in diagnosis.moves])
        shares = Details("Their distributions", [tables.moves_table(diagnosis, result)], "in one table")
        yield Section("Features that changed", [changes, figures, shares], detail=True)
    yield Section("The score", _score(report), detail=True)
    if outcomes and outcomes.bands is not None:
        opening = Text(openings.calibration_opening(report, outcomes))
        bands = Details("Each band of the score", [tables.bands_table(outcomes.bands)])
        yield Section("Calibration", [opening, Charts([charts.bands_figure(outcomes.bands)]), bands], detail=True)
    if outcomes and outcomes.grades:
        opening = Text(openings.grades_opening(outcomes.grades))
        note = Text("The grades do not affect the result.", "note")
        yield Section("Grades", [opening, *back_test_blocks(outcomes.grades), note], detail=True)
    if len(result.groups):
        opening = Text(openings.groups_opening(result))
        note = Text("These ratios have no limit, and do not affect the result.", "note")
        yield Section("Protected groups", [opening, tables.groups_table(result), note], detail=True)
    history = [tables.history_block(report.history)] if len(report.history) else []
    yield Section("Earlier monitoring runs", [Text(openings.history_opening(report.history)), *history], detail=True)


def _score(report: MonitoringReport) -> Iterator[Block]:
    result = report.result
    yield Text(f"{score_text(report)} {effect_on_the_score(report)}".strip())
    shifts = [charts.shifts_figure(report)] if len(report.diagnosis.shifts) else []
    yield Charts([charts.score_figure(report), *shifts])
    yield Details("Stability of the score and of each feature", [tables.stability_table(result)])
    yield Details("Each feature's effect on the score", [tables.shifts_table(report)], printed=False)
