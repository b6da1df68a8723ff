"""creditlab bins"""

import shlex
from argparse import Namespace

from ..tracking.store.client import open_store
from ..verbs.bins.function import write_bins
from .terminal import say


def main(arguments: Namespace) -> None:
    with open_store() as store:
        summary = write_bins(store, arguments.name, arguments.output, arguments.model, arguments.force).summary
    say(f"Wrote the bins of {summary.label} (run {summary.run_id}) to {arguments.output}")
    say(f"Edit them, then add {shlex.quote(f'model.params.bins={arguments.output}')} to the command that made them:")
    say(f"  {summary.command}")
