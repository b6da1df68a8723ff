"""What a finished search keeps, promoted or not."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from ..display.formats import params_text, read_table
from ..models.additive.printed import PrintedModel
from ..models.scorecard.card import LabelledRows, information_values, points_frame
from ..report.ranking.tables import search_table
from ..scoring import StoredModel
from ..tracking.runs.stored_search import StoredSearch
from ..tracking.store.client import open_store
from ..validation.evidence import HoldoutSet
from ..validation.summary import SearchSummary
from ..verbs.bins.function import write_bins
from ..verbs.common.resolver import choose
from .checking import finding_text, findings_frame
from .display import Block, Shown, Table


@dataclass(frozen=True, repr=False)
class Search(Shown):
    """A search's winner, with its own cut-off and no policy. A table that its family lacks is None."""

    model: StoredModel
    tables: dict[str, pd.DataFrame]  # all that its run keeps, by the stem of each file
    _summary: SearchSummary
    _held_out: HoldoutSet

    @classmethod
    def of(cls, stored: StoredSearch) -> "Search":
        files = [about["file"] for about in stored.summary.artifacts if about["file"].endswith(".csv")]
        tables = {Path(file).stem: read_table(stored.read(file)) for file in files}
        return cls(stored.model(), tables, stored.summary, stored.held_out)

    @property
    def label(self) -> str:
        return self._summary.label

    @property
    def run_id(self) -> str:
        return self._summary.run_id

    @property
    def params(self) -> dict[str, Any]:
        return dict(self._summary.params)

    @property
    def metrics(self) -> pd.DataFrame:
        """A row for each metric: cross-validated, corrected, and on the test rows with its 95% interval."""
        scores = self._summary.performance
        rows = [
            {"metric": name, "cv": scores.cv[name], "corrected": scores.corrected[name].value}
            | scores.test_intervals[name].named("test")
            for name in dict.fromkeys([self._summary.objective, *self._summary.task.shown])
        ]
        return pd.DataFrame(rows)

    @property
    def importance(self) -> pd.DataFrame:
        table = pd.DataFrame(list(self._summary.importance.items()), columns=["column", "importance"])
        return table.sort_values("importance", ascending=False, ignore_index=True)

    @property
    def findings(self) -> pd.DataFrame:
        return findings_frame(self._summary.findings)

    @property
    def points(self) -> pd.DataFrame | None:
        """A scorecard's base points, and then those of each bin."""
        if not self._is("scorecard"):
            return None
        test = self._held_out
        return points_frame(self.model, LabelledRows(self.model.read(test.frame), test.y, test.metadata.weight))

    @property
    def information_values(self) -> pd.DataFrame | None:
        """Every column, and why it is on the scorecard or off it."""
        return information_values(self.model) if self._is("scorecard") else None

    @property
    def shapes(self) -> pd.DataFrame | None:
        """An additive model's intercept, and what each bin of each column adds."""
        return PrintedModel(self.model).shapes_frame() if self._is("additive") else None

    @property
    def pairs(self) -> pd.DataFrame | None:
        """What an additive model's pairs of columns add, if it has any."""
        printed = PrintedModel(self.model) if self._is("additive") else None
        return printed.pairs_frame() if printed and printed.pairs else None

    def _is(self, kind: str) -> bool:
        return self.model.pipeline.state["kind"] == kind

    def _heading(self) -> str:
        return f"{self.label} of {self._summary.name}, run {self.run_id}"

    def _blocks(self) -> Iterator[Block]:
        yield params_text(self.params)
        yield from self._summary.notes
        yield from map(finding_text, self._summary.findings)
        yield Table("Scores", search_table(self._summary))
        if (points := self.points) is not None:
            yield Table("Points", points[["column", "bin", "points", "share", "bad_rate", "test_bad_rate"]])
            yield Table("What the edits of the bins cost", self.tables.get("edits"))
        else:
            yield Table("Columns that matter most", self.importance.head(15))


def load_search(name: str, *, model: str | None = None, run: str | None = None, split: str | None = None) -> Search:
    """The leader, the best search of the family or label `model`, or the search with this run id."""
    with open_store() as store:
        return Search.of(choose(store, name, model, run, split=split))


def bins(name: str, path: str | Path, *, model: str | None = None, force: bool = False) -> Search:
    """Write the bins of the latest scorecard, or of the one with this label, as a file to edit. Returns that search."""
    with open_store() as store:
        return Search.of(write_bins(store, name, Path(path), model, force))
