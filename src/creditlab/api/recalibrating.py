"""Moving the champion's probabilities to a new level."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from ..lifecycle import recalibrate as recalibrating
from ..report.policy_words import change_sentences
from ..tracking.store import open_store
from .inputs import row_source


@dataclass(frozen=True)
class Recalibrated:
    """The champion after a recalibration. Its log-odds are `slope` times the search's own, plus `shift`."""

    version: int
    slope: float
    shift: float
    decisions_changed: int
    verdict: str


def recalibrate(
    name: str,
    rows: pd.DataFrame | str | Path | None = None,
    *,
    rate: float | None = None,
    slope: bool = False,
    reason: str = "",
) -> Recalibrated:
    """Register the champion anew, at the level of the outcomes in `rows` or else at `rate`."""
    source = row_source(rows)
    with open_store() as store:
        result = recalibrating.recalibrate(store, name, source, rate=rate, slope=slope, reason=reason)
    sentences = [*(source.notes if source else ()), *change_sentences(result.change, result.rows)]
    line = result.recalibration
    return Recalibrated(result.version, line.slope, line.shift, result.change.decisions, " ".join(sentences))
