"""The result of `repeat`."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from ...display.blocks import Answer, Block, Table, Text
from ...display.result import Result
from ...errors import Refused
from ...validation.reproducibility import ReproducibilityResult
from .text import differences_table

_BRIEF_DIFFERENCES = 20


@dataclass(frozen=True, repr=False)
class RepeatResult(Result):
    """Whether a search gave the same numbers again."""

    FIELDS = ("same", "same_data", "compared", "verdict", "notes", "differences")

    verdict: str
    _found: ReproducibilityResult | None  # None where the data differs, so that nothing was searched
    notes: list[str]  # what may explain a difference
    run_id: str | None = None  # of the record, unless the store is read-only

    @property
    def same_data(self) -> bool:
        return self._found is not None

    @property
    def same(self) -> bool:
        return self._found is not None and not self._found.differences

    @property
    def compared(self) -> int:
        """How many numbers were compared."""
        return self._found.compared if self._found else 0

    @property
    def differences(self) -> pd.DataFrame:
        return differences_table(self._found or ReproducibilityResult())

    def raise_if_failed(self) -> None:
        if not self.same:
            raise Refused(self.verdict, self)

    def blocks(self) -> Iterator[Block]:
        yield Table(self.differences, "Differences", brief_rows=_BRIEF_DIFFERENCES)
        yield from (Text(note, "warning") for note in self.notes)
        yield Answer("Result", self.verdict, "plain" if self.same else "error")
        if self.same_data:
            yield Answer("Record", f"run {self.run_id}" if self.run_id else "none, because the store is read-only")
