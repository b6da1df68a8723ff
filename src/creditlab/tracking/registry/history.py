"""The changes of a name's champion. The alias is the truth, and the entries only explain it."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Literal
from uuid import uuid4

from ...errors import UserError
from ...invocation import option
from ..formats.records import Record, list_of
from ..formats.upgrades import upgrade_entry
from ..store.provenance import user_name

FORMAT_VERSION = 2
_PREFIX = "creditlab.history."
# An entry's tag has a few words. Its data is in a second tag, with a prefix that hides it in MLflow's UI.
_HIDDEN = "mlflow."
_LONGEST_REASON = 1_000
_LONGEST_ENTRY = 4_700  # a registry tag holds 5,000 characters, and a claim adds some


@dataclass(frozen=True)
class Entry:
    """A change of champion that creditlab made."""

    action: Literal["promote", "recalibrate", "rollback", "propose", "refuse"]  # the last two move no champion
    version: int
    run_id: str
    label: str
    previous: int | None  # where the alias was
    reason: str = ""
    forced: bool = False
    threshold: float | None = None
    policy: str = ""  # the policy besides the threshold, in words
    gates: list[dict[str, Any]] = field(default_factory=list)  # the fields of each `Gate`
    min_impact_ratio: float | None = None  # the limit that it was judged under
    proposed_by: str = ""  # if `who` signed it off
    who: str = field(default_factory=user_name)
    when: str = field(default_factory=lambda: datetime.now(UTC).strftime("%Y-%m-%d %H:%M:%S UTC"))

    def to_json(self) -> str:
        """Return the entry as a registry tag holds it. The gates' sentences are shortened until it fits."""
        stored = _ENTRY.write(self) | {"format_version": FORMAT_VERSION}
        for most in (_LONGEST_ENTRY, 200, 60, 20):
            gates = [gate | {key: gate[key][:most] for key in ("figure", "limit")} for gate in stored["gates"]]
            text = json.dumps(stored | {"gates": gates}, ensure_ascii=False)
            if len(text) <= _LONGEST_ENTRY:
                return text
        raise UserError(f"The reason and the model's name are too long for the history. Shorten {option('reason')}.")

    @classmethod
    def from_json(cls, text: str) -> "Entry":
        stored = json.loads(text)
        if stored["format_version"] > FORMAT_VERSION:
            raise UserError("This history was written by a later version of creditlab. Upgrade to read it.")
        return _ENTRY.read(upgrade_entry(stored))


_ENTRY = Record(
    Entry,
    *("action", "version", "run_id", "label", "previous", "reason", "forced", "threshold", "policy", "who", "when"),
    *("min_impact_ratio", "proposed_by"),
    gates=list_of(Record(dict, "code", "name", "result", "figure", "limit", "evidence", "required")),
)


@dataclass(frozen=True)
class Unrecorded:
    """A change that was made outside creditlab, or whose entry was deleted. None means no champion."""

    version: int | None
    previous: int | None


Move = Entry | Unrecorded


def check_reason(reason: str, required: bool) -> None:
    """Refuse a reason that is too long for the history, or that is missing although it is `required`."""
    if required and not reason.strip():
        raise UserError(f"{option('force')} needs {option('reason')}, which is kept in the history. Give a reason.")
    if len(reason) > _LONGEST_REASON:
        raise UserError(f"The reason has {len(reason):,} characters, and the limit is {_LONGEST_REASON:,}. Shorten it.")


def next_key(tags: Mapping[str, str]) -> str:
    """Return the key for a new entry. It sorts last, and its random end keeps it from replacing another."""
    numbers = [key.removeprefix(_PREFIX).partition(".")[0] for key in tags if key.startswith(_PREFIX)]
    last = max((int(number) for number in numbers if number.isdecimal()), default=0)
    return f"{_PREFIX}{last + 1:05d}.{uuid4().hex[:8]}"


def entry_tags(key: str, entry: Entry) -> dict[str, str]:
    """Return the tags that store an entry, in the order to write them. The entry exists once the last one does."""
    # With the format's version, a release that cannot read the entry says so, and does not skip it.
    shown = json.dumps({entry.action: f"version {entry.version}", "format_version": FORMAT_VERSION})
    return {_HIDDEN + key: entry.to_json(), key: shown}


def moves(tags: Mapping[str, str], champion: int | None) -> list[Move]:
    """Return the entries in `tags`, with an `Unrecorded` wherever they do not lead to the next or to `champion`."""
    entries = []
    for key in sorted(key for key in tags if key.startswith(_PREFIX)):
        # An entry that was damaged by hand counts as deleted. An older one has its data in the visible tag.
        with suppress(ValueError, KeyError, TypeError):
            entries.append(Entry.from_json(tags.get(_HIDDEN + key, tags[key])))
    found: list[Move] = []
    current = None
    for entry in entries:
        if entry.previous != current:
            found.append(Unrecorded(entry.previous, current))
        found.append(entry)
        current = entry.version
    if champion != current:
        found.append(Unrecorded(champion, current))
    return found


def earlier_champions(history: Sequence[Move]) -> list[int]:
    """Return the earlier champions that were not rolled back, the latest first."""
    champions: list[int | None] = []
    for move in history:
        if isinstance(move, Entry) and move.action == "rollback":
            while champions and champions.pop() != move.version:
                pass
        champions.append(move.version)
    return [version for version in reversed(champions) if version is not None and version != champions[-1]]
