"""creditlab rollback"""

from argparse import Namespace

from ..lifecycle.rollback import rollback
from ..tracking.store import open_store
from .terminal import say


def main(arguments: Namespace) -> None:
    with open_store() as store:
        entry = rollback(store, arguments.name, arguments.reason)
    say(
        f"Version {entry.version} ({entry.label}) is the champion of {arguments.name} again, in place of "
        f"version {entry.previous}."
    )
