"""The files that searches were trained and tested on. Each is a tag of its experiment, so that one call finds all."""

import hashlib
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from ...config import DataConfig
from ..store.location import database_file, tracking_uri

if TYPE_CHECKING:
    from ..store.client import Store

_PREFIX = "creditlab.data_file."


def record_data_files(store: "Store", experiment: str, data: DataConfig) -> None:
    """Note a search's files. The paths of those beside a local store are relative, since they move with it."""
    from ..store.mlflow_api import MlflowException

    known = store.client.get_experiment(experiment).tags
    for given in filter(None, (data.path, data.test, data.rejects)):
        path = Path(given).expanduser().resolve()
        if store.file and path.is_relative_to(store.file.parent):
            path = path.relative_to(store.file.parent)
        key = _PREFIX + hashlib.sha256(bytes(path)).hexdigest()[:12]
        if key not in known:
            # Of two processes that bring the same file at once, one is refused.
            with suppress(MlflowException):
                store.client.set_experiment_tag(experiment, key, path.as_posix())


def searched_files() -> list[Path]:
    """Return the data files and folders of the store's searches, under any name. There need be no store."""
    file = database_file(tracking_uri())
    if file and not file.exists():
        return []
    from ..store.client import open_store  # MLflow is slow to import, and a new folder has no store yet

    with open_store() as store:
        paths = store.experiment_tags(_PREFIX)
    return [(file.parent if file else Path()) / path for path in paths]
