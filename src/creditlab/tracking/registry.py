"""The registered model of a name: its champion, and a history that only grows."""

import json
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal

from ..errors import UserError
from .mlflow_api import MlflowException, get_artifact_repository
from .store import Store, user_name

CHAMPION = "champion"
_HISTORY = "creditlab.history."
_LONGEST_REASON = 1_000  # the history lives in registry tags, which hold 5,000 characters


@dataclass(frozen=True)
class Version:
    number: int
    run_id: str
    artifact: str  # the model's folder within its run


@dataclass(frozen=True)
class Entry:
    action: Literal["promote", "rollback"]
    version: int
    run_id: str
    label: str
    previous: int | None
    reason: str = ""
    forced: bool = False
    threshold: float | None = None
    gates: list[dict[str, Any]] = field(default_factory=list)
    who: str = field(default_factory=user_name)
    when: str = field(default_factory=lambda: datetime.now(UTC).strftime("%Y-%m-%d %H:%M:%S UTC"))
    format_version: int = 1


def check_reason(reason: str, required: bool) -> None:
    if required and not reason.strip():
        raise UserError("--force needs --reason TEXT, which is kept in the history.")
    if len(reason) > _LONGEST_REASON:
        raise UserError(f"The reason has {len(reason):,} characters, and {_LONGEST_REASON:,} is the limit. Shorten it.")


class Registry:
    def __init__(self, store: Store, name: str) -> None:
        self.store, self.client, self.name = store, store.client, name

    def _registered(self) -> Any:
        try:
            return self.client.get_registered_model(self.name)
        except MlflowException as error:
            if error.error_code != "RESOURCE_DOES_NOT_EXIST":
                raise
            return None

    def version(self, number: int) -> Version:
        found = self.client.get_model_version(self.name, str(number))
        return Version(int(found.version), found.run_id, found.source.rpartition("/")[2])

    def champion(self) -> Version | None:
        aliases = registered.aliases if (registered := self._registered()) else {}
        return self.version(aliases[CHAMPION]) if CHAMPION in aliases else None

    def require_champion(self) -> Version:
        if champion := self.champion():
            return champion
        self.store.existing_experiment(self.name)
        raise UserError(f"'{self.name}' has no champion yet. Promote a model first: creditlab promote NAME")

    def history(self) -> list[Entry]:
        tags = registered.tags if (registered := self._registered()) else {}
        return [Entry(**json.loads(tags[key])) for key in sorted(tags) if key.startswith(_HISTORY)]

    def register(self, run_id: str, artifact: str, description: str) -> Version:
        if self._registered() is None:
            self.client.create_registered_model(self.name)
        source = f"{self.client.get_run(run_id).info.artifact_uri}/{artifact}"
        made = self.client.create_model_version(self.name, source, run_id, description=description)
        return Version(int(made.version), run_id, artifact)

    def withdraw(self, version: Version) -> None:
        """Undo `register`."""
        if version.number == 1:
            self.client.delete_registered_model(self.name)
        else:
            self.client.delete_model_version(self.name, str(version.number))

    def download(self, version: Version, into: Path) -> Path:
        """The version's model folder, fetched from where the registry says it is."""
        uri = self.client.get_model_version_download_uri(self.name, str(version.number))
        return Path(get_artifact_repository(uri, self.store.uri).download_artifacts("", str(into)))

    def set_champion(self, entry: Entry) -> None:
        # The entry comes first: a champion must never lack one.
        self.client.set_registered_model_tag(
            self.name, f"{_HISTORY}{len(self.history()) + 1:05d}", json.dumps(asdict(entry), ensure_ascii=False)
        )
        self.client.set_registered_model_alias(self.name, CHAMPION, str(entry.version))


def load_as_served(folder: Path) -> Any:
    """The model as MLflow loads it, with the scoring code that travels in it."""
    import mlflow.pyfunc

    return mlflow.pyfunc.load_model(str(folder), suppress_warnings=True)
