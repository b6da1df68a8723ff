"""creditlab monitor"""

from argparse import Namespace

import pandas as pd

from ..composition import Composer, parse_overrides
from ..errors import Refused, listing
from ..export.files import check_destination, whole_or_nothing
from ..lifecycle.monitor import monitor
from ..report.monitoring_words import monitoring_verdict, outcome_sentences
from .policy import show_back_test
from .reading import champion_reading, row_source
from .terminal import say, show

_SHOWN_COLUMNS = 12


def main(arguments: Namespace) -> None:
    overrides = parse_overrides(arguments.overrides)
    reading = [one for one in overrides if one[0].startswith("data.")]
    limits = Composer(arguments.config_dir).limits([one for one in overrides if one not in reading])
    source = row_source(arguments.file, reading)
    if arguments.output:
        check_destination(arguments.output, [".html"], source.path)
    with champion_reading(arguments.name, source) as champion:
        monitored = monitor(champion, source, limits.monitor)
        summary = champion.search.summary
    result = monitored.result
    say(f"{source.name} against version {champion.version.number} ({summary.label}); run {monitored.run_id}", "bold")
    for note in result.notes:
        say(note, "yellow")
    show(result.columns.head(_SHOWN_COLUMNS))
    for sentence in outcome_sentences(result, summary.task.headline):
        say(sentence)
    if result.outcomes and result.outcomes.bands is not None:
        show(result.outcomes.bands)
    if result.outcomes and result.outcomes.grades:
        show_back_test(result.outcomes.grades, "the rows with an outcome")
    if len(result.groups):
        say("Protected groups:", "bold")
        show(result.groups)
    if arguments.output:
        with whole_or_nothing(arguments.output) as draft:
            draft.write_text(monitored.page, encoding="utf-8")
        say(f"Wrote {arguments.output}")
    verdict = monitoring_verdict(result)
    if result.failures:
        show(pd.DataFrame(result.failures))
        subjects = dict.fromkeys(
            f"{reading.subject} ({reading.check.replace('_', ' ')})" for reading in result.failures
        )
        verdict += f" Look at: {listing(subjects, 8)}."
    if not result.passed:
        raise Refused(verdict)
    say(verdict, "bold")
