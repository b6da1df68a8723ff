"""Choosing a cut-off."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from ..lifecycle import cutoff as cutting
from ..report.policy_words import ONLY_THE_ACCEPTED, recommendation, swap_sentences
from ..tracking.store import open_store
from ..validation.policy.grades import scale_table
from .inputs import row_source


@dataclass(frozen=True)
class Cutoffs:
    """What each cut-off of one model would do."""

    table: pd.DataFrame
    recommended: dict[str, float]  # its row of the table, with the ends of each interval
    swap_sets: dict[str, pd.DataFrame]  # by rival
    proposed_grades: pd.DataFrame | None
    back_test: pd.DataFrame | None  # of the proposed grades, or else the champion's
    verdict: str


def cutoff(
    name: str,
    rows: pd.DataFrame | str | Path | None = None,
    *,
    model: str | None = None,
    against: str | None = None,
    approve: float | None = None,
    grade_count: int | None = None,
) -> Cutoffs:
    """The cut-offs of `model`, the champion or the leader, on `rows` or else on its out-of-fold rows."""
    source = row_source(rows)
    with open_store() as store:
        result = cutting.cutoff(store, name, cutting.CutoffRequest(model, against, approve, source, grade_count))
    study = result.study
    sentences = [*result.notes, *recommendation(study), ONLY_THE_ACCEPTED]
    for rival, swap_sets in study.swap_sets.items():
        sentences += swap_sentences(swap_sets, result.summary.label, rival, result.simpler.get(rival))
    return Cutoffs(
        table=study.table.reset_index(drop=True),
        recommended=study.recommended.numbers(),
        swap_sets={rival: swap_sets[0].cells for rival, swap_sets in study.swap_sets.items()},
        proposed_grades=scale_table(result.proposed) if result.proposed else None,
        back_test=result.back_test.table if result.back_test else None,
        verdict=" ".join(map(str.strip, sentences)),
    )
