"""The simulated lender's loans month by month, in an economy that moves their defaults, prepayments and losses."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from .lender import FIRST_DEFAULT_MONTH, Lender

# Months are counted from January 2017. The lender's records start two years later, so older loans enter late.
FIRST_RECORDED, NOW = 24, 108
_FEATURES = ["purpose", "housing", "savings", "debt_ratio", "present_score"]
_LONGEST_TERM = 60
# Each scenario's weight, and its highest unemployment.
SCENARIOS = {"base": (0.5, 5.0), "upturn": (0.2, 4.0), "downturn": (0.3, 8.5)}


def past_unemployment() -> np.ndarray:
    """Return the rate in each month until now, with one recession."""
    return np.interp(np.arange(NOW), [0, 38, 46, 56, 74, 92, NOW], [5.5, 4.5, 9.0, 8.0, 5.0, 3.8, 5.0]).round(1)


def future_unemployment(scenario: str) -> np.ndarray:
    """Return the rate in each coming month: it moves for half a year, stays for one, and then returns."""
    peak = SCENARIOS[scenario][1]
    return np.interp(np.arange(_LONGEST_TERM), [0, 6, 18, 36], [5.0, peak, peak, 5.0]).round(1)


@dataclass(frozen=True)
class Portfolio:
    """Loans, with the month before each one's first and with its true risk."""

    rows: pd.DataFrame
    start: np.ndarray
    risk: np.ndarray  # the monthly log-odds of default at their highest, when unemployment is 5

    @classmethod
    def draw(cls, rng: np.random.Generator, count: int, default_rate: float | None = None) -> "Portfolio":
        drawn = Lender(default_rate).draw(rng, count)
        rows = drawn.rows[["amount", "term", *_FEATURES]]
        rate = (0.06 + 0.0005 * (720 - rows["present_score"]).clip(lower=0)).round(4)
        rows = rows.assign(rate=rate).set_axis([f"L{900_001 + n}" for n in range(count)]).rename_axis("loan_id")
        return cls(rows, rng.integers(-1, NOW - 1, count), logit(drawn.true_pd / 8))

    def follow(self, rng: np.random.Generator, unemployment: np.ndarray, first: int = 0) -> pd.DataFrame:
        """Return a row for each loan and month from `first`, until the loan ends or `unemployment` does.

        `balance` is what is owed at the start of the month, and `lgd` is the share of it that a default loses.
        """
        months = first + np.arange(len(unemployment))
        age, strain = months - self.start[:, None], unemployment - 5
        in_term = (age >= 1) & (age <= self.rows[["term"]].to_numpy())
        seasoning = -0.6 * np.log(np.maximum(age, 1) / 10) ** 2
        default = expit(self.risk[:, None] + seasoning + 0.2 * strain) * (age >= FIRST_DEFAULT_MONTH)
        prepayment = 0.02 * (1 - np.exp(-np.maximum(age, 0) / 8)) * np.exp(-0.1 * strain)
        luck = np.where(in_term, rng.random(age.shape), 1)
        ends = luck < default + prepayment
        loan, month = np.nonzero(in_term & (np.cumsum(ends, axis=1) - ends == 0))
        status = np.select([(luck < default)[loan, month], ends[loan, month]], ["default", "prepaid"], "open")
        rows = self.rows.iloc[loan].reset_index()
        rows = rows.assign(month=months[month], months_on_book=age[loan, month], unemployment=unemployment[month])
        rows = rows.assign(balance=_balance(rows, rows["months_on_book"] - 1), status=status)
        return rows.assign(lgd=_loss_given_default(rng, rows[status == "default"]))

    def losses(self, rng: np.random.Generator, unemployment: np.ndarray) -> pd.Series:
        """Return the present value of what each loan loses in the coming months, in one draw of the future."""
        rows = self.follow(rng, unemployment, NOW)
        lost = rows["balance"] * rows["lgd"] * (1 + rows["rate"]) ** (-(rows["month"] - NOW + 1) / 12)
        return lost.groupby(rows["loan_id"]).sum()

    def open_after(self, history: pd.DataFrame) -> "Portfolio":
        """Return the loans that are still running at the end of `history`."""
        last = history.query("month == month.max() and status == 'open' and months_on_book < term")
        kept = self.rows.index.isin(last["loan_id"])
        return Portfolio(self.rows[kept], self.start[kept], self.risk[kept])

    def book(self) -> pd.DataFrame:
        """Return the loans as they stand now."""
        rows = self.rows.reset_index().assign(months_on_book=NOW - 1 - self.start)
        age = rows["months_on_book"]
        return rows.assign(months_left=rows["term"] - age, balance=_balance(rows, age))


def _balance(rows: pd.DataFrame, payments: pd.Series) -> pd.Series:
    growth = (1 + rows["rate"]) ** (1 / 12)
    whole = growth ** rows["term"]
    return (rows["amount"] * (whole - growth**payments) / (whole - 1)).round(2)


def _loss_given_default(rng: np.random.Generator, rows: pd.DataFrame) -> pd.Series:
    """Some defaults cure and lose nothing. Owners cure more often, and everyone loses more in a recession."""
    strain, owns = rows["unemployment"] - 5, rows["housing"] == "owner"
    is_cured = rng.random(len(rows)) < expit(-2 + 2 * owns - 0.2 * strain)
    mean = expit(1 + 0.1 * strain - 1.3 * rows["savings"].isin(["medium", "large"]))
    return pd.Series(rng.beta(5 * mean, 5 * (1 - mean)).round(3) * ~is_cured, rows.index)


def loss_tables(seed: int = 0, loans: int = 6_000) -> dict[str, pd.DataFrame]:
    """Return what a lender would have for an expected loss, by name."""
    rng = np.random.default_rng([seed, 2])
    portfolio = Portfolio.draw(rng, loans)
    history = portfolio.follow(rng, past_unemployment())
    book = portfolio.open_after(history).book()
    behind = rng.choice([0, 30, 60, 90], len(book), p=[0.93, 0.04, 0.015, 0.015])
    return recorded_tables(history) | {"open_loans": book.assign(days_past_due=behind), "scenarios": scenario_table()}


def recorded_tables(history: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Return the loan-month table and the table of defaults."""
    rows, features = history[history["month"] >= FIRST_RECORDED], ["loan_id", *_FEATURES, "unemployment"]
    return {
        "loan_months": rows[[*features, "months_on_book", "status"]],
        "defaults": rows.loc[rows["status"] == "default", [*features, "lgd"]],
    }


def scenario_table() -> pd.DataFrame:
    periods = np.arange(1, _LONGEST_TERM + 1)
    return pd.concat(
        pd.DataFrame({"scenario": name, "weight": weight, "period": periods, "unemployment": future_unemployment(name)})
        for name, (weight, _) in SCENARIOS.items()
    )
