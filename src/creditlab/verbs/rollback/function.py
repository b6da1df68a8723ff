"""Restoring the champion that stood before."""

from dataclasses import dataclass, field

from ...errors import CreditlabError, UserError
from ...tracking.registry.history import Entry, Move, check_reason, earlier_champions
from ...tracking.registry.versions import ChampionChanged, Registry, Unusable, Version
from ...tracking.store.client import Store


@dataclass(frozen=True)
class Rollback:
    entry: Entry
    passed_over: list[int] = field(default_factory=list)  # versions that stood later, but were deleted
    already: bool = False  # a command that was stopped had made this move


def rollback(store: Store, name: str, reason: str = "") -> Rollback:
    check_reason(reason, required=False)
    registry = Registry(store, name)
    with registry.locked() as wound_up:
        # To repeat a command that was stopped must not go back twice.
        if wound_up and wound_up[-1].action == "rollback":
            return Rollback(wound_up[-1], already=True)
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
                f"Someone else moved the champion of '{name}' just now, so nothing was changed. "
                "See creditlab history NAME before you try again."
            ) from None
    return Rollback(entry, passed_over)


def _destination(registry: Registry, history: list[Move]) -> tuple[Version, list[int]]:
    """The latest earlier champion that still exists, and the deleted ones that came after it."""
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
                "so that a rollback passes over it, or promote another model."
            ) from None
        return version, deleted
    if deleted:
        raise UserError(f"The earlier champions of '{registry.name}' were deleted. Promote another model instead.")
    raise UserError(
        f"'{registry.name}' had no champion before version {history[-1].version}. Promote another model instead."
    )
