"""The result of `cutoff`."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from ...display.blocks import Answer, Block, Heading, NextStep, Table, Text
from ...display.result import Result
from ...report.decisions import door_blocks, final_decision_blocks
from ...report.numbers import joined
from ...report.policy import (
    BASIS_OF_CHOICE,
    DOOR_HEADINGS,
    approval_text,
    back_test_blocks,
    cutoff_blocks,
    cutoff_rule,
    recommendation,
    swap_sentences,
    swap_table,
    whose_rates,
)
from ...validation.policy.cutoffs import thinned
from ...validation.policy.final_decisions import FinalDecisions
from ...validation.policy.grades import BackTest
from ...validation.policy.study import BOOKED_SHARE, CutoffStudy
from ..common.decision_fields import DecisionFields

_SHOWN_STEPS = 10


@dataclass(frozen=True, repr=False)
class CutoffResult(DecisionFields, Result):
    """What each cut-off of one model would do."""

    FIELDS = (
        *("label", "run_id", "version", "verdict", "notes", "recommended"),
        *("table", "swap_sets", "old_decisions", "decisions", "rules", "proposed_grades", "back_test"),
    )

    name: str
    label: str
    run_id: str
    version: int | None  # where the model is the champion, with its policy
    notes: list[str]  # what the reader must know of the rows
    proposed_grades: pd.DataFrame | None
    _description: str
    _approve_instead: float | None  # where a promotion of this search may keep the champion's recalibration
    _study: CutoffStudy
    _simpler: dict[str, str]  # for each rival model, the label of the simpler of the two
    _back_test: BackTest | None
    _final: FinalDecisions | None  # at the present cut-off
    _table_file: str | Path | None = None
    _grades_file: str | Path | None = None

    @property
    def table(self) -> pd.DataFrame:
        """A row for each cut-off, the strictest first."""
        table, door = self._study.table, self._study.door
        table = (table.join(door.scenarios) if door else table).reset_index(drop=True)
        return table.rename(columns={"approval_rate": BOOKED_SHARE}) if self._is_of_booked else table

    @property
    def _is_of_booked(self) -> bool:
        return self._study.present.approvals[0].is_of_booked

    @property
    def recommended(self) -> dict[str, float]:
        """The chosen row of the table, with the ends of each interval."""
        return self._study.recommended.numbers()

    @property
    def swap_sets(self) -> dict[str, pd.DataFrame]:
        """For each rival, who is approved by both models, by one, and by neither."""
        return {rival: swap_sets[0].cells for rival, swap_sets in self._study.swap_sets.items()}

    @property
    def old_decisions(self) -> pd.DataFrame | None:
        """The swap set of the chosen cut-off against the old decisions, if the search had declined applicants."""
        return self._study.recommended.old_decisions

    def _final_decisions(self) -> FinalDecisions | None:
        return self._final

    @property
    def back_test(self) -> pd.DataFrame | None:
        """The predicted and observed default rates of the proposed grades, or else of the champion's."""
        return self._back_test.table if self._back_test else None

    @property
    def verdict(self) -> str:
        """The recommendation and the swap sets, as one paragraph."""
        swaps = [sentence for rival in self.swap_sets for sentence in self._swap_sentences(rival)]
        return " ".join([*self.notes, *recommendation(self._study), whose_rates(self._study), *swaps])

    def _swap_sentences(self, rival: str) -> list[str]:
        return swap_sentences(self._study.swap_sets[rival], self.label, rival, self._simpler.get(rival))

    def blocks(self) -> Iterator[Block]:
        study = self._study
        approvals = study.recommended.approvals
        yield Heading(f"Cut-offs of {self._description}, on {approvals[0].rows}")
        yield from (Text(note, "warning") for note in self.notes)
        shown = thinned(study.table, _SHOWN_STEPS, study.chosen)
        share, row = ("booked loans kept", "loan") if self._is_of_booked else ("approval rate", "applicant")
        yield Table(
            shown.assign(mark=["< chosen" if index == study.chosen else "" for index in shown.index]),
            kinds=dict.fromkeys(["threshold", "approval_rate", "of_accepted", "of_declined", "bad_rate"], "share"),
            headings={"threshold": "approve PD under", "approval_rate": share, "bad_rate": "bad rate"}
            | {"profit": f"profit per {row}", "mark": ""}
            | (DOOR_HEADINGS if study.door else {}),
        )
        yield from cutoff_blocks(study.present, "Present cut-off")
        yield Text(whose_rates(study), "note")
        yield from door_blocks(study, study.recommended, "the chosen")
        yield from final_decision_blocks(self._final)
        for rival, swap_sets in study.swap_sets.items():
            yield swap_table(swap_sets[0], f"Swap set against {rival}, at the chosen approval rate")
            yield from map(Text, self._swap_sentences(rival))
        yield from back_test_blocks(self._back_test, f"Grades, on {approvals[-1].rows}")
        yield Answer("Cut-off", f"approve {cutoff_rule(study.recommended)}")
        yield Answer(
            "Why", " ".join([f"{BASIS_OF_CHOICE[study.basis]}.", *recommendation(study)[1 + len(approvals) :]])
        )
        yield from (Answer("Effect", approval_text(approval)) for approval in approvals)
        if files := [str(file) for file in (self._table_file, self._grades_file) if file]:
            yield Answer("Written", joined(files))
        yield NextStep(self._promotion(), "use this cut-off")

    def _promotion(self) -> list[str]:
        chosen = self._study.recommended
        words = ["promote", self.name, "--run", self.run_id[:8]]
        if chosen.points is not None:
            words += ["--points", str(chosen.points)]
        elif self._approve_instead is not None:
            # An approval rate means the same before and after a recalibration, and a probability does not.
            words += ["--approve", f"{self._approve_instead:.4g}"]
        else:
            words += ["--threshold", str(chosen.threshold)]
        return [*words, "--grades", str(self._grades_file)] if self._grades_file else words
