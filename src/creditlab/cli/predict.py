"""creditlab predict"""

from argparse import Namespace

from ..composition import parse_overrides
from ..export.files import TABLE_WRITERS, check_destination
from ..lifecycle.predict import predict_file
from .reading import champion_for
from .terminal import say


def main(arguments: Namespace) -> None:
    check_destination(arguments.output, TABLE_WRITERS, arguments.file)
    options = {name: getattr(arguments, name) for name in ("reasons", "explain", "times")}
    with champion_for(arguments.name, parse_overrides(arguments.overrides)) as champion:
        tally = predict_file(champion, arguments.file, arguments.output, arguments.strict, **options)
        label = champion.search.summary.label
    say(f"Scored {tally.rows:,} rows with version {champion.version.number} ({label}) into {arguments.output}")
    for name in tally.renamed:
        say(f"The file's own column '{name}' is written as '{name} (input)'.")
    if tally.flagged:
        say(f"{tally.flagged:,} rows are flagged in the column 'flags'; --strict refuses such rows.", "yellow")
        for flag, count in tally.flags.most_common(10):
            say(f"  {flag}: {count:,} rows", "yellow")
        if any(flag.endswith("unreadable") and count > tally.rows / 4 for flag, count in tally.flags.items()):
            say("If this file's decimal mark is not that of the training file, name it with data.decimal.", "yellow")
