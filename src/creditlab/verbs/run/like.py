"""Searching new data with the settings of a stored search."""

import warnings
from collections.abc import Sequence
from dataclasses import replace

from ...composition import Composer, Override, make_job
from ...config import Config, Job
from ...errors import UserError
from ...invocation import option
from ...tracking.registry.champion import load_champion
from ...tracking.runs.origin import Origin, find_search, members_of
from ...tracking.runs.stored_code import with_stored_files
from ...tracking.runs.stored_search import StoredSearch
from ...tracking.store.access import make_work_folder
from ...tracking.store.client import open_store


def job_like(composer: Composer, like: str, overrides: Sequence[Override], has_frame: bool) -> Job:
    """Return the search of a name's champion or of a run, for new data. A blend comes with its members."""
    given = dict(overrides)
    if "experiments" in given or not (has_frame or given.get("data.path") or given.get("data.query")):
        raise UserError(f"{option('like')} needs the new data, in data.path or data.query, and takes no study.")
    with open_store() as store:
        search = load_champion(store, like).search if like in store.experiments() else find_search(store, like)
        origin = Origin.from_search(search)
        members = [] if "model" in given else members_of(store, origin.run)
        configs = [_for_new_data(one) for one in (*members, search)]
    for key in ("test", "rejects"):
        if getattr(origin.config.data, key) and f"data.{key}" not in given:
            warnings.warn(
                f"That search had data.{key}, which belongs to its own data. Give a new file to have one.", stacklevel=2
            )
    overrides = [("data.rejects", None), *overrides]
    if not members:
        return make_job(composer, overrides, configs[0])
    label = given.get("label")
    labels = [[("label", f"{label} {one.model.name}")] if label else [] for one in configs]
    return Job(
        [composer.config([*overrides, *own], one) for one, own in zip(configs, labels, strict=True)], several=True
    )


def _for_new_data(search: StoredSearch) -> Config:
    folder = make_work_folder() / "like"
    folder.mkdir(exist_ok=True)
    config = with_stored_files(Origin.from_search(search).config, search, folder)
    data = replace(config.data, name=search.summary.name, builtin=None, path=None, url=None, query=None, test=None)
    return replace(config, data=replace(data, sampled=None, mature=None))
