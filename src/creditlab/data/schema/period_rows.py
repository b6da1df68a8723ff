"""A time to default as a table with a row for each loan and period, whose features may change from row to row."""

import numpy as np
import pandas as pd

from ...config import DataConfig
from ...display.formats import counted
from ...errors import UserError
from ...prepare.sample import CENSORED
from ...scoring.columns import Column
from ...scoring.values import name_key

_MOST_STEPS = 0.8  # a history may lack some periods
_LEAST_HISTORIES = 5


def loan_of_period_rows(frame: pd.DataFrame, time: Column, data: DataConfig) -> str | None:
    """Return `data.id` or else `data.group`, if the rows that share its values count up in steps of one period."""
    if any(name_key(entry.partition(":")[0]) == name_key("period_rows") for entry in data.accept):
        return None  # the user says that they are separate loans
    ages = pd.Series(time.read(frame[time.name])[0])
    for name in filter(None, (data.id, data.group)):
        loans = pd.Series(pd.factorize(frame[name])[0])
        steps = ages.sort_values().groupby(loans).diff().dropna()
        if len(steps) >= len(frame) / 3 and (steps == 1).mean() >= _MOST_STEPS:
            return name
    return None


def rows_at_risk(loans: pd.Series, ages: np.ndarray, ends: np.ndarray, notes: list[str]) -> np.ndarray:
    """Return the mask of the rows up to each loan's first exit. `ends` says how each row's period ended."""
    if loans.isna().any():
        raise UserError(f"'{loans.name}' is blank in {counted(int(loans.isna().sum()), 'row')}. Name every row's loan.")
    rows = pd.DataFrame({"loan": pd.factorize(loans)[0], "age": ages, "exit": np.where(ends == CENSORED, np.inf, ages)})
    if (repeated := rows.duplicated(["loan", "age"]).to_numpy()).any():
        raise UserError(
            f"The loan '{loans.iloc[repeated.argmax()]}' has two rows at age {ages[repeated.argmax()]:g}. "
            "Keep one row for each loan and period, and name the loan's own column in data.id."
        )
    by_loan = rows.groupby("loan").agg(first=("age", "min"), last=("age", "max"), exit=("exit", "min"))
    ended = by_loan[(by_loan["exit"] < np.inf) & (by_loan["first"] < by_loan["last"])]
    if len(ended) >= _LEAST_HISTORIES and (ended["exit"] == ended["first"]).mean() > _MOST_STEPS:
        raise UserError(
            "Nearly every loan that ends has that outcome from its first row, so the rows seem to hold its final "
            "outcome. Give the outcome only in the period in which it happened, and mark earlier rows as open."
        )
    kept = ages <= by_loan["exit"].to_numpy()[rows["loan"]]
    if not kept.all():
        notes.append(f"Left out {counted(int((~kept).sum()), 'row')} after a loan's first default or other exit.")
    return kept
