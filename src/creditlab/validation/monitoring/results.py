"""The codes and the results of the monitoring checks."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal

import numpy as np
import pandas as pd

from ...data.later.booking import Booking
from ...metrics.rates import OverallCalibration
from ...metrics.significance import Estimate
from ..level import LevelCheck
from ..policy.final_decisions import FinalDecisions
from ..policy.grades import BackTest

SCORE = "(score)"
PeriodResult = Literal["passed", "passed in part", "stability only", "too few rows", "FAILED"]


class CheckCode(StrEnum):
    """Identifies a monitoring check in results and in MLflow. Names may be reworded, but codes never change."""

    PSI = "psi"
    MISSING_CHANGE = "missing_change"
    UNSEEN_SHARE = "unseen_share"
    OUT_OF_RANGE = "out_of_range"
    PERFORMANCE_DROP = "performance_drop"
    ODDS_RATIO = "odds_ratio"
    RATE_GAP = "rate_gap"
    LEVEL_GAP = "level_gap"


STABILITY_CHECKS = (CheckCode.PSI, CheckCode.MISSING_CHANGE, CheckCode.UNSEEN_SHARE, CheckCode.OUT_OF_RANGE)
CALIBRATION_CHECKS = (CheckCode.ODDS_RATIO, CheckCode.RATE_GAP, CheckCode.LEVEL_GAP)


@dataclass(frozen=True)
class CheckResult:
    """One check of one subject: the score, a feature, a metric, a band of the score, or all the rows."""

    check: CheckCode
    subject: str
    value: float
    limit: float  # the configured limit, raised to allow for sampling error
    period: str | None = None  # None for the whole file, and "FIRST to LAST" for the latest periods together

    @property
    def failed(self) -> bool:
        return bool(self.value > self.limit)

    @property
    def excess(self) -> float:
        return self.value - self.limit


@dataclass(frozen=True)
class Rates:
    """The predicted and the observed event rate of some rows."""

    predicted: float  # the mean probability
    observed: Estimate


@dataclass(frozen=True)
class OutcomeChecks:
    """The performance and calibration of the model on the rows that have an outcome."""

    rows: int
    performance: Estimate  # of the headline metric
    validated: Estimate
    readings: list[CheckResult]
    level: OverallCalibration | None = None
    rates: Rates | None = None
    bands: pd.DataFrame | None = None
    grades: BackTest | None = None
    means: LevelCheck | None = None  # for amounts and times to an event
    not_judged: list[str] = field(default_factory=list)  # each says what the check would need
    has_fallen: bool = (
        False  # the performance is materially worse at the 95% level, which may still be within its limit
    )

    @property
    def level_check(self) -> CheckCode:
        """The check of the mean prediction that applies to these outcomes."""
        return CheckCode.ODDS_RATIO if self.rates else CheckCode.LEVEL_GAP

    @property
    def mean_outcomes(self) -> tuple[float, float]:
        """The observed and the predicted mean: rates, amounts, or events in a row."""
        if self.rates:
            return self.rates.observed.value, self.rates.predicted
        assert self.means is not None
        return self.means.observed, self.means.predicted

    @property
    def is_underpredicted(self) -> bool:
        observed, predicted = self.mean_outcomes
        return observed > predicted

    def reading(self, code: CheckCode) -> CheckResult | None:
        """Return the check with this code that is furthest over its limit, or None if it was not judged."""
        return max((one for one in self.readings if one.check == code), key=lambda one: one.excess, default=None)


@dataclass(frozen=True)
class Decisions:
    """The approval rate and the mean PD of some rows. Neither needs outcomes."""

    approval_rate: float | None  # None where the rows are booked loans only
    predicted: float  # the mean probability; where only the approved get outcomes, theirs


@dataclass(frozen=True)
class Period:
    """The checks of one period."""

    name: str
    rows: int
    share: float  # of the population in the file
    with_outcome: float  # the share of its rows
    awaits_outcomes: bool
    too_few_rows: bool
    stability: list[CheckResult]  # the score's PSI first
    decisions: Decisions | None
    outcomes: OutcomeChecks | None  # None while they are incomplete

    @property
    def readings(self) -> list[CheckResult]:
        """The checks that count towards the result. A period with too few rows has none."""
        if self.too_few_rows:
            return []
        return self.stability + (self.outcomes.readings if self.outcomes else [])

    @property
    def failures(self) -> list[CheckResult]:
        return [one for one in self.readings if one.failed]

    @property
    def result(self) -> PeriodResult:
        if self.too_few_rows:
            return "too few rows"
        if self.failures:
            return "FAILED"
        if self.outcomes is None or not self.outcomes.readings:
            return "stability only"
        return "passed in part" if self.outcomes.not_judged else "passed"


def span_name(periods: Sequence[str]) -> str:
    """Name consecutive periods by the first and the last."""
    return periods[0] if len(periods) == 1 else f"{periods[0]} to {periods[-1]}"


@dataclass(frozen=True)
class LatestPeriods:
    """The latest periods that have outcomes, checked together for their performance, their level or both."""

    periods: list[str]
    rows: int
    outcomes: OutcomeChecks

    @property
    def name(self) -> str:
        return span_name(self.periods)


@dataclass(frozen=True)
class Trend:
    """A gap in each period that has outcomes, which is zero for a sound model."""

    periods: list[str]  # earliest first
    gaps: np.ndarray
    precision: np.ndarray  # 1 / the variance of each gap
    is_one_sided: bool = False  # only a positive gap is a fault

    def strength(self, span: Sequence[str]) -> float:
        """Return the chi-square statistic for a common gap in these consecutive periods."""
        start = self.periods.index(span[0])
        gaps, precision = (values[start : start + len(span)] for values in (self.gaps, self.precision))
        total = float(gaps @ precision)
        return 0.0 if total == 0 or (self.is_one_sided and total < 0) else total**2 / float(precision.sum())

    def strongest_span(self) -> list[str]:
        """Return the consecutive periods in which a gap is most evident."""
        count = len(self.periods)
        spans = (self.periods[start:stop] for start in range(count) for stop in range(start + 1, count + 1))
        return max(spans, key=self.strength)


@dataclass(frozen=True)
class Monitoring:
    """The checks of a whole file and of its periods."""

    rows: int
    stability: list[CheckResult]
    columns: pd.DataFrame
    score_shares: pd.DataFrame
    outcomes: OutcomeChecks | None
    rows_needed: int  # with fewer rows, the result is never a pass
    notes: list[str]  # warnings about the rows
    groups: pd.DataFrame = field(default_factory=pd.DataFrame)  # impact ratios, where the rows have protected columns
    decisions: Decisions | None = None
    decisions_before: Decisions | None = None  # on the test set, or else in cross-validation
    final_decisions: FinalDecisions | None = None  # of the whole policy
    periods: list[Period] = field(default_factory=list)  # earliest first
    weighted: bool = False
    of_training_rows: bool = False  # a pass then says nothing about new applicants
    booking: Booking | None = None  # if only the approved have outcomes
    is_over_time: bool = False  # the periods follow each other, which regions or channels do not
    trends: dict[CheckCode, Trend] = field(default_factory=dict)
    latest: list[LatestPeriods] = field(default_factory=list)

    @property
    def approval_rates(self) -> tuple[float, float] | None:
        """The approval rate at validation and now, if the rows show it."""
        before, now = (one.approval_rate if one else None for one in (self.decisions_before, self.decisions))
        return None if before is None or now is None else (before, now)

    @property
    def readings(self) -> list[CheckResult]:
        """The checks of the whole file, followed by those of each period and of the latest periods together."""
        whole = self.stability + (self.outcomes.readings if self.outcomes else [])
        each = [one for period in self.periods for one in period.readings]
        return whole + each + [one for latest in self.latest for one in latest.outcomes.readings]

    def periods_of(self, readings: list[CheckResult]) -> list[str]:
        """Return the single periods that these checks are of, earliest first."""
        names = {one.period for one in readings}
        return [period.name for period in self.periods if period.name in names]

    def outcomes_of(self, reading: CheckResult) -> OutcomeChecks:
        """Return the outcomes on which one of the checks that need them was made."""
        parts = [self.outcomes, *(one.outcomes for one in self.periods), *(one.outcomes for one in self.latest)]
        return next(part for part in parts if part and reading in part.readings)

    @property
    def failures(self) -> list[CheckResult]:
        return [one for one in self.readings if one.failed]

    @property
    def too_few_rows(self) -> bool:
        return self.rows < self.rows_needed

    @property
    def passed(self) -> bool:
        return not (self.failures or self.too_few_rows)
