"""The files of `creditlab example`: a synthetic loan book, and what a lender would have beside it."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import pandas as pd

from .book import make_book, make_raw_book
from .lifetimes import loss_tables


@dataclass(frozen=True)
class ExampleFile:
    name: str  # relative to the example's folder
    about: str
    content: bytes


@cache
def example_files() -> list[ExampleFile]:
    book, raw, losses = make_book(), make_raw_book(), loss_tables()
    return [
        _table("raw/applications.csv", "applications from January 2024 to June 2025", raw["applications"]),
        _table("raw/recent.csv", "applications from the nine months after that", raw["recent"]),
        _table("raw/today.csv", "new applications", raw["today"]),
        _table("raw/customers.csv", "customers", raw["customers"]),
        _table("raw/earlier_loans.csv", "other loans of those customers", raw["earlier_loans"]),
        _table("raw/performance.csv", "loan-months, with arrears and balance", raw["performance"]),
        _shipped("recipe.yaml", "how to build a sample from those tables"),
        _shipped("conf/data/book.yaml", "the formulas and roles of that sample's columns, for data=book"),
        _table(
            "loans.csv", "loans from 2024 as a finished table: all bad ones, and a sample of the good", book.development
        ),
        _table("later.csv", "loans from the next six months, sampled the same way", book.later),
        _table("recent.csv", "loans from the nine months after that; no outcomes yet for the last three", book.recent),
        _table("applicants.csv", "new applications to score", book.applicants),
        _shipped("scale.csv", "a master scale of risk grades"),
        _shipped("reasons.csv", "decline reasons, worded for customers"),
        _shipped("notes.md", "the author's notes for the development document"),
        _shipped("conf/data/loans.yaml", "the role of each column of loans.csv, for data=loans"),
        _table("losses/loan_months.csv", "loan-months through a recession, with prepayments", losses["loan_months"]),
        _table("losses/defaults.csv", "defaults among them, with the share that was lost", losses["defaults"]),
        _table("losses/open_loans.csv", "loans that are still open", losses["open_loans"]),
        _table("losses/scenarios.csv", "months of unemployment, in three scenarios", losses["scenarios"]),
    ]


def _table(name: str, about: str, rows: pd.DataFrame) -> ExampleFile:
    return ExampleFile(name, f"{len(rows):,} {about}", rows.to_csv(index=False, lineterminator="\n").encode())


def _shipped(name: str, about: str) -> ExampleFile:
    return ExampleFile(name, about, (files(__package__) / "files" / name).read_bytes())
