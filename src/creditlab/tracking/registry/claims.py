"""Taking turns at the registry, from any number of machines. MLflow has neither locks nor transactions for that.

A writer sets a tag of its own, and then reads them all. Of two that do so at once, at least one sees the other and
steps back. Once alone, a writer notes in its claim the move that it is about to make. If it dies, the alias then tells
whether that move took place.
"""

import json
import random
import socket
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from uuid import uuid4

from .history import Entry

PATIENCE = 30.0  # seconds, after which another machine's claim counts as abandoned; a turn takes well under one
_PREFIX = "creditlab.claim."


@dataclass(frozen=True)
class Claim:
    """A writer's tag on the registered model, with the change that it is about to make."""

    key: str
    holder: str
    entry_key: str = ""
    entry: Entry | None = None

    def to_text(self) -> str:
        return "\n".join([self.holder, self.entry_key, self.entry.to_json() if self.entry else ""])

    def for_move(self, entry_key: str, entry: Entry) -> "Claim":
        return replace(self, entry_key=entry_key, entry=entry)


def claims_among(tags: Mapping[str, str]) -> list[Claim]:
    """Return the claims in the tags of a registered model, skipping any that cannot be read."""
    found = []
    for key in (key for key in tags if key.startswith(_PREFIX)):
        with suppress(ValueError, KeyError, TypeError):
            holder, entry_key, entry = tags[key].split("\n")
            found.append(Claim(key, holder, entry_key, Entry.from_json(entry) if entry else None))
    return found


def holder_of(lock_file: Path) -> str:
    """Return a name shared only by the processes that take this lock. While we hold it, their claims are dead."""
    file = lock_file.with_suffix(".id")
    if not file.exists() or not file.stat().st_size:
        file.write_text(uuid4().hex, "ascii")
    return json.dumps([socket.gethostname(), file.read_text("ascii")])


def wait_for_turn(client: Any, name: str, holder: str) -> tuple[Claim, list[Claim]]:
    """Wait until no live writer has a claim. Return our claim, and those that dead writers left.

    Only this machine's clock is used.
    """
    first_seen: dict[str, float] = {}
    while True:
        ours = Claim(_PREFIX + uuid4().hex, holder)
        client.set_registered_model_tag(name, ours.key, ours.to_text())
        others = [claim for claim in claims_among(client.get_registered_model(name).tags) if claim.key != ours.key]
        now = time.monotonic()
        ages = [now - first_seen.setdefault(claim.key, now) for claim in others if claim.holder != holder]
        if all(age > PATIENCE for age in ages):
            return ours, others
        client.delete_registered_model_tag(name, ours.key)
        time.sleep(random.uniform(0.1, 0.6))
