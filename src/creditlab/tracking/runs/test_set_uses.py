"""Which searches were scored on a search's test set. Each use makes the test set a little less independent."""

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
    """A finished search that was tested on some of the same rows, or may have been."""

    name: str  # of its data
    run: Run
    share: float | None  # of the rows that were its test rows too; None if that is unknown


def looks_at_test_rows(search: StoredSearch) -> list[TestSetUse]:
    """Return the uses of the test set, oldest first, including that by `search` itself.

    Under other names, only searches with the same data or split are found.
    """
    store, ours = search.store, search.evaluated_model()
    own = store.find_run(search.run_id)
    assert own is not None
    own_name = store.name_of(search.run_id)
    shares: dict[str, float] = {own.tag("split"): 1.0}  # by split
    uses = []
    for name, experiment in store.experiments().items():
        for run in finished_searches(store, experiment):
            split = run.tag("split")
            if name != own_name and split != own.tag("split") and run.tag("data_hash") != own.tag("data_hash"):
                continue
            if split not in shares and (found := _overlap(ours, StoredSearch(store, run.id))) is not None:
                shares[split] = found
            if shares.get(split) != 0:
                uses.append(TestSetUse(name, run, shares.get(split)))
    return sorted(uses, key=lambda use: use.run.started)


def _overlap(ours: EvaluatedModel, other: StoredSearch) -> float | None:
    try:
        return share_in_both_tests(ours, other.evaluated_model())
    except (UserError, ValueError, BadZipFile):
        return None  # its files are lost or damaged


def share_in_both_tests(ours: EvaluatedModel, theirs: EvaluatedModel) -> float | None:
    """Return the share of our test rows that are also theirs, or None if that is unknown.

    Rows are matched by position in the same table, by `data.id`, or else as a whole by their outcomes.
    """
    if set(ours.identity.tables) & set(theirs.identity.tables):
        return float(np.isin(ours.identity.test_rows, theirs.identity.test_rows).mean())
    if ours.identity.test_ids is not None and theirs.identity.test_ids is not None:
        return float(np.isin(ours.identity.test_ids, theirs.identity.test_ids).mean())
    return 1.0 if np.array_equal(ours.held_out.y, theirs.held_out.y) else None
