"""creditlab predict"""

from argparse import Namespace

from ..composition import parse_overrides
from ..export.files import TABLE_WRITERS, check_destination
from ..lifecycle.predict import predict_file
from .reading import champion_reading, row_source
from .terminal import say

_SHOWN = 10


def main(arguments: Namespace) -> None:
    source = row_source(arguments.file, parse_overrides(arguments.overrides))
    check_destination(arguments.output, TABLE_WRITERS, source.path)
    options = {name: getattr(arguments, name) for name in ("reasons", "explain", "times")}
    with champion_reading(arguments.name, source) as champion:
        scored = predict_file(champion.model, source, arguments.output, arguments.strict, **options)
    tally = scored.tally
    say(f"Scored {tally.rows:,} rows with version {champion.version.number} ({champion.label}) into {arguments.output}")
    for name, new_name in scored.renamed.items():
        say(f"The file's own column '{name}' is written as '{new_name}'.")
    if tally.flagged_rows:
        say(f"{tally.flagged_rows:,} rows are flagged in the column 'flags'; --strict refuses such rows.", "yellow")
        for flag, count in tally.flags()[:_SHOWN]:
            say(f"  {flag}: {count:,} rows", "yellow")
    for sentence in tally.mismatches()[:_SHOWN]:
        say(sentence, "red")
