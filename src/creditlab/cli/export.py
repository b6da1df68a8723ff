"""creditlab export"""

from argparse import Namespace

from ..composition import parse_overrides
from ..tracking.store.client import open_store
from ..verbs.export.function import ExportRequest, export_champion
from .reading import reading, row_source
from .terminal import say


def main(arguments: Namespace) -> None:
    keys = parse_overrides(arguments.overrides)
    source = row_source(arguments.verify, keys) if arguments.verify or keys else None
    options = {name: getattr(arguments, name) for name in ("dialect", "table", "keep", "reasons")}
    request = ExportRequest(arguments.output, verify=source, **options)
    with reading(source) if source else open_store() as store:
        exported = export_champion(store, arguments.name, request)
    say(f"Wrote version {exported.version} ({exported.label}) to {exported.path}")
    say(f"It gives {', '.join(exported.outputs)}.")
    if exported.proof:
        say("Every decision equals the model's on:")
    for agreement in exported.proof:
        say(f"  {agreement.source}: {agreement.rows:,} rows, probabilities within {agreement.largest_gap:.1e}")
    say(f"Made-up inputs and their expected outputs are in {exported.checks_path}")
    for note in exported.notes:
        say(note, "yellow")
