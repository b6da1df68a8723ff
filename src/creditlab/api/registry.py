"""The champion's past: listing it, and going back."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

import pandas as pd

from ..tracking.registry.history import Entry, Move
from ..tracking.registry.versions import Registry
from ..tracking.store.client import open_store
from ..verbs.rollback import function as restoring
from .display import Block, Shown

_HISTORY_COLUMNS = ["when", "action", "version", "label", "previous", "who", "forced", "reason", "threshold", "policy"]


@dataclass(frozen=True, repr=False)
class RolledBack(Shown):
    """The champion after a rollback."""

    version: int
    label: str
    previous: int | None
    passed_over: list[int]  # versions that stood later, but were deleted
    already: bool  # a call that was stopped had made this move

    def _heading(self) -> str:
        replaced = f", in place of version {self.previous}" if self.previous else ""
        return f"Version {self.version} ({self.label}) is the champion again{replaced}."

    def _blocks(self) -> Iterator[Block]:
        yield from (f"Version {number} was deleted, and is passed over." for number in self.passed_over)
        if self.already:
            yield "An earlier rollback had got that far when it stopped. Call this again to go further back."


def rollback(name: str, *, reason: str = "") -> RolledBack:
    """Restore the champion before."""
    with open_store() as store:
        result = restoring.rollback(store, name, reason)
    entry = result.entry
    return RolledBack(entry.version, entry.label, entry.previous, result.passed_over, result.already)


def history(name: str) -> pd.DataFrame:
    """Promotions, recalibrations and rollbacks, oldest first. A move made outside creditlab is 'no record'."""
    with open_store() as store:
        moves = Registry(store, name).history()
        if not moves:
            store.existing_experiment(name)
    table = pd.DataFrame(map(_row, moves), columns=[*_HISTORY_COLUMNS, "run_id", "gates"])
    return table.astype({"version": "Int64", "previous": "Int64"})


def _row(move: Move) -> dict[str, Any]:
    return asdict(move) if isinstance(move, Entry) else asdict(move) | {"action": "no record"}
