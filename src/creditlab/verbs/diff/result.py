"""The result of `diff`."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from ...display.blocks import Answer, Block, Heading, Section, Table, Text
from ...display.result import Result
from ...report.difference import Difference
from ...validation.policy.difference import feature_changes, point_changes


@dataclass(frozen=True, repr=False)
class DiffResult(Result):
    """What changes if one model replaces another. A table that does not apply is None."""

    FIELDS = ("notes", "features", "points", "performance", "swap_set", "migration", "fairness", "shadow")

    _title: str
    notes: list[str]
    shadow: pd.DataFrame | None  # the pairs of decisions in the log of `serve --shadow`
    _difference: Difference
    _written: str | Path | None = None

    @property
    def features(self) -> pd.DataFrame:
        """Each feature of either model, and whether it was added, removed or kept."""
        return feature_changes(self._difference.before, self._difference.after)

    @property
    def points(self) -> pd.DataFrame | None:
        """The lines that differ between two scorecards."""
        return point_changes(self._difference.before, self._difference.after)

    @property
    def performance(self) -> pd.DataFrame | None:
        """Each model's approval rate, AUC and mean PD on the same rows."""
        return effect.performance if (effect := self._difference.effect) else None

    @property
    def swap_set(self) -> pd.DataFrame | None:
        """The applicants by their final decisions before and after."""
        return effect.swap_set if (effect := self._difference.effect) else None

    @property
    def migration(self) -> pd.DataFrame | None:
        """The applicants by their grades before and after."""
        return effect.migration if (effect := self._difference.effect) else None

    @property
    def fairness(self) -> pd.DataFrame | None:
        """Each protected group's approval rate and impact ratio, before and after."""
        return effect.groups if (effect := self._difference.effect) and len(effect.groups) else None

    def blocks(self) -> Iterator[Block]:
        yield Heading(self._title)
        yield from (Text(note, "warning") for note in self.notes)
        yield Section("What changed", self._difference.blocks())
        if self.shadow is not None:
            headings = {"served_version": "served version", "shadow_version": "shadow version", "rows": "applicants"}
            yield Section(
                "Shadow scoring", [Table(self.shadow, "The decisions as they were logged", {"rows": "count"}, headings)]
            )
        yield from self._difference.answers()
        yield Answer("Written", str(self._written or ""))
