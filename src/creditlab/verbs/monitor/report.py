"""The data that describes one monitoring run."""

from dataclasses import dataclass
from datetime import date

import pandas as pd

from ...scoring.policy import Recalibration
from ...validation.monitoring import SCORE, CheckCode, CheckResult, Monitoring
from ...validation.monitoring.diagnosis import Diagnosis
from ...validation.summary import SearchSummary
from .commands import Commands, RecalibrationCommand


@dataclass(frozen=True)
class MonitoringReport:
    """What was monitored and what was found. The sentences, tables and charts are all made from this."""

    name: str
    source: str  # the name of the monitored file or query
    day: date
    version: int | None  # None for a search's own model
    summary: SearchSummary
    recalibration: Recalibration | None
    result: Monitoring
    diagnosis: Diagnosis
    notes: list[str]  # warnings about the monitored rows
    history: pd.DataFrame  # the earlier monitoring runs
    commands: Commands
    recalibration_command: RecalibrationCommand | None  # for the diagnosis's proposal

    @property
    def title(self) -> str:
        return f"{self.name}: does the model still work?"

    @property
    def model_name(self) -> str:
        return f"version {self.version} ({self.summary.label})" if self.version else f"the search {self.summary.label}"

    @property
    def headline(self) -> str:
        return self.summary.task.headline

    @property
    def ordered_failures(self) -> list[CheckResult]:
        """The failed checks, with the features first and the bands of the score last."""
        codes = list(CheckCode)
        return sorted(self.result.failures, key=lambda one: (codes.index(one.check), one.subject == SCORE))

    def failures(self, *codes: CheckCode) -> list[CheckResult]:
        """Return the failed checks that have one of these codes."""
        return [failure for failure in self.result.failures if failure.check in codes]

    def judged(self, code: CheckCode) -> bool:
        """Return whether there was enough data for any check with this code."""
        return any(one.check == code for one in self.result.readings)
