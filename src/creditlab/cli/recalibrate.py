"""creditlab recalibrate"""

from argparse import Namespace

from ..composition import parse_overrides
from ..report.policy import change_sentences
from ..tracking.store.client import open_store
from ..verbs.recalibrate.function import recalibrate
from .policy import show_cutoff
from .reading import row_source
from .terminal import say, suggest


def main(arguments: Namespace) -> None:
    name, overrides = arguments.name, parse_overrides(arguments.overrides)
    source = row_source(arguments.file, overrides) if arguments.file or overrides else None
    with open_store() as store:
        result = recalibrate(store, name, source, rate=arguments.rate, slope=arguments.slope, reason=arguments.reason)
    for note in source.notes if source else ():
        say(note, "yellow")
    if result.already:
        say(f"Version {result.version} of {name} is already at that level. Nothing was changed.")
        return
    for sentence in change_sentences(result.change, result.rows):
        say(sentence)
    if arguments.slope:
        say(f"The slope of the log-odds is {result.recalibration.slope:.3f} times the search's own.")
    show_cutoff(result.cutoff)
    if result.lowest_approved and not result.cutoff:
        say(f"The points stay as they are on the card, and {result.lowest_approved} or more are now approved.")
    say(
        f"Version {result.version}, recalibrated to {result.recalibration.basis}, is now the champion of {name}.",
        "bold",
    )
    suggest((["cutoff", name, "FILE"], "the cut-offs on recent outcomes"), (["rollback", name], "undo this"))
