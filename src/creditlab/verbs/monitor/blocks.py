"""A monitoring result as blocks, from which the terminal text, the notebook form, JSON and the page are all drawn."""

from collections.abc import Iterator

from ...display.blocks import Answer, Banner, Block, Bullets, Charts, Details, Heading, Section, Table, Text
from ...display.formats import counted
from ...report.policy import back_test_blocks
from ...validation.monitoring.tables import moves_frame
from . import charts, tables
from .advice import closing_advice, steps
from .report import MonitoringReport
from .text import CHECKS, conclusions, effect_on_the_score, monitoring_verdict, yes_or_no


def monitoring_blocks(report: MonitoringReport) -> Iterator[Block]:
    result = report.result
    yield Heading(report.title)
    size = counted(result.rows, "row") + (f" in {counted(len(result.periods), 'period')}" if result.periods else "")
    model = f"version {report.version} ({report.summary.label})"
    yield Text(f"{report.source}: {size}, checked on {report.day} against {model}.", "note")
    yield Banner(yes_or_no(report), "plain" if result.passed else "error")
    yield from (Text(note, "warning") for note in report.notes)
    yield from _main_sections(report)
    yield from _detail_sections(report)
    yield Answer("Result", monitoring_verdict(result), "plain" if result.passed else "error")
    for conclusion in conclusions(report):
        yield Answer(conclusion.label, conclusion.brief, "warning" if conclusion.failed else "plain")
    yield from closing_advice(report)


def _main_sections(report: MonitoringReport) -> Iterator[Section]:
    result = report.result
    findings = [Answer(conclusion.question, conclusion.full) for conclusion in conclusions(report)]
    findings.insert(1, Answer("What is the effect on the score?", effect_on_the_score(report)))
    yield Section("Findings", findings)
    if result.failures:
        yield Section("Failed checks", _failures(report))
        yield Section("What to do, in this order", [Bullets([step.text for step in steps(report)])])
    if result.periods:
        yield Section("By period", _periods(report))


def _failures(report: MonitoringReport) -> Iterator[Block]:
    yield tables.failures_table(report.result)
    for code in dict.fromkeys(failure.check for failure in report.result.failures):
        name, meaning = CHECKS[code]
        yield Text(f"The check '{name}' measures {meaning}.", "note")
    yield Text("Each limit is the configured limit, raised to allow for sampling error.", "note")


def _periods(report: MonitoringReport) -> Iterator[Block]:
    yield tables.periods_table(report.result, report.headline)
    yield Text(
        "A period's outcomes are checked only when they are complete. "
        "The limits are adjusted so that more periods do not cause more false alarms.",
        "note",
    )
    yield Charts(charts.trend_figures(report))


def _detail_sections(report: MonitoringReport) -> Iterator[Section]:
    result, diagnosis, outcomes = report.result, report.diagnosis, report.result.outcomes
    if diagnosis.moves:
        figures = Charts([charts.move_figure(move, result) for move in diagnosis.moves])
        shares = Details("Their distributions", [tables.moves_table(moves_frame(diagnosis))], "in one table")
        yield Section("Features that changed", [figures, shares], detail=True)
    shifts = [charts.shifts_figure(report)] if len(diagnosis.shifts) else []
    stability = Details("Stability of the score and of each feature", [tables.stability_table(result)], "on all rows")
    yield Section("The score", [Charts([charts.score_figure(result), *shifts]), stability], detail=True)
    if outcomes and outcomes.bands is not None:
        bands = Details("Each band of the score", [Table(tables.rates_table(outcomes.bands))])
        yield Section("Calibration", [Charts([charts.bands_figure(outcomes.bands)]), bands], detail=True)
    if outcomes and outcomes.grades:
        note = Text("The grades do not affect the result.", "note")
        yield Section("Grades", [*back_test_blocks(outcomes.grades), note], detail=True)
    if len(result.groups):
        note = Text("These ratios have no limit, and do not affect the result.", "note")
        yield Section("Protected groups", [tables.groups_table(result), note], detail=True)
    history = Table(tables.history_table(report.history)) if len(report.history) else None
    yield Section(
        "Earlier monitoring runs", [history or Text("This model has not been monitored before.")], detail=True
    )
