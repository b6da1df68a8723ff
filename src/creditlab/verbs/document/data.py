"""Everything that the development document says, as plain data."""

from dataclasses import dataclass, field

import pandas as pd

from ...metrics.rates import Bands
from ...scoring import StoredModel
from ...tracking.registry.history import Entry, Move
from ...tracking.runs.origin import Origin
from ...tracking.runs.repeat_runs import PastRepeat
from ...tracking.runs.test_set_uses import TestSetUse
from ...validation.fairness.audit import Audit
from ...validation.gates import Gate
from ...validation.policy.grades import BackTest
from ...validation.policy.sample_rates import SampleRates
from ...validation.policy.study import CutoffStudy
from ...validation.policy.swap_set import SwapSet
from ...validation.ranking.comparison import Comparison
from ...validation.summary import SearchSummary


@dataclass(frozen=True)
class DecisionAnalysis:
    """What only a model of two classes has. Each list has the out-of-fold rows, and then the test rows."""

    rates: list[SampleRates]  # before any recalibration, which these rows' outcomes say nothing of
    study: CutoffStudy
    swap_sets: dict[str, list[SwapSet]]  # by benchmark, at the present cut-off
    back_test: BackTest | None  # of the grades, on the test rows


@dataclass(frozen=True)
class RegistryStatus:
    """The model's place in the registry."""

    version: int | None  # None for a search as it was found
    champion: int | None
    history: list[Move]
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
    def gates(self) -> list[Gate]:
        return [Gate(**gate) for gate in self.promotion.gates] if self.promotion else self.preview


@dataclass(frozen=True)
class DocumentData:
    name: str
    written: str  # when, and by whom
    notes: str  # the author's, in Markdown
    summary: SearchSummary
    model: StoredModel  # with its version's policy
    origin: Origin
    standing: RegistryStatus
    comparison: Comparison  # of its split, with every row contrasted to this model
    test_bands: Bands | None  # with several classes: how often the likeliest class is right
    decisions: DecisionAnalysis | None
    audit: Audit | None
    monitoring: pd.DataFrame  # a row for each monitoring run of any version of its search
    looks: list[TestSetUse]
    repeats: list[PastRepeat]

    @property
    def label(self) -> str:
        """As the ranking has it."""
        return next(row.label for row in self.comparison.rows if row.summary is self.summary)

    @property
    def has_test_sample_of_its_own(self) -> bool:
        """Whether the test rows are anything but a random draw from the training rows' file."""
        data = self.origin.config.data
        return bool(data.time or data.test)

    @property
    def own_monitoring(self) -> pd.DataFrame:
        if self.monitoring.empty:
            return self.monitoring
        return self.monitoring[self.monitoring["version"] == str(self.standing.version)]
