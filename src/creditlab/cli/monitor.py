"""creditlab monitor"""

from argparse import Namespace

from ..composition import Composer, parse_overrides
from ..data.later.periods import period_rule
from ..export.files import atomic_write, check_destination
from ..verbs.monitor.advice import advice
from ..verbs.monitor.function import monitor
from ..verbs.monitor.report import MonitoringReport
from ..verbs.monitor.tables import failures_table, periods_table
from ..verbs.monitor.text import answers, monitoring_verdict, yes_or_no
from .policy import show_back_test
from .reading import champion_reading, row_source
from .terminal import say, show

_SHOWN_COLUMNS = 12


def main(arguments: Namespace) -> None:
    overrides = dict(parse_overrides(arguments.overrides))
    by = period_rule(arguments.by, overrides.pop("data.day_first", None))
    reading = [one for one in overrides.items() if one[0].startswith("data.")]
    limits = Composer(arguments.config_dir).limits([one for one in overrides.items() if one not in reading])
    source = row_source(arguments.file, reading)
    if arguments.output:
        check_destination(arguments.output, [".html"], source.path)
    with champion_reading(arguments.name, source) as champion:
        monitored = monitor(champion, source, limits.monitor, by)
    report = monitored.report
    say(f"{source.name} against version {report.version} ({report.summary.label}); run {monitored.run_id}", "bold")
    for note in report.result.notes:
        say(note, "yellow")
    _show_tables(report)
    _show_answers(report)
    if arguments.output:
        with atomic_write(arguments.output) as draft:
            draft.write_text(monitored.page, encoding="utf-8")
        say(f"Wrote {arguments.output}")
    monitored.raise_if_failed()
    say(monitoring_verdict(report.result), "bold")


def _show_tables(report: MonitoringReport) -> None:
    result = report.result
    show(result.columns.head(_SHOWN_COLUMNS))
    if result.outcomes and result.outcomes.bands is not None:
        show(result.outcomes.bands)
    if result.outcomes and result.outcomes.grades:
        show_back_test(result.outcomes.grades, "the rows with an outcome")
    if len(result.groups):
        say("Protected groups:", "bold")
        show(result.groups)
    if result.periods:
        say("By period:", "bold")
        show(periods_table(result, report.headline))
    if result.failures:
        say("Past their limits:", "bold")
        show(failures_table(result))


def _show_answers(report: MonitoringReport) -> None:
    say(f"Does the model still hold? {yes_or_no(report)}", "bold")
    for question, answer in answers(report).items():
        say(f"  {question} {answer}")
    say("What to do:", "bold")
    for step in advice(report):
        say(f"  {step.text}")
        if step.command:
            say(f"    {step.command}")
