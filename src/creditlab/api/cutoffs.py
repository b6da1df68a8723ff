"""Choosing a cut-off."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from ..report.policy import ONLY_THE_ACCEPTED, recommendation, swap_sentences
from ..tracking.store.client import open_store
from ..validation.policy.cutoffs import thinned
from ..validation.policy.grades import scale_table
from ..verbs.cutoff import function as cutting
from .display import Block, Shown, Table
from .inputs import Rows, Settings, optional_row_source

_SHOWN_STEPS = 10


@dataclass(frozen=True, repr=False)
class Cutoffs(Shown):
    """What each cut-off of one model would do."""

    table: pd.DataFrame
    recommended: dict[str, float]  # its row of the table, with the ends of each interval
    swap_sets: dict[str, pd.DataFrame]  # by rival
    proposed_grades: pd.DataFrame | None
    back_test: pd.DataFrame | None  # of the proposed grades, or else the champion's
    verdict: str
    _result: cutting.CutoffResult

    def _heading(self) -> str:
        return f"The cut-offs of {self._result.summary.label} on {self._result.study.recommended.approvals[0].rows}"

    def _blocks(self) -> Iterator[Block]:
        study = self._result.study
        yield from _sentences(self._result)
        yield Table("Some of the cut-offs", thinned(study.table, _SHOWN_STEPS, study.chosen))
        for rival, cells in self.swap_sets.items():
            yield Table(f"The swap set against {rival}", cells.assign(rows=cells["rows"].round().astype(int)))
        yield Table("Grades", self.back_test)


def _sentences(result: cutting.CutoffResult) -> list[str]:
    sentences = [*result.notes, *recommendation(result.study), ONLY_THE_ACCEPTED]
    for rival, swap_sets in result.study.swap_sets.items():
        sentences += swap_sentences(swap_sets, result.summary.label, rival, result.simpler.get(rival))
    return [sentence.strip() for sentence in sentences]


def cutoff(
    name: str,
    rows: Rows | None = None,
    *,
    model: str | None = None,
    against: str | None = None,
    approve: float | None = None,
    grade_count: int | None = None,
    settings: Settings = None,
) -> Cutoffs:
    """The cut-offs of `model`, the champion or the leader, on `rows` or else on its out-of-fold rows."""
    source = optional_row_source(rows, settings)
    with open_store() as store:
        result = cutting.cutoff(store, name, cutting.CutoffRequest(model, against, approve, source, grade_count))
    study = result.study
    return Cutoffs(
        table=study.table.reset_index(drop=True),
        recommended=study.recommended.numbers(),
        swap_sets={rival: swap_sets[0].cells for rival, swap_sets in study.swap_sets.items()},
        proposed_grades=scale_table(result.proposed) if result.proposed else None,
        back_test=result.back_test.table if result.back_test else None,
        verdict=" ".join(_sentences(result)),
        _result=result,
    )
