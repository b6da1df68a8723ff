"""Everything that the development document says, as data."""

from dataclasses import dataclass, field
from datetime import UTC, datetime

import pandas as pd

from ...metrics.rates import Bands
from ...report.difference import Difference
from ...report.model.details import ModelDetails
from ...scoring import StoredModel
from ...tracking.registry.history import Entry, Move
from ...tracking.runs.origin import Origin
from ...tracking.runs.repeat_runs import PastRepeat
from ...tracking.runs.test_set_uses import TestSetUse
from ...validation.fairness.audit import Audit
from ...validation.gates import Gate
from ...validation.policy.final_decisions import FinalDecisions
from ...validation.policy.grades import BackTest
from ...validation.policy.sample_rates import SampleRates
from ...validation.policy.study import CutoffStudy
from ...validation.policy.swap_set import SwapSet
from ...validation.ranking.comparison import Comparison
from ...validation.ranking.contrasts import Significance
from ...validation.ranking.rows import RankingRow
from ...validation.summary import SearchSummary


@dataclass(frozen=True)
class DecisionAnalysis:
    """What only a model of default has. Each list has the cross-validation rows, and then any test set."""

    rates: list[SampleRates]  # before any recalibration, because these outcomes cannot check one
    study: CutoffStudy
    swap_sets: dict[str, list[SwapSet]]  # by benchmark, at the cut-off in force
    back_test: BackTest | None  # of the grades, on the last of those
    final: FinalDecisions | None


@dataclass(frozen=True)
class RegistryStatus:
    """The model's place in the registry."""

    version: int | None  # None for a search's own model
    champion: int | None
    history: list[Move]
    version_of_search: int | None = None  # for a search's own model: the champion or latest version built on it
    preview: list[Gate] = field(default_factory=list)  # judged today, where no promotion is on record

    @property
    def is_champion(self) -> bool:
        return self.version is not None and self.version == self.champion

    @property
    def entries(self) -> list[Entry]:
        """The promotion that this version goes back to, and each recalibration from there to it."""
        made = {move.version: move for move in self.history if isinstance(move, Entry) and move.action != "rollback"}
        entries: list[Entry] = []
        number = self.version
        while number in made:
            entries.insert(0, made.pop(number))
            number = entries[0].previous if entries[0].action == "recalibrate" else None
        return entries

    @property
    def promotion(self) -> Entry | None:
        return next((entry for entry in self.entries if entry.action == "promote"), None)

    @property
    def recalibrations(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.action == "recalibrate"]

    @property
    def gates(self) -> list[Gate]:
        """The gates as they judged at the promotion, or else as they would judge today."""
        return [Gate(**gate) for gate in self.promotion.gates] if self.promotion else self.preview


@dataclass(frozen=True)
class DocumentData:
    """The evidence on one model, as `gather` reads it from the store."""

    name: str
    written: str  # when, and by whom
    notes: str  # the author's, in Markdown
    details: ModelDetails
    origin: Origin
    registry: RegistryStatus
    comparison: Comparison  # of its split, with every row contrasted to this model
    test_bands: Bands | None  # for a model of classes that has no `decisions`
    decisions: DecisionAnalysis | None
    audit: Audit | None
    monitoring: pd.DataFrame  # a row for each monitoring run of any version of its search
    test_set_uses: list[TestSetUse]
    repeats: list[PastRepeat]
    predecessor: tuple[int, Difference] | None  # the version that this one replaced, or would replace

    @property
    def title(self) -> str:
        return f"{self.name}: development document"

    @property
    def summary(self) -> SearchSummary:
        return self.details.summary

    @property
    def model(self) -> StoredModel:
        """The model with its version's policy."""
        return self.details.model

    @property
    def fold_count(self) -> int:
        """The number of folds in one repeat of the cross-validation."""
        return len(self.summary.performance.folds[self.summary.objective])

    @property
    def row(self) -> RankingRow:
        """This model's row of the ranking."""
        return next(row for row in self.comparison.rows if row.summary is self.summary)

    def labels_that_are(self, relation: Significance) -> list[str]:
        """Return the other models and benchmarks that have this relation to the model, in cross-validation."""
        own = self.row
        others = [row for row in self.comparison.rows if row is not own]
        return [row.label for row in others if self.comparison.significance(row, own) is relation]

    @property
    def own_monitoring(self) -> pd.DataFrame:
        """The monitoring runs of this very version."""
        if self.monitoring.empty:
            return self.monitoring
        return self.monitoring[self.monitoring["version"] == str(self.registry.version)]


def moment_text(milliseconds: int) -> str:
    """Write one of MLflow's timestamps to the minute."""
    return datetime.fromtimestamp(milliseconds / 1000, UTC).strftime("%Y-%m-%d %H:%M UTC")
