"""creditlab history"""

from argparse import Namespace

from ..tracking.registry import Entry, Registry
from ..tracking.store import open_store
from .terminal import say


def main(arguments: Namespace) -> None:
    with open_store() as store:
        store.existing_experiment(arguments.name)
        entries = Registry(store, arguments.name).history()
    if not entries:
        say(f"Nothing has been promoted for {arguments.name}.")
    for entry in entries:
        _show(entry)


def _show(entry: Entry) -> None:
    action = f"{entry.action} (forced)" if entry.forced else entry.action
    say(f"{entry.when}  {action} to version {entry.version} ({entry.label}) by {entry.who}", "bold")
    threshold = "" if entry.threshold is None else f", threshold {entry.threshold:.3f}"
    say(f"    run {entry.run_id}{threshold}")
    if entry.reason:
        say(f"    reason: {entry.reason}")
    for gate in entry.gates:
        limit = f" (limit: {gate['limit']})" if gate["limit"] else ""
        say(f"    {gate['name']}: {gate['result']}; {gate['figure']}{limit}")
