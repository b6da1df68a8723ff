"""Restoring the champion that stood before."""

from ..errors import UserError
from ..tracking.registry import Entry, Registry, check_reason
from ..tracking.store import Store


def rollback(store: Store, name: str, reason: str = "") -> Entry:
    check_reason(reason, required=False)
    registry = Registry(store, name)
    with store.lock("registry", name):
        champion = registry.require_champion()
        standing: list[Entry] = []  # the promotions that no rollback has undone
        for entry in registry.history():
            standing = [*standing, entry] if entry.action == "promote" else standing[:-1]
        if len(standing) < 2:
            raise UserError(
                f"'{name}' had no champion before version {champion.number}. Promote another model instead."
            )
        before = standing[-2]
        entry = Entry(
            action="rollback",
            version=before.version,
            run_id=before.run_id,
            label=before.label,
            previous=champion.number,
            reason=reason,
            threshold=before.threshold,
        )
        registry.set_champion(entry)
    return entry
