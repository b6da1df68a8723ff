"""Scoring a file with the champion, a chunk at a time."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from ..errors import UserError
from ..export.files import TABLE_WRITERS, whole_or_nothing
from .champion import Champion


@dataclass
class Tally:
    rows: int = 0
    flagged: int = 0
    flags: Counter[str] = field(default_factory=Counter)
    renamed: list[str] = field(default_factory=list)


def predict_file(champion: Champion, source: Path, destination: Path, strict: bool, **options: Any) -> Tally:
    tally = Tally()

    def scored() -> Iterator[pd.DataFrame]:
        for rows in champion.read(source):
            added = champion.model.predict(rows, flags=True, **options)
            flags = added["flags"][added["flags"] != ""]
            if strict and len(flags):
                row = tally.rows + rows.index.get_loc(flags.index[0]) + 1
                raise UserError(
                    f"Data row {row} is flagged ({flags.iloc[0]}). Mend it, or leave out --strict. Nothing was written."
                )
            tally.rows += len(rows)
            tally.flagged += len(flags)
            tally.flags.update(note for flag in flags for note in flag.split("; "))
            tally.renamed = [name for name in rows.columns if name in added.columns]
            yield pd.concat([rows.rename(columns={name: f"{name} (input)" for name in tally.renamed}), added], axis=1)

    with whole_or_nothing(destination) as draft:
        TABLE_WRITERS[destination.suffix.lower()](draft, scored())
    return tally
