"""creditlab predict"""

from argparse import Namespace

from ..composition import parse_overrides
from ..export.files import TABLE_WRITERS, check_destination
from ..verbs.predict.function import predict_file, scoring_model
from .reading import reading, row_source
from .terminal import say

_SHOWN = 10


def main(arguments: Namespace) -> None:
    source = row_source(arguments.file, parse_overrides(arguments.overrides))
    check_destination(arguments.output, TABLE_WRITERS, source.path)
    options = {name: getattr(arguments, name) for name in ("reasons", "explain", "times")}
    with reading(source) as store:
        model, origin = scoring_model(store, arguments.name, arguments.model)
        scored = predict_file(model, source, arguments.output, arguments.strict, **options)
    tally = scored.tally
    say(f"Scored {tally.rows:,} rows with {origin} into {arguments.output}")
    for name, new_name in scored.renamed.items():
        say(f"The file's own column '{name}' is written as '{new_name}'.")
    if tally.flagged_rows:
        say(f"{tally.flagged_rows:,} rows are flagged in the column 'flags'; --strict refuses such rows.", "yellow")
        for flag, count in tally.flags()[:_SHOWN]:
            say(f"  {flag}: {count:,} rows", "yellow")
    for sentence in tally.mismatches()[:_SHOWN]:
        say(sentence, "red")
