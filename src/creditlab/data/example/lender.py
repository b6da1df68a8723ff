"""A simulated lender, which knows the true risk of every applicant and shows only what a real lender would hold."""

from dataclasses import dataclass, replace
from functools import cache
from typing import Self

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import expit

from .applicants import draw_applicants
from .events import Event
from .risk import present_score, true_log_odds

HORIZON_MONTHS = 12  # a loan that has not defaulted by then is good
FIRST_DEFAULT_MONTH = 3  # a default is three missed payments
_DAYS_IN_MONTH = 365 / 12
_REFERENCE_APPLICANTS = 100_000


@dataclass(frozen=True)
class OldPolicy:
    """Underwriters approve the share `approve`, by the present score and by an impression that is in no file.

    The impression is real information: one standard deviation of it adds `hidden_effect` to the log-odds of default.
    """

    approve: float = 0.7
    hidden_effect: float = 0.5

    def approves(self, scores: pd.Series, impression: np.ndarray) -> np.ndarray:
        merit = scores.to_numpy() - 40 * self.hidden_effect * impression  # 40 points are one unit of log-odds
        return np.asarray(merit >= np.quantile(merit, 1 - self.approve))


@dataclass(frozen=True)
class Applications:
    """Applications in order of date. `rows` is what the lender recorded; each array has one value for each row."""

    rows: pd.DataFrame
    true_pd: np.ndarray
    bad: np.ndarray  # whether the loan defaults within the horizon, or would have if it had been approved
    known_on: np.ndarray  # the day of the default, or the end of the horizon
    approved: np.ndarray

    def decided(self, approved: np.ndarray | pd.Series) -> Self:
        """Return the same applications under other decisions, such as a model's."""
        return replace(self, approved=np.asarray(approved, dtype=bool))

    def seen_on(self, day: str) -> pd.DataFrame:
        """Return the applications made by `day`, with a `default` that is blank for the declined and for open loans.

        The index gives each row's position in the arrays.
        """
        known = self.approved & (self.known_on <= np.datetime64(day))
        return self.rows.assign(default=self._outcomes().where(known))[self.rows["applied"] <= day]

    def booked_on(self, day: str) -> pd.DataFrame:
        """Return the approved rows of `seen_on`."""
        seen = self.seen_on(day)
        return seen[self.approved[seen.index]]

    def with_every_outcome(self) -> pd.DataFrame:
        """Return the rows with the outcomes that no real lender has: those of the declined and of open loans too."""
        return self.rows.assign(default=self._outcomes())

    def _outcomes(self) -> pd.Series:
        return pd.Series(np.where(self.bad, "bad", "good"))


@dataclass(frozen=True)
class Lender:
    """A lender whose applicants, the declined included, default at `default_rate` until an event changes that.

    Without a rate, about one in twenty defaults. Without an old policy, everyone is approved.
    """

    default_rate: float | None = None
    old_policy: OldPolicy | None = None
    events: tuple[Event, ...] = ()

    def draw(
        self, rng: np.random.Generator, count: int, first_day: str = "2024-01-01", last_day: str = "2024-12-31"
    ) -> Applications:
        """Draw `count` applications, spread evenly from `first_day` to `last_day`."""
        rows = draw_applicants(rng, count)
        rows.insert(0, "applied", np.sort(rng.choice(pd.date_range(first_day, last_day), count)))
        for event in self.events:
            rows = event.change_applicants(rng, rows)

        # A stream of its own leaves the other draws the same with and without an old policy.
        impression = rng.spawn(1)[0].normal(size=count)
        true_pd = self._true_pd(rows, impression)
        luck = rng.random(count)
        rows["present_score"] = present_score(rng, rows)
        approved = (
            self.old_policy.approves(rows["present_score"], impression)
            if self.old_policy
            else np.ones(count, dtype=bool)
        )

        for event in self.events:
            rows = event.change_records(rows)
        return Applications(rows, true_pd, luck < true_pd, _known_on(rows["applied"], luck / true_pd), approved)

    def _true_pd(self, rows: pd.DataFrame, impression: np.ndarray) -> np.ndarray:
        hidden_effect = self.old_policy.hidden_effect if self.old_policy else 0.0
        shift = 0.0 if self.default_rate is None else _shift_to(self.default_rate, hidden_effect)
        of_events = sum(event.extra_log_odds(rows) for event in self.events)
        return np.asarray(expit(true_log_odds(rows).to_numpy() + shift + hidden_effect * impression + of_events))


def _known_on(applied: pd.Series, luck_over_pd: np.ndarray) -> np.ndarray:
    """Return the day on which each outcome is known. For defaults the ratio is uniform, so they spread evenly."""
    months = FIRST_DEFAULT_MONTH + (HORIZON_MONTHS - FIRST_DEFAULT_MONTH) * np.minimum(luck_over_pd, 1)
    return np.asarray(applied.to_numpy() + np.round(months * _DAYS_IN_MONTH).astype("timedelta64[D]"))


@cache
def _shift_to(default_rate: float, hidden_effect: float) -> float:
    """Return the shift of the log-odds that gives the population this default rate, to within about 1% of it."""
    rng = np.random.default_rng(0)
    log_odds = true_log_odds(draw_applicants(rng, _REFERENCE_APPLICANTS)).to_numpy()
    log_odds = log_odds + hidden_effect * rng.normal(size=len(log_odds))
    return float(brentq(lambda shift: expit(log_odds + shift).mean() - default_rate, -20, 20))
