"""The version that is being served, kept in step with the registry."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from functools import cached_property

from ..data.later.reading import with_decimal
from ..data.sources.credentials import redact
from ..errors import UserError, cause_of
from ..scoring import StoredModel
from ..tracking.registry.champion import load_version
from ..tracking.registry.versions import Registry, Unusable, Version
from ..tracking.store.client import open_store
from ..tracking.store.connections import unpooled_sqlite
from ..tracking.store.location import database_file, registry_uri, sqlite_uri, store_in, tracking_uri
from .early_outcomes import EarlyOutcomes

logger = logging.getLogger(__name__)

POLL_SECONDS = 1.0
REOPEN_SECONDS = 3.0


@dataclass(frozen=True)
class ServedVersion:
    """A version with its model. A request takes one at its start, so that its whole reply is from one version."""

    version: Version
    model: StoredModel
    outcomes: EarlyOutcomes | None = None  # None if the version has lost its search, and so cannot be monitored

    @cached_property
    def by_decimal(self) -> dict[str, StoredModel]:
        """The model for each decimal mark that a request may have, kept because its first score is slow."""
        return {mark: with_decimal(self.model, mark) for mark in ".,"}


def load_served(name: str, number: int | None) -> ServedVersion:
    """Load the version with this number, or the champion if it is None."""
    with unpooled_sqlite(), open_store() as store:
        registry = Registry(store, name)
        if number is None:
            return _load(registry, registry.require_champion())
        store.existing_experiment(name)
        version = registry.version(number)
        if version is None:
            raise UserError(f"'{name}' has no version {number}. List them with: creditlab history NAME")
        return _load(registry, version)


def _load(registry: Registry, version: Version) -> ServedVersion:
    """Load a version and score one record, which checks the model and warms it up for the first request."""
    loaded = load_version(registry, version)
    model = loaded.model
    try:
        model.score(model.typical_record)
    except Exception as error:  # noqa: BLE001  A user's own estimator may raise anything.
        raise Unusable(registry.name, version, f"cannot score here ({cause_of(error)})") from None
    outcomes = None
    with suppress(Exception):  # Scoring does not need the search, whatever has happened to it.
        outcomes = EarlyOutcomes(loaded.search.summary.target)
    return ServedVersion(version, model, outcomes)


def _same_store_as_now() -> AbstractContextManager[None]:
    """Return a block in which the default store stays at its present path, even if the working folder is replaced."""
    file = database_file(tracking_uri())
    is_default = file and tracking_uri() == registry_uri() == sqlite_uri(file.with_name("mlflow.db"))
    return store_in(file.parent) if file and is_default else nullcontext()


class Follower:
    """Replaces `served` when the alias moves. Whatever goes wrong, the last version that loaded stays."""

    def __init__(self, name: str, served: ServedVersion, tell: Callable[[str], None]) -> None:
        self.name = name
        self.served = served
        self.problem: str | None = None  # why `served` may not be the champion
        self._tell = tell
        self._uri = tracking_uri()
        self._stopped = threading.Event()

    @contextmanager
    def following(self) -> Iterator[None]:
        thread = threading.Thread(target=self._follow, args=[_same_store_as_now()], name="follower", daemon=True)
        thread.start()
        try:
            yield
        finally:
            self._stopped.set()
            thread.join(REOPEN_SECONDS)

    def _follow(self, same_store: AbstractContextManager[None]) -> None:
        with same_store, unpooled_sqlite():
            while not self._stopped.is_set():
                try:
                    self._watch()
                except Exception as error:  # Nothing may end this thread.
                    logger.debug("The champion could not be followed", exc_info=True)
                    self._report(redact(cause_of(error)))
                self._stopped.wait(REOPEN_SECONDS)

    def _watch(self) -> None:
        if tracking_uri() != self._uri:
            raise UserError(f"The working folder no longer leads to {self._uri}. Start the service again.")
        with open_store() as store:
            registry = Registry(store, self.name)
            self._catch_up(registry)
            # A read-only store is a private copy, which must be taken again to see a change.
            while not store.read_only and not self._stopped.wait(POLL_SECONDS):
                if store.file and not store.file.exists():  # SQLite would put an empty database in its place
                    self._report(f"{store.file} is gone. Restore it.")
                else:
                    self._catch_up(registry)

    def _catch_up(self, registry: Registry) -> None:
        champion = registry.require_champion()
        if champion != self.served.version:
            self.served = _load(registry, champion)
            self._tell(f"Now serving version {champion.number} ({champion.label}).")
        elif self.problem:
            self._tell(f"Version {champion.number} is the champion again.")
        self.problem = None

    def _report(self, problem: str) -> None:
        if problem != self.problem:
            self._tell(f"Still serving version {self.served.version.number}. {problem}")
        self.problem = problem
