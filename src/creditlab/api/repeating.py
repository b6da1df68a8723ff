"""Running a stored search again."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from ..composition import Composer
from ..composition.repetition import make_repetition
from ..verbs.repeat import function as repetition
from .display import Block, Shown, Table
from .inputs import Rows, Settings, data_keys, flattened
from .progress import shown_progress


@dataclass(frozen=True, repr=False)
class Repeated(Shown):
    """Whether a search gave the same numbers again."""

    same: bool
    same_data: bool  # if not, nothing was searched
    compared: int  # how many numbers
    differences: pd.DataFrame
    notes: list[str]  # what may explain a difference
    verdict: str

    def _heading(self) -> str:
        return self.verdict

    def _blocks(self) -> Iterator[Block]:
        yield from self.notes
        yield Table("Differences", self.differences)


def repeat(
    run: str,
    frame: Rows | None = None,
    *,
    test: Rows | None = None,
    settings: Settings = None,
    progress: bool | None = None,
) -> Repeated:
    """Repeat the search with this run id, and compare every number. One that was given a frame needs it again."""
    rows, keys = data_keys(frame, test)
    asked = make_repetition(Composer(), run, [*keys, *flattened(settings)])
    with shown_progress(progress) as shown:
        result = repetition.repeat(asked, shown, rows)
    return Repeated(
        same=result.same,
        same_data=result.same_data,
        compared=result.compared,
        differences=result.differences,
        notes=result.notes,
        verdict=result.verdict,
    )
