"""All that the terminal, the page and a notebook tell of one monitoring run."""

from dataclasses import dataclass

import pandas as pd

from ...scoring.policy import Recalibration
from ...validation.monitoring import CheckResult, Monitoring
from ...validation.monitoring.diagnosis import Diagnosis
from ...validation.summary import SearchSummary


@dataclass(frozen=True)
class MonitoringReport:
    name: str
    source: str
    version: int
    summary: SearchSummary
    recalibration: Recalibration | None
    result: Monitoring
    diagnosis: Diagnosis
    history: pd.DataFrame  # the earlier runs

    @property
    def headline(self) -> str:
        return self.summary.task.headline

    def failures(self, *checks: str) -> list[CheckResult]:
        return [reading for reading in self.result.failures if reading.check in checks]

    def judged(self, check: str) -> bool:
        return any(reading.check == check for reading in self.result.readings)
