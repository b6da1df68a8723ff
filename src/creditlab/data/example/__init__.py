"""The files of `creditlab example`: a synthetic loan book, and what a lender would have beside it."""

from dataclasses import dataclass
from importlib.resources import files

import pandas as pd

from .book import make_book


@dataclass(frozen=True)
class ExampleFile:
    name: str  # relative to the example's folder
    about: str
    content: bytes


def example_files() -> list[ExampleFile]:
    book = make_book()
    return [
        _table("loans.csv", "loans from 2024: all bad loans, and a sample of the good", book.development),
        _table("later.csv", "loans from the next six months, sampled the same way", book.later),
        _table("recent.csv", "loans from the nine months after that; no outcomes yet for the last three", book.recent),
        _table("applicants.csv", "new applications to score", book.applicants),
        _shipped("scale.csv", "a master scale of risk grades"),
        _shipped("reasons.csv", "decline reasons, worded for customers"),
        _shipped("notes.md", "the author's notes for the development document"),
        _shipped("conf/data/loans.yaml", "the role of each column, for data=loans"),
    ]


def _table(name: str, about: str, rows: pd.DataFrame) -> ExampleFile:
    return ExampleFile(name, f"{len(rows):,} {about}", rows.to_csv(index=False, lineterminator="\n").encode())


def _shipped(name: str, about: str) -> ExampleFile:
    return ExampleFile(name, about, (files(__package__) / "files" / name).read_bytes())
