"""Which searches have been scored on a search's test rows. Each look makes those rows a little less fresh."""

from dataclasses import dataclass
from zipfile import BadZipFile

import numpy as np

from ...errors import UserError
from ...validation.evidence import EvaluatedModel
from ..store.client import Run
from .origin import finished_searches
from .stored_search import StoredSearch


@dataclass(frozen=True)
class TestSetUse:
    """One finished search that met some of the rows, or may have."""

    name: str  # of its data
    run: Run
    share: float | None  # of the rows that were its test rows too; None where that cannot be told


def looks_at_test_rows(search: StoredSearch) -> list[TestSetUse]:
    """Oldest first, with `search` itself. Under another name, only searches of the same data or split are found."""
    store, ours = search.store, search.evaluated_model()
    own = store.find_run(search.run_id)
    assert own is not None
    own_name = store.name_of(search.run_id)
    shares: dict[str, float] = {own.tag("split"): 1.0}  # by split
    looks = []
    for name, experiment in store.experiments().items():
        for run in finished_searches(store, experiment):
            split = run.tag("split")
            if name != own_name and split != own.tag("split") and run.tag("data_hash") != own.tag("data_hash"):
                continue
            if split not in shares and (found := _share_met(ours, StoredSearch(store, run.id))) is not None:
                shares[split] = found
            if shares.get(split) != 0:
                looks.append(TestSetUse(name, run, shares.get(split)))
    return sorted(looks, key=lambda look: look.run.started)


def _share_met(ours: EvaluatedModel, other: StoredSearch) -> float | None:
    try:
        return share_in_both_tests(ours, other.evaluated_model())
    except (UserError, ValueError, BadZipFile):
        return None  # its files are lost or damaged


def share_in_both_tests(ours: EvaluatedModel, theirs: EvaluatedModel) -> float | None:
    """Of our test rows: by position in the same table, by `data.id`, or else as a whole by their outcomes."""
    if set(ours.identity.tables) & set(theirs.identity.tables):
        return float(np.isin(ours.identity.test_rows, theirs.identity.test_rows).mean())
    if ours.identity.test_ids is not None and theirs.identity.test_ids is not None:
        return float(np.isin(ours.identity.test_ids, theirs.identity.test_ids).mean())
    return 1.0 if np.array_equal(ours.held_out.y, theirs.held_out.y) else None
