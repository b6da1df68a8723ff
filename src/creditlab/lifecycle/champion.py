"""The champion, and new rows read as it expects them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from ..data.files import Request, read_chunks
from ..errors import require_choice
from ..scoring import StoredModel
from ..tracking.registry import Registry, Version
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
    version: Version
    search: StoredSearch
    model: StoredModel
    request: Request

    def read(self, path: Path) -> Iterator[pd.DataFrame]:
        return read_chunks(path, self.request)


def load_champion(store: Store, name: str, keys: ReadingKeys | None = None) -> Champion:
    keys = keys or ReadingKeys()
    version = Registry(store, name).require_champion()
    search = StoredSearch(store, version.run_id)
    model = search.model(version.artifact)
    if keys.decimal:
        require_choice("data.decimal", keys.decimal, ".,")
        model = replace(model, columns=[replace(column, decimal=keys.decimal) for column in model.columns])
    return Champion(
        version,
        search,
        model,
        Request([column.name for column in model.columns], keys.sheet, keys.separator, keys.encoding),
    )
