"""The result of `recalibrate`."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass

import pandas as pd

from ...display.blocks import Answer, Block, NextStep, Text
from ...display.result import Result
from ...errors import Refused
from ...report.gates import gates_table, how_to_override, review_steps, unjudged_text
from ...report.policy import change_answers, cutoff_blocks
from ...scoring.policy import Recalibration
from ...validation.gates import Gate, GateCode
from ...validation.policy.change import Change
from ...validation.policy.study import Cutoff

_FIXES = {
    GateCode.RANKING: "Check the outcomes and their labels. If they are right, search for a new model.",
    GateCode.ODDS_SHIFT: "Check that the outcomes are complete, and that the file is not a sample (data.sampled).",
    GateCode.IMPACT_RATIO: "Promote the champion with a looser cut-off first, or search for a fairer model.",
    GateCode.RELOAD: "Search again with search.fresh=true. Do not override this gate.",
}


@dataclass(frozen=True, repr=False)
class RecalibrationResult(Result):
    """The champion after a recalibration. Its log-odds are `slope` times those of the search, plus `shift`."""

    FIELDS = ("version", "already", "slope", "shift", "decisions_changed", "change", "gates", "verdict", "notes")

    name: str
    version: int | None  # None where it was refused
    already: bool  # the champion had this default rate, so nothing was changed
    notes: list[str]  # what the reader must know of the rows
    _recalibration: Recalibration
    _gates: list[Gate]
    _forced: bool
    _is_proposed: bool
    _is_pd: bool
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
    def change(self) -> dict[str, str | float] | None:
        """The approval rate and the mean PD before and after, on the same rows."""
        return self._change.numbers() if self._is_pd else None

    @property
    def gates(self) -> pd.DataFrame:
        """A row for each gate, with its code and result."""
        return pd.DataFrame(map(asdict, self._gates), columns=["name", "result", "figure", "limit", "evidence", "code"])

    @property
    def verdict(self) -> str:
        """The notes and the answer, as one paragraph."""
        return " ".join([*self.notes, *(f"{one.label}: {one.text.removesuffix('.')}." for one in self._answers())])

    @property
    def _refusing(self) -> list[Gate]:
        return [gate for gate in self._gates if gate.refuses]

    def raise_if_failed(self) -> None:
        """Raise `Refused` if the recalibration was refused."""
        if self.version is None:
            failed = "; ".join(f"{gate.name} ({gate.figure})" for gate in self._refusing)
            fix = _FIXES[self._refusing[0].code]
            raise Refused(f"Recalibration refused. Gates not passed: {failed}. {fix} {how_to_override()}", self)

    def blocks(self) -> Iterator[Block]:
        yield from (Text(note, "warning") for note in self.notes)
        if not self.already:
            yield gates_table(self._gates)
        if self.version is not None and not self.already:
            yield Text(f"The log-odds are now {self.slope:.3f} times those of the search, {self.shift:+.3f}.")
            yield from cutoff_blocks(self._cutoff)
            if self._lowest_approved and not self._cutoff:
                yield Text(f"The scorecard keeps its points, and {self._lowest_approved} or more are now approved.")
            yield from review_steps(self.name, has_champion=True) if self._is_proposed else self._next_steps()
        yield from self._answers()
        if self.version is None:
            yield Answer("Fix first", _FIXES[self._refusing[0].code])
            yield Answer("Next", f"Recalibrate again after the fix. {how_to_override()}")

    def _next_steps(self) -> Iterator[NextStep]:
        if self._is_pd:
            yield NextStep(["cutoff", self.name, "FILE"], "review the cut-off on recent outcomes")
        yield NextStep(["rollback", self.name], "undo this")

    def _answers(self) -> Iterator[Answer]:
        if self.already:
            yield Answer("Champion", f"version {self.version} already has that rate, so nothing was changed")
            return
        if self.version is None:
            failed = ", ".join(gate.name for gate in self._refusing)
            refused = f"The recalibration was refused, and nothing was changed. Gates not passed: {failed}."
            yield Answer("Result", refused, "error")
        else:
            done = f"version {self.version}, recalibrated to {self._recalibration.basis}"
            unjudged = unjudged_text(self._gates)
            yield Answer(
                "Challenger" if self._is_proposed else "Champion",
                f"{done}{', by force' if self._forced else ''}{unjudged and '.'}{unjudged}",
            )
        if self._is_pd:
            yield from change_answers(self._change)
        else:
            means = "from {:.2%} to {:.2%}".format(*self._change.mean_probability)
            yield Answer("Mean probability", f"{means}, on {self._change.name}")
            yield Answer("Predictions", f"{self._change.decisions:,} of {self._change.rows:,} change")
