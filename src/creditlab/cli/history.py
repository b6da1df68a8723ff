"""creditlab history"""

from argparse import Namespace

from ..tracking.registry.history import Entry, Unrecorded
from ..tracking.registry.versions import Registry
from ..tracking.store.client import open_store
from .terminal import say


def main(arguments: Namespace) -> None:
    with open_store() as store:
        registry = Registry(store, arguments.name)
        history = registry.history()
        if not history:
            store.existing_experiment(arguments.name)
            say(f"Nothing has been promoted for {arguments.name}.")
        for move in history:
            if isinstance(move, Entry):
                _show(move)
            else:
                _show_unrecorded(move, registry)


def _show_unrecorded(move: Unrecorded, registry: Registry) -> None:
    if move.version is None:
        say(f"(no record)  version {move.previous} ceased to be the champion", "bold")
        say("    it or its alias was deleted outside creditlab")
        return
    version = registry.version(move.version)
    say(f"(no record)  moved to version {move.version} ({version.label if version else 'since deleted'})", "bold")
    say("    outside creditlab and its gates, or else the entry was deleted")


def _show(entry: Entry) -> None:
    action = f"{entry.action} (forced)" if entry.forced else entry.action
    say(f"{entry.when}  {action} to version {entry.version} ({entry.label}) by {entry.who}", "bold")
    threshold = "" if entry.threshold is None else f", threshold {entry.threshold:.3f}"
    say(f"    run {entry.run_id}{threshold}")
    if entry.policy:
        say(f"    policy: {entry.policy}")
    if entry.reason:
        say(f"    reason: {entry.reason}")
    for gate in entry.gates:
        limit = f" (limit: {gate['limit']})" if gate["limit"] else ""
        say(f"    {gate['name']}: {gate['result']}; {gate['figure']}{limit}")
