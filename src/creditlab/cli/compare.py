"""creditlab compare"""

from argparse import Namespace

from ..export.files import check_destination
from ..tracking.store.client import open_store
from ..verbs.common.ranking import COMPARISON_FORMATS, compare, save_comparison
from .terminal import say, show_comparison


def main(arguments: Namespace) -> None:
    if arguments.output:
        check_destination(arguments.output, COMPARISON_FORMATS)
    with open_store() as store:
        comparison = compare(
            store, arguments.name, arguments.by, arguments.split, against=arguments.against, models=arguments.models
        )
        show_comparison(comparison)
        if arguments.output:
            save_comparison(store, comparison, arguments.output)
            say(f"Wrote {arguments.output}")
