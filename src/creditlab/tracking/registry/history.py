"""The moves of a name's champion. The alias is the truth, and the entries only explain it."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, fields
from datetime import UTC, datetime
from typing import Any, Literal
from uuid import uuid4

from ...errors import UserError
from ..store.provenance import user_name

FORMAT_VERSION = 1
_PREFIX = "creditlab.history."
_LONGEST_REASON = 1_000
_LONGEST_ENTRY = 4_700  # a registry tag holds 5,000 characters, and a claim adds some


@dataclass(frozen=True)
class Entry:
    """A move that creditlab made."""

    action: Literal["promote", "recalibrate", "rollback"]
    version: int
    run_id: str
    label: str
    previous: int | None  # where the alias was
    reason: str = ""
    forced: bool = False
    threshold: float | None = None
    policy: str = ""  # what it holds besides the threshold, in words
    gates: list[dict[str, Any]] = field(default_factory=list)
    who: str = field(default_factory=user_name)
    when: str = field(default_factory=lambda: datetime.now(UTC).strftime("%Y-%m-%d %H:%M:%S UTC"))
    format_version: int = FORMAT_VERSION

    def to_json(self) -> str:
        """Long words of gates are cut until it fits a tag."""
        for most in (_LONGEST_ENTRY, 200, 60):
            gates = [gate | {"figure": gate["figure"][:most], "limit": gate["limit"][:most]} for gate in self.gates]
            text = json.dumps(asdict(self) | {"gates": gates}, ensure_ascii=False)
            if len(text) <= _LONGEST_ENTRY:
                return text
        raise UserError("The reason and the label are too long for the history. Shorten the reason.")

    @classmethod
    def from_json(cls, text: str) -> "Entry":
        plain = json.loads(text)
        if plain["format_version"] > FORMAT_VERSION:
            raise UserError("This history was written by a later creditlab. Upgrade to read it.")
        return cls(**{part.name: plain[part.name] for part in fields(cls) if part.name in plain})


@dataclass(frozen=True)
class Unrecorded:
    """A move that was made outside creditlab, or whose entry was deleted. None stands for no champion."""

    version: int | None
    previous: int | None


Move = Entry | Unrecorded


def check_reason(reason: str, required: bool) -> None:
    if required and not reason.strip():
        raise UserError("--force needs --reason TEXT, which is kept in the history.")
    if len(reason) > _LONGEST_REASON:
        raise UserError(f"The reason has {len(reason):,} characters, and {_LONGEST_REASON:,} is the limit. Shorten it.")


def next_key(tags: Mapping[str, str]) -> str:
    """It sorts after every entry, and its random end keeps it from ever replacing one."""
    numbers = [key.removeprefix(_PREFIX).partition(".")[0] for key in tags if key.startswith(_PREFIX)]
    last = max((int(number) for number in numbers if number.isdecimal()), default=0)
    return f"{_PREFIX}{last + 1:05d}.{uuid4().hex[:8]}"


def moves(tags: Mapping[str, str], champion: int | None) -> list[Move]:
    """The entries among `tags`, and a move wherever they do not lead to the next entry or to `champion`."""
    entries = []
    for key in sorted(key for key in tags if key.startswith(_PREFIX)):
        # An entry that was spoilt by hand counts as deleted.
        with suppress(ValueError, KeyError, TypeError):
            entries.append(Entry.from_json(tags[key]))
    found: list[Move] = []
    standing = None
    for entry in entries:
        if entry.previous != standing:
            found.append(Unrecorded(entry.previous, standing))
        found.append(entry)
        standing = entry.version
    if champion != standing:
        found.append(Unrecorded(champion, standing))
    return found


def earlier_champions(history: Sequence[Move]) -> list[int]:
    """The versions that stood before the present one and were not rolled back, the latest first."""
    standing: list[int | None] = []
    for move in history:
        if isinstance(move, Entry) and move.action == "rollback":
            while standing and standing.pop() != move.version:
                pass
        standing.append(move.version)
    return [version for version in reversed(standing) if version is not None and version != standing[-1]]
