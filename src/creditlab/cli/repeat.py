"""creditlab run --repeat"""

from argparse import Namespace

from ..composition import Composer, parse_overrides
from ..composition.repetition import make_repetition
from ..verbs.repeat.function import repeat
from .progress_bar import ProgressBar
from .terminal import say, show

_MOST_SHOWN = 20


def main(arguments: Namespace) -> None:
    asked = make_repetition(Composer(arguments.config_dir), arguments.repeat, parse_overrides(arguments.overrides))
    result = repeat(asked, ProgressBar())
    differences = result.differences
    if len(differences):
        show(differences.head(_MOST_SHOWN))
    if len(differences) > _MOST_SHOWN:
        kept = f" The run {result.run_id} has them all, in differences.csv." if result.run_id else ""
        say(f"These are the first {_MOST_SHOWN} of {len(differences):,} lines.{kept}")
    for note in result.notes:
        say(note, "yellow")
    if result.same_data and not result.run_id:
        say("The store is read-only, so this repeat is not recorded in it.")
    result.raise_if_different()
    say(result.verdict, "bold")
