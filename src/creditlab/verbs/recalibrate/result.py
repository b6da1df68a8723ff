"""The result of `recalibrate`."""

from collections.abc import Iterator
from dataclasses import dataclass

from ...display.blocks import Answer, Block, NextStep, Text
from ...display.result import Result
from ...report.policy import cutoff_blocks
from ...scoring.policy import Recalibration
from ...validation.policy.recalibration import Change
from ...validation.policy.study import Cutoff


@dataclass(frozen=True, repr=False)
class RecalibrationResult(Result):
    """The champion after a recalibration. Its log-odds are `slope` times those of the search, plus `shift`."""

    FIELDS = ("version", "already", "slope", "shift", "decisions_changed", "verdict", "notes")

    name: str
    version: int
    already: bool  # the champion had this default rate, so nothing was changed
    notes: list[str]  # what the reader must know of the rows
    _recalibration: Recalibration
    _rows: str  # the name of the rows on which the change is measured
    _change: Change
    _cutoff: Cutoff | None  # only with later rows, since a given rate makes the search's own outcomes obsolete
    _lowest_approved: int | None  # where points decide

    @property
    def slope(self) -> float:
        return self._recalibration.slope

    @property
    def shift(self) -> float:
        return self._recalibration.shift

    @property
    def decisions_changed(self) -> int:
        return self._change.decisions

    @property
    def verdict(self) -> str:
        """The notes and the answer, as one paragraph."""
        return " ".join([*self.notes, *(f"{answer.label}: {answer.text}." for answer in self._answers())])

    def blocks(self) -> Iterator[Block]:
        yield from (Text(note, "warning") for note in self.notes)
        if not self.already:
            yield Text(f"The log-odds are now {self.slope:.3f} times those of the search, {self.shift:+.3f}.")
            yield from cutoff_blocks(self._cutoff)
            if self._lowest_approved and not self._cutoff:
                yield Text(f"The scorecard keeps its points, and {self._lowest_approved} or more are now approved.")
            yield NextStep(["cutoff", self.name, "FILE"], "review the cut-off on recent outcomes")
            yield NextStep(["rollback", self.name], "undo this")
        yield from self._answers()

    def _answers(self) -> Iterator[Answer]:
        if self.already:
            yield Answer("Champion", f"version {self.version} already has that default rate, so nothing was changed")
            return
        change = self._change
        yield Answer("Champion", f"version {self.version}, recalibrated to {self._recalibration.basis}")
        before, after = change.mean_probability
        yield Answer("Mean PD", f"from {before:.2%} to {after:.2%}, on {self._rows}")
        yield Answer("Approval rate", "from {:.1%} to {:.1%}, at the same cut-off".format(*change.approval_rate))
        yield Answer(
            "Decisions",
            f"{change.decisions:,} of {change.rows:,} change: {change.newly_declined:,} to a decline and "
            f"{change.newly_approved:,} to an approval",
        )
