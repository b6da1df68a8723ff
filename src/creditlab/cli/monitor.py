"""creditlab monitor"""

from argparse import Namespace

import pandas as pd

from ..composition import Composer, parse_overrides
from ..errors import Refused, listing
from ..export.files import check_destination, whole_or_nothing
from ..lifecycle.monitor import monitor
from .reading import champion_for
from .terminal import say, show

_SHOWN_COLUMNS = 12


def main(arguments: Namespace) -> None:
    overrides = parse_overrides(arguments.overrides)
    reading = [one for one in overrides if one[0].startswith("data.")]
    limits = Composer(arguments.config_dir).limits([one for one in overrides if one not in reading])
    if arguments.output:
        check_destination(arguments.output, [".html"], arguments.file)
    with champion_for(arguments.name, reading) as champion:
        monitored = monitor(champion, arguments.file, limits.monitor)
        summary = champion.search.summary
    result = monitored.result
    say(f"{arguments.file} against version {champion.version.number} ({summary.label}); run {monitored.run_id}", "bold")
    show(result.columns.head(_SHOWN_COLUMNS))
    if result.performance:
        say(
            f"{summary.task.headline} on {result.outcomes:,} rows with an outcome: {result.performance}; "
            f"validated: {result.validated}"
        )
    if result.bands is not None:
        show(result.bands)
    if arguments.output:
        with whole_or_nothing(arguments.output) as draft:
            draft.write_text(monitored.page, encoding="utf-8")
        say(f"Wrote {arguments.output}")
    if result.failures:
        show(pd.DataFrame(result.failures))
        raise Refused(f"{result.verdict} Look at: {listing(dict.fromkeys(r.subject for r in result.failures), 8)}.")
    say(result.verdict, "bold")
