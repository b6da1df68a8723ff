"""Making a search's model the champion."""

from collections.abc import Iterator

import pandas as pd

from ..composition import Composer
from ..data.sources.policy_tables import PolicyTable
from ..report.fairness import groups_table
from ..report.policy import cutoff_sentences
from ..tracking.store.client import open_store
from ..verbs.common.resolver import choose
from ..verbs.promote import function as promotion
from ..verbs.promote.policy import PolicyRequest
from .display import Block, Shown, Table
from .inputs import Settings, flattened


class Promoted(Shown, pd.DataFrame):
    """The gates, as a data frame that also knows what was promoted. A frame made from it is a plain one."""

    _metadata = ["version", "verdict", "back_test", "fairness", "_cutoff"]  # noqa: RUF012 (pandas' own hook)

    version: int
    verdict: str
    back_test: pd.DataFrame | None  # of its grades, on the test rows
    fairness: pd.DataFrame | None  # of protected groups, at its cut-off
    _cutoff: list[str]

    def _heading(self) -> str:
        return self.verdict

    def _blocks(self) -> Iterator[Block]:
        yield from self._cutoff
        yield Table("Gates", self.drop(columns="evidence", errors="ignore"))
        yield Table("Grades, on the test rows", self.back_test)


def promote(
    name: str,
    *,
    model: str | None = None,
    run: str | None = None,
    threshold: float | None = None,
    force: bool = False,
    reason: str = "",
    approve: float | None = None,
    points: int | None = None,
    grades: PolicyTable | None = None,
    reason_texts: PolicyTable | None = None,
    by: str | None = None,
    split: str | None = None,
    settings: Settings = None,
) -> Promoted:
    """Promote the leader, or the family or run given. Returns the gates, or raises `Refused`.

    `settings` holds limits, as in `{"gates.max_calibration_error": 0.05}`.
    """
    limits = Composer().limits(list(flattened(settings))).gates
    request = PolicyRequest(threshold, approve, points).with_tables(grades, reason_texts)
    with open_store() as store:
        result = promotion.promote(choose(store, name, model, run, by, split), limits, request, force, reason)
    result.raise_if_refused()
    assert result.version is not None
    promoted = Promoted(result.gates, columns=["name", "result", "figure", "limit", "evidence"])
    promoted.version = result.version
    promoted.verdict = (
        f"Version {result.version} ({result.summary.label}) is {'already' if result.already else 'now'} "
        f"the champion of {name}{', by force' if force and not result.already else ''}."
    )
    promoted.back_test = result.back_test.table if result.back_test else None
    promoted.fairness = groups_table(result.audit) if result.audit else None
    promoted._cutoff = cutoff_sentences(result.cutoff, "The cut-off") if result.cutoff else []
    return promoted
