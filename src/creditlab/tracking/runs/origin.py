"""What a stored search was made from: its configuration, its data, its libraries and, for a blend, its members."""

import json
from dataclasses import dataclass, is_dataclass
from pathlib import Path
from typing import Any, Self, get_type_hints

import yaml

from ...config import Config
from ...data.sources.credentials import redact
from ...errors import UserError
from ...models import ENSEMBLE, FAMILIES
from ..formats.upgrades import member_ids, method_of, upgrade_config
from ..store.client import Run, Store
from .stored_search import StoredSearch

_SEARCH_ROLES = ("search", "superseded")


@dataclass(frozen=True)
class Origin:
    """The run, configuration, library versions and data file of a stored search."""

    run: Run
    config_text: str  # as stored, with any password hidden
    config: Config
    versions: dict[str, str]  # of Python, creditlab and the libraries
    data_file: Path | None  # absolute, as it was then

    @classmethod
    def from_search(cls, search: StoredSearch) -> Self:
        run = search.store.find_run(search.run_id)
        assert run is not None
        text = search.read("config.yaml").decode()
        versions = json.loads(search.read("versions.json"))
        return cls(run, redact(text), _config_of(text, search), versions, _data_file(search))

    @property
    def method(self) -> int:
        return method_of(self.run)

    @property
    def families(self) -> list[str]:
        """The families whose method fixes the search's numbers. A blend may have members of any."""
        family = self.run.tag("model")
        return list(FAMILIES) if family == ENSEMBLE else [family]

    @property
    def folder(self) -> Path | None:
        """The working folder of the search, if a relative `data.path` reveals it."""
        given = Path(self.config.data.path or "")
        if self.data_file is None or given.is_absolute() or len(given.parts) >= len(self.data_file.parts):
            return None
        return Path(*self.data_file.parts[: -len(given.parts)])


def _config_of(text: str, search: StoredSearch) -> Config:
    """Read a stored configuration as it is. It is not composed again, so today's files cannot change it."""
    try:
        return _dataclass_from(Config, upgrade_config(yaml.safe_load(text), search))
    except (yaml.YAMLError, TypeError, AttributeError, KeyError) as error:
        raise UserError(
            f"The config.yaml of the run {search.run_id} cannot be read ({' '.join(str(error).split())}). "
            "If a later version of creditlab wrote it, upgrade. If it was edited, restore it."
        ) from None


def _dataclass_from(schema: Any, plain: dict[str, Any]) -> Any:
    types = get_type_hints(schema)
    parts = {
        name: _dataclass_from(types[name], value) for name, value in plain.items() if is_dataclass(types.get(name))
    }
    return schema(**plain | parts)


def _data_file(search: StoredSearch) -> Path | None:
    inputs = search.store.client.get_run(search.run_id).inputs.dataset_inputs
    files = [json.loads(one.dataset.source)["uri"] for one in inputs if one.dataset.source_type == "local"]
    return Path(files[0]) if files else None


def finished_searches(store: Store, experiment: str) -> list[Run]:
    """Return the finished searches, newest first, including those that were deleted or extended since."""
    runs = [run for role in _SEARCH_ROLES for run in store.runs(experiment, deleted_too=True, role=role)]
    return sorted((run for run in runs if run.status == "FINISHED"), key=lambda run: -run.started)


def find_search(store: Store, start_of_id: str) -> StoredSearch:
    """Return the finished search whose id begins with this text, under any name."""
    runs = [run for experiment in store.experiments().values() for run in finished_searches(store, experiment)]
    found = [run for run in runs if start_of_id and run.id.startswith(start_of_id)]
    if len(found) > 1:
        raise UserError(f"The ids of {len(found)} searches begin with '{start_of_id}'. Give more of the id.")
    if not found:
        raise UserError(
            f"'{start_of_id}' is not the id of a finished search. Find the id in MLflow, or in the column run_id of "
            "the results of compare and history."
        )
    return StoredSearch(store, found[0].id)


def members_of(store: Store, run: Run) -> list[StoredSearch]:
    """Return the searches that a blend chose from. The list is empty for any other family."""
    if run.tag("model") != ENSEMBLE:
        return []
    ids = member_ids(run, lambda: finished_searches(store, store.client.get_run(run.id).info.experiment_id))
    if len(ids) < 2 or not all(map(store.find_run, ids)):
        raise UserError(
            f"The blend {run.id} cannot be repeated: some of its member searches are missing. Restore them in MLflow."
        )
    return [StoredSearch(store, run_id) for run_id in ids]
