"""The registered model of a name: its versions, its champion, and a history that only grows."""

import shlex
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...data.sources.credentials import redact
from ...errors import UserError
from ...invocation import option
from ..runs.logged_models import ModelSource, link_version
from ..store.client import STORE_ERRORS, Store
from ..store.descriptions import LONGEST_DESCRIPTION
from ..store.mlflow_api import MlflowException, unless_missing
from .claims import Claim, claims_among, holder_of, wait_for_turn
from .history import Entry, Move, entry_tags, moves, next_key
from .rollback_notes import describe_rollback

CHAMPION = "champion"
LABEL_TAG = "creditlab.label"
_UNFINISHED = "**This promotion was not completed.**\n\n"
_LONGEST_PROMOTION = LONGEST_DESCRIPTION - 400  # leaves room to tell a rollback
_ABOUT = (
    f"creditlab scores with the version that has the alias `{CHAMPION}`. `creditlab promote` moves the alias if the "
    "gates pass, `creditlab rollback` moves it back, and `creditlab history` explains the changes in the tags below."
)


@dataclass(frozen=True)
class Version:
    number: int
    run_id: str  # empty where it was registered without a run
    label: str = field(compare=False)  # the name of its run, which may change while the version stays the same
    created: int | None = None  # after a restore, another version may take the same number for the same run


class ChampionChanged(Exception):
    """Someone else moved the alias since it was read."""


