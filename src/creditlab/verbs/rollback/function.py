"""Restoring the champion that stood before."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from ...display.blocks import Answer, Block, NextStep, Text
from ...display.result import Result
from ...errors import CreditlabError, UserError
from ...report.policy import change_answers
from ...tracking.registry.champion import load_version
from ...tracking.registry.history import Entry, Move, check_reason, earlier_champions
from ...tracking.registry.versions import ChampionChanged, Registry, Unusable, Version
from ...tracking.store.client import open_store
from ...validation.policy.change import Change
from ..common.succession import UNREADABLE, succession_of


@dataclass(frozen=True, repr=False)
class Rollback(Result):
    """The champion after a rollback."""

    FIELDS = ("version", "label", "previous", "passed_over", "already", "change")

    name: str
    version: int
    label: str
    previous: int | None
    passed_over: list[int]  # the later champions that had been deleted
    already: bool  # an earlier rollback made this change before it was stopped
    _has_pds: bool  # whether both champions give PDs of the same target
    _change: Change | None

    @property
    def change(self) -> dict[str, str | float] | None:
        """The approval rate and the mean PD before and after, on the same rows."""
        return self._change.numbers() if self._change else None

    def blocks(self) -> Iterator[Block]:
        yield from (Text(f"Version {number} was deleted, and is skipped.", "warning") for number in self.passed_over)
        if self.already:
            yield Text("An interrupted rollback had already made this change. Run it again to go further.", "warning")
        replaced = f", in place of version {self.previous}" if self.previous else ""
        yield Answer(
            "Champion", f"version {self.version} ({self.label}) is the champion of {self.name} again{replaced}"
        )
        if self._has_pds:
            yield from change_answers(self._change)
        yield NextStep(["history", self.name], "list every change")


def rollback(name: str, *, reason: str = "") -> Rollback:
    """Restore the previous champion, with its policy.

    Args:
        name: The data's name.
        reason: Why, for the history.
    """
    check_reason(reason, required=False)
    with open_store() as store:
        registry = Registry(store, name)
        entry, passed_over, already = _roll_back(registry, reason)
        has_pds, change = _effect(registry, entry)
    return Rollback(name, entry.version, entry.label, entry.previous, passed_over, already, has_pds, change)


def _effect(registry: Registry, entry: Entry) -> tuple[bool, Change | None]:
    """Return whether both champions give PDs, and the change in lending. A damaged version must not stop a rollback."""
    left, restored = (registry.version(number) if number else None for number in (entry.previous, entry.version))
    if left and restored:
        with suppress(*UNREADABLE):
            before, after = load_version(registry, left), load_version(registry, restored)
            succession = succession_of(before, after)
            common = succession.common if succession else None
            return succession is not None, common.change(before.model, after.model) if common else None
    return False, None


def _roll_back(registry: Registry, reason: str) -> tuple[Entry, list[int], bool]:
    """Return the new entry, the deleted versions that were skipped, and whether the change had already been made."""
    with registry.locked() as wound_up:
        # Repeating a command that was stopped must not go back twice.
        if wound_up and wound_up[-1].action == "rollback":
            return wound_up[-1], [], True
        history = registry.history()
        if not history:
            registry.require_champion()
        version, passed_over = _destination(registry, history)
        promotions = [move for move in history if isinstance(move, Entry) and move.version == version.number]
        entry = Entry(
            action="rollback",
            version=version.number,
            run_id=version.run_id,
            label=promotions[-1].label if promotions else version.label,
            previous=history[-1].version,
            reason=reason,
            threshold=promotions[-1].threshold if promotions else None,
            policy=promotions[-1].policy if promotions else "",
        )
        try:
            with registry.turn():
                registry.set_champion(entry)
        except ChampionChanged:
            raise CreditlabError(
                f"Someone else moved the champion of '{registry.name}' just now, so nothing was changed. "
                "Look at its history before you try again."
            ) from None
    return entry, passed_over, False


def _destination(registry: Registry, history: list[Move]) -> tuple[Version, list[int]]:
    """Return the latest earlier champion that still exists, and the deleted ones that came after it."""
    deleted: list[int] = []
    for number in earlier_champions(history):
        version = registry.version(number)
        if version is None:
            deleted.append(number)
            continue
        try:
            registry.folder_of(version)
        except Unusable as error:
            raise UserError(
                f"Nothing was changed: {error.problem}. Restore them, or delete that version in MLflow "
                "so that a rollback skips it, or promote another model."
            ) from None
        return version, deleted
    if deleted:
        raise UserError(f"The earlier champions of '{registry.name}' were deleted. Promote another model instead.")
    raise UserError(
        f"'{registry.name}' had no champion before version {history[-1].version}. Promote another model instead."
    )
