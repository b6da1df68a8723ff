"""creditlab history"""

from argparse import Namespace

from ..tracking.registry import Registry
from ..tracking.store import open_store
from .terminal import say


def main(arguments: Namespace) -> None:
    with open_store() as store:
        store.existing_experiment(arguments.name)
        entries = Registry(store, arguments.name).history()
    if not entries:
        say(f"Nothing has been promoted for {arguments.name}.")
    for entry in entries:
        action = f"{entry.action}{' (forced)' * entry.forced}"
        say(f"{entry.when}  {action} to version {entry.version} ({entry.label}) by {entry.who}", "bold")
        say(f"    run {entry.run_id}" + (f", threshold {entry.threshold:.3f}" if entry.threshold is not None else ""))
        if entry.reason:
            say(f"    reason: {entry.reason}")
        for gate in entry.gates:
            say(
                f"    {gate['name']}: {gate['result']}; {gate['figure']}"
                + f" (limit: {gate['limit']})" * bool(gate["limit"])
            )
