"""What monitoring finds."""

from dataclasses import dataclass, field

import pandas as pd

from ...metrics.rates import Level
from ...metrics.significance import Estimate
from ..policy.grades import BackTest

SCORE = "(score)"


@dataclass(frozen=True)
class Reading:
    check: str
    subject: str
    value: float
    limit: float  # the configured one, raised by what chance allows at this sample size

    @property
    def failed(self) -> bool:
        return bool(self.value > self.limit)


@dataclass(frozen=True)
class Outcomes:
    """How the model did on the rows that have an outcome."""

    rows: int
    performance: Estimate  # of the headline metric
    validated: Estimate
    readings: list[Reading]
    level: Level | None = None
    bands: pd.DataFrame | None = None
    grades: BackTest | None = None
    not_judged: list[str] = field(default_factory=list)  # each with what is needed


@dataclass(frozen=True)
class Monitoring:
    rows: int
    stability: list[Reading]
    columns: pd.DataFrame
    score_shares: pd.DataFrame
    outcomes: Outcomes | None
    rows_needed: int  # for an all-clear to mean anything
    notes: list[str]  # what the reader must know of the file
    groups: pd.DataFrame = field(default_factory=pd.DataFrame)  # approval ratios, where the rows have protected columns

    @property
    def readings(self) -> list[Reading]:
        return self.stability + (self.outcomes.readings if self.outcomes else [])

    @property
    def failures(self) -> list[Reading]:
        return [reading for reading in self.readings if reading.failed]

    @property
    def too_few_rows(self) -> bool:
        return self.rows < self.rows_needed

    @property
    def passed(self) -> bool:
        return not (self.failures or self.too_few_rows)
