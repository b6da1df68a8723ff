"""creditlab rollback"""

from argparse import Namespace

from ..tracking.store.client import open_store
from ..verbs.rollback.function import rollback
from .terminal import say


def main(arguments: Namespace) -> None:
    with open_store() as store:
        result = rollback(store, arguments.name, arguments.reason)
    entry = result.entry
    for number in result.passed_over:
        say(f"Version {number} was deleted, and is passed over.", "yellow")
    replaced = f", in place of version {entry.previous}" if entry.previous else ""
    say(f"Version {entry.version} ({entry.label}) is the champion of {arguments.name} again{replaced}.")
    if result.already:
        say(f"The rollback of {entry.when} had got that far when it stopped. Run this again to go further back.")
