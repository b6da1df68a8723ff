"""The champion, and new rows read as it expects them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import pandas as pd

from ..data.files import Request, read_chunks
from ..errors import require_choice
from ..scoring import StoredModel
from ..scoring.columns import BadInput
from ..tracking.model_files import DATA_FILE
from ..tracking.registry import Registry, Unusable, Version
from ..tracking.store import Store
from ..tracking.stored_search import StoredSearch


@dataclass
class ReadingKeys:
    sheet: str | None = None
    separator: str | None = None
    encoding: str | None = None
    decimal: str | None = None  # where the new file's mark is not that of the training file


@dataclass(frozen=True)
class Champion:
    """Whatever version has the alias. It may be a trial's model, or have outlived its run."""

    registry: Registry
    version: Version
    folder: Path  # a local copy of the model, which lasts as long as the store is open
    model: StoredModel
    request: Request

    @property
    def label(self) -> str:
        return self.version.label

    @cached_property
    def search(self) -> StoredSearch:
        """What monitoring and the gates compare with. Scoring does not need it."""
        store = self.registry.store
        run = store.find_run(self.version.run_id) if self.version.run_id else None
        if run is None:
            problem = "has lost the run that held its test rows"
        elif run.tag("role") not in ("search", "superseded"):
            problem = f"is the model of '{run.name}', which is no search and has no test rows"
        else:
            return StoredSearch(store, run.id)
        raise Unusable(self.registry.name, self.version, problem)

    def read(self, path: Path) -> Iterator[pd.DataFrame]:
        return read_chunks(path, self.request)


def load_champion(store: Store, name: str, keys: ReadingKeys | None = None) -> Champion:
    keys = keys or ReadingKeys()
    registry = Registry(store, name)
    champion = load_version(registry, registry.require_champion())
    model = champion.model
    if keys.decimal:
        require_choice("data.decimal", keys.decimal, ".,")
        model = replace(model, columns=[replace(column, decimal=keys.decimal) for column in model.columns])
    request = Request([column.name for column in model.columns], keys.sheet, keys.separator, keys.encoding)
    return replace(champion, model=model, request=request)


def load_version(registry: Registry, version: Version) -> Champion:
    folder = registry.folder_of(version)
    if not (folder / DATA_FILE).exists():
        raise Unusable(registry.name, version, "was not made by creditlab")
    try:
        model = StoredModel.load(folder / DATA_FILE)
    except BadInput as error:
        raise Unusable(registry.name, version, f"cannot be read ({str(error).rstrip('.')})") from None
    return Champion(registry, version, folder, model, Request([]))
