"""A picture, a table or a text that a run keeps and the report shows."""

from dataclasses import dataclass

import pandas as pd

from ...export.tables.spreadsheets import to_csv


@dataclass(frozen=True)
class Artifact:
    file: str  # within the run's artifacts; its extension says what it is
    title: str
    content: bytes
    note: str = ""


def table(name: str, title: str, frame: pd.DataFrame, note: str = "") -> Artifact:
    return Artifact(f"{name}.csv", title, to_csv(frame), note)
