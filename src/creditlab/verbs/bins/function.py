"""A stored scorecard's bins as a file to edit."""

from pathlib import Path

from ...errors import UserError, unknown
from ...export.files import atomic_write, check_destination
from ...models.scorecard.bins_writer import bins_text
from ...tracking.runs.stored_search import StoredSearch
from ...tracking.store.client import Store

_FAMILY = "scorecard"


def write_bins(store: Store, name: str, path: Path, label: str | None = None, force: bool = False) -> StoredSearch:
    """Write the bins of the latest scorecard, or of the latest with `label`, and return its search."""
    check_destination(path, (".yaml", ".yml"))
    search = _latest_scorecard(store, name, label)
    content = bins_text(search.model()).encode()
    if path.exists() and not force and path.read_bytes() != content:
        raise UserError(f"'{path}' exists, and may hold your edits. Choose another name, or replace it with --force.")
    with atomic_write(path) as draft:
        draft.write_bytes(content)
    return search


def _latest_scorecard(store: Store, name: str, label: str | None) -> StoredSearch:
    searches = store.runs(store.existing_experiment(name), role="search", model=_FAMILY)
    finished = [run for run in searches if run.status == "FINISHED"]
    if not finished:
        raise UserError(f"'{name}' has no finished scorecard. Run model=scorecard first.")
    labelled = [run for run in finished if run.tag("label") == label]
    if not labelled and label not in (None, _FAMILY):
        raise unknown("label among the scorecards", label, [run.tag("label") for run in finished])
    return StoredSearch(store, (labelled or finished)[0].id)
