"""What can happen to the simulated lender. Each event affects the applications made on or after its `start`."""

from dataclasses import dataclass

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Event:
    """An event changes the applicants, their risk or only how they are recorded. By default it changes nothing."""

    start: str

    def change_applicants(self, rng: np.random.Generator, rows: pd.DataFrame) -> pd.DataFrame:
        return rows

    def extra_log_odds(self, rows: pd.DataFrame) -> np.ndarray:
        return np.zeros(len(rows))

    def change_records(self, rows: pd.DataFrame) -> pd.DataFrame:
        return rows

    def affects(self, rows: pd.DataFrame) -> pd.Series:
        return rows["applied"] >= self.start


@dataclass(frozen=True)
class Downturn(Event):
    """The odds of default are multiplied by `odds`, for no reason that a column shows."""

    odds: float = 1.8

    def extra_log_odds(self, rows: pd.DataFrame) -> np.ndarray:
        return np.where(self.affects(rows), np.log(self.odds), 0)


@dataclass(frozen=True)
class NewChannel(Event):
    """A partner brings `share` of the applicants. They use their cards more, and are riskier for it."""

    share: float = 0.3

    def change_applicants(self, rng: np.random.Generator, rows: pd.DataFrame) -> pd.DataFrame:
        from_partner = self.affects(rows) & (rng.random(len(rows)) < self.share)
        return rows.assign(
            channel=rows["channel"].mask(from_partner, "partner"),
            card_use=rows["card_use"].mask(from_partner, (rows["card_use"] ** 0.2).round(2)),
        )


@dataclass(frozen=True)
class ChangedUnit(Event):
    """A feed multiplies a column by `factor`. The applicants and their risk stay the same."""

    column: str = "income"
    factor: float = 1 / 12

    def change_records(self, rows: pd.DataFrame) -> pd.DataFrame:
        return rows.assign(**{self.column: rows[self.column] * np.where(self.affects(rows), self.factor, 1)})


@dataclass(frozen=True)
class RenamedCode(Event):
    """A category gets a new name. The applicants and their risk stay the same."""

    column: str = "purpose"
    old: str = "consolidation"
    new: str = "refinance"

    def change_records(self, rows: pd.DataFrame) -> pd.DataFrame:
        renamed = self.affects(rows) & (rows[self.column] == self.old)
        return rows.assign(**{self.column: rows[self.column].mask(renamed, self.new)})