class Registry:
    """The registered model of one name."""

    def __init__(self, store: Store, name: str) -> None:
        self.store = store
        self.client = store.client
        self.name = name
        self._holder = ""
        self._claim: Claim | None = None

    def tags_and_aliases(self) -> tuple[dict[str, str], dict[str, Any]]:
        """Return those of the registered model. They are empty if it does not exist."""
        registered = unless_missing(self.client.get_registered_model, self.name) if self._is_allowed() else None
        return ({}, {}) if registered is None else (registered.tags, registered.aliases)

    def _state(self) -> tuple[dict[str, str], int | None]:
        """Return the registered model's tags, and the version that has the alias."""
        tags, aliases = self.tags_and_aliases()
        champion = aliases.get(CHAMPION)
        return tags, int(champion) if champion else None

    def _is_allowed(self) -> bool:
        return set(self.name).isdisjoint("/:")

    def version(self, number: int) -> Version | None:
        """Return a version, or None if it does not exist."""
        found = unless_missing(self.client.get_model_version, self.name, str(number))
        if found is None:
            return None
        run = self.store.find_run(found.run_id) if found.run_id else None
        label = (run.name if run else "") or found.tags.get(LABEL_TAG) or "no run"
        return Version(number, found.run_id or "", label, found.creation_timestamp)

    def champion(self) -> Version | None:
        _, number = self._state()
        return self.version(number) if number else None

    def require_champion(self) -> Version:
        if champion := self.champion():
            return champion
        if self.history():
            raise UserError(
                f"'{self.name}' has lost its champion: the alias or its version was deleted in MLflow. "
                f"Restore the last champion (creditlab rollback {shlex.quote(self.name)}), or promote a model."
            )
        self.store.existing_experiment(self.name)
        apart = self.store.registry_uri != self.store.tracking_uri
        where = f" in MLFLOW_REGISTRY_URI={redact(self.store.registry_uri)}" if apart else ""
        raise UserError(
            f"'{self.name}' has no champion yet{where}. "
            f"Promote a model first: creditlab promote {shlex.quote(self.name)}"
        )

    def history(self) -> list[Move]:
        tags, champion = self._state()
        unwritten = {claim.entry_key: claim.entry for claim in _carried_out(tags, champion)}
        return moves({key: entry.to_json() for key, entry in unwritten.items() if entry} | tags, champion)

    def folder_of(self, version: Version) -> Path:
        """Download the version's model from where the registry says it is, and return the folder."""
        uri = self.client.get_model_version_download_uri(self.name, str(version.number))
        folder = self.store.download(uri)
        if folder is None or not (folder / "MLmodel").exists():
            raise Unusable(
                self.name,
                version,
                f"has lost its files, which were in {uri} (a copied database needs mlruns/ beside it)",
            )
        return folder

    @contextmanager
    def locked(self) -> Iterator[list[Entry]]:
        """Lock out this machine's other writers. Yield the changes that stopped commands made but did not record."""
        if not self._is_allowed():
            raise UserError(f"A model's name cannot contain / or :. Rename the experiment '{self.name}' in MLflow.")
        with self.store.lock("registry", self.name) as lock:
            self._holder = holder_of(Path(lock.lock_file))
            recovered: list[Entry] = []
            if claims_among(self._state()[0]):
                with self.turn() as found:
                    recovered = found
            yield recovered

    @contextmanager
    def turn(self) -> Iterator[list[Entry]]:
        """Within `locked`, lock out other machines' writers too. Yield the same as `locked`."""
        self._create()
        self._claim, abandoned = wait_for_turn(self.client, self.name, self._holder)
        try:
            yield [entry for claim in abandoned if (entry := self._clear_claim(claim))]
        finally:
            # A claim with a move in it stays, for the next writer to record.
            if self._claim and not self._claim.entry:
                with suppress(*STORE_ERRORS):
                    self.client.delete_registered_model_tag(self.name, self._claim.key)
            self._claim = None

    def require_alias_at(self, expected: int | None) -> None:
        if self._state()[1] != expected:
            raise ChampionChanged

    def _create(self) -> None:
        if unless_missing(self.client.get_registered_model, self.name) is None:
            try:
                self.client.create_registered_model(self.name, description=_ABOUT)
            except MlflowException:
                # Another writer may have been quicker.
                if unless_missing(self.client.get_registered_model, self.name) is None:
                    raise

    def register(self, source: ModelSource, description: str, tags: Mapping[str, str]) -> int:
        """Create a version and return its number. Until it is promoted, its description says that it was not."""
        made = self.client.create_model_version(
            self.name,
            source.uri,
            source.run_id,
            tags=dict(tags),
            description=(_UNFINISHED + description)[:_LONGEST_PROMOTION],
            model_id=source.model_id,
        )
        if source.model_id:
            link_version(self.store, source.model_id, self.name, int(made.version))
        return int(made.version)

    def set_champion(self, entry: Entry) -> None:
        """Move the alias and record the entry. Call this within a `turn`."""
        assert self._claim is not None
        tags, champion = self._state()
        if champion != entry.previous or self._claim.key not in tags:
            raise ChampionChanged
        self._claim = self._claim.for_move(next_key(tags), entry)
        self.client.set_registered_model_tag(self.name, self._claim.key, self._claim.to_text())
        self.client.set_registered_model_alias(self.name, CHAMPION, str(entry.version))
        self._record(self._claim.entry_key, entry)
        self.client.delete_registered_model_tag(self.name, self._claim.key)

    def _clear_claim(self, claim: Claim) -> Entry | None:
        """Remove a dead writer's claim. If its change took place, first record that, and return it."""
        made = claim.entry if claim in _carried_out(*self._state()) else None
        if made:
            self._record(claim.entry_key, made)
        self.client.delete_registered_model_tag(self.name, claim.key)
        return made

    def _record(self, key: str, entry: Entry) -> None:
        if entry.action == "rollback":
            describe_rollback(self.client, self.name, entry)
        else:
            found = self.client.get_model_version(self.name, str(entry.version))
            if (found.description or "").startswith(_UNFINISHED):
                self.client.update_model_version(self.name, found.version, found.description.removeprefix(_UNFINISHED))
        for name, value in entry_tags(key, entry).items():
            self.client.set_registered_model_tag(self.name, name, value)


class Unusable(UserError):
    """A version that creditlab cannot use. `problem` completes a sentence about it."""

    def __init__(self, name: str, version: Version, problem: str, fix: str = "") -> None:
        self.problem = f"version {version.number} {problem}"
        fix = fix or (
            f"Go back to the previous champion (creditlab rollback {shlex.quote(name)}), "
            f"or promote another model with {option('force')} and {option('reason')}."
        )
        super().__init__(f"Version {version.number} of '{name}' {problem}. {fix}")


def _carried_out(tags: Mapping[str, str], champion: int | None) -> list[Claim]:
    """Return the claims whose change of champion took place."""
    return [claim for claim in claims_among(tags) if claim.entry and claim.entry.version == champion]


def load_as_served(folder: Path) -> Any:
    """Load a model as MLflow does, with the scoring code that is stored in it."""
    import mlflow.pyfunc

    return mlflow.pyfunc.load_model(str(folder), suppress_warnings=True)
