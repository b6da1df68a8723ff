"""Ranking the searches of a name."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from ..export.files import check_destination
from ..report.fairness import audit_parts, groups_table
from ..report.policy import cutoff_sentences
from ..report.ranking.tables import further_tables, leaderboard, ranking_table
from ..report.ranking.verdict import verdict
from ..tracking.store.client import open_store
from ..validation.policy.study import Cutoff
from ..validation.ranking.comparison import Comparison
from ..verbs.common import ranking as comparing
from ..verbs.common.ranking import COMPARISON_FORMATS, save_comparison
from .checking import finding_text, findings_frame
from .display import Block, Shown, Table


@dataclass(frozen=True, repr=False)
class Ranking(Shown):
    """Searches on one split, best first."""

    table: pd.DataFrame
    verdict: str
    _comparison: Comparison
    _cutoff: Cutoff | None  # the leader's

    @classmethod
    def of(cls, comparison: Comparison, cutoff: Cutoff | None = None) -> "Ranking":
        return cls(ranking_table(comparison), verdict(comparison), comparison, cutoff)

    @property
    def findings(self) -> pd.DataFrame:
        """What the checks found in the leader's data."""
        return findings_frame(self._comparison.leader.findings)

    @property
    def failures(self) -> dict[str, str]:
        """The cause for each search that gave no model, by its label."""
        return dict(self._comparison.failures)

    @property
    def fairness(self) -> pd.DataFrame | None:
        """The leader's figures for each protected group, where the search had `data.protected`."""
        return groups_table(self._comparison.audit) if self._comparison.audit else None

    def save(self, path: str | Path) -> None:
        """Write the report (.html) or the table (.csv, .json)."""
        check_destination(Path(path), COMPARISON_FORMATS)
        with open_store() as store:
            save_comparison(store, self._comparison, Path(path))

    def _heading(self) -> str:
        return f"{self._comparison.name}: {self._comparison.leader.split}"

    def _blocks(self) -> Iterator[Block]:
        comparison = self._comparison
        yield self.verdict
        yield Table("Ranking", leaderboard(comparison))
        yield from (Table(title, frame) for title, frame in further_tables(comparison).items())
        yield from (row.benchmark.note for row in comparison.rows if row.benchmark)
        yield from map(finding_text, comparison.leader.findings)
        if self._cutoff:
            yield from cutoff_sentences(self._cutoff, f"The cut-off of {comparison.leader.label}")
        for part in audit_parts(comparison.audit) if comparison.audit else ():
            yield part.text
            yield Table("", part.table)
        for split, words in comparison.other_splits.items():
            yield f"Not ranked with these: split={split!r} ({words})."


def compare(
    name: str,
    *,
    by: str | None = None,
    split: str | None = None,
    against: str | None = None,
    models: Sequence[str] = (),
) -> Ranking:
    """Rank the stored searches of a name, or only `models`. Each is also tested `against` that label."""
    only = [models] if isinstance(models, str) else models
    with open_store() as store:
        return Ranking.of(comparing.compare(store, name, by, split, against=against, models=only))
