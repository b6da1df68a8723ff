"""Ranking the searches of a name."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from ..export.files import check_destination
from ..lifecycle import compare as comparing
from ..lifecycle.compare import COMPARISON_FORMATS, save_comparison
from ..report.comparison_tables import ranking_table
from ..report.fairness_tables import groups_table
from ..report.verdict import verdict
from ..tracking.store import open_store
from ..validation.comparison import Comparison


@dataclass(frozen=True)
class Ranking:
    """Searches on one split, best first."""

    table: pd.DataFrame
    verdict: str
    _comparison: Comparison = field(repr=False)

    @property
    def fairness(self) -> pd.DataFrame | None:
        """The leader's figures for each protected group, where the search had `data.protected`."""
        return groups_table(self._comparison.audit) if self._comparison.audit else None

    def save(self, path: str | Path) -> None:
        """Write the report (.html) or the table (.csv, .json)."""
        check_destination(Path(path), COMPARISON_FORMATS)
        with open_store() as store:
            save_comparison(store, self._comparison, Path(path))


def ranking_of(comparison: Comparison) -> Ranking:
    return Ranking(ranking_table(comparison), verdict(comparison), comparison)


def compare(
    name: str,
    *,
    by: str | None = None,
    split: str | None = None,
    against: str | None = None,
    models: Sequence[str] = (),
) -> Ranking:
    """Rank the stored searches of a name, or only `models`. Each is also tested `against` that label."""
    with open_store() as store:
        return ranking_of(comparing.compare(store, name, by, split, against=against, models=models))
