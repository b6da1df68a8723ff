"""Moving the champion's probabilities to a new level."""

from collections.abc import Iterator
from dataclasses import dataclass

from ..report.policy import change_sentences
from ..tracking.store.client import open_store
from ..verbs.recalibrate import function as recalibrating
from .display import Block, Shown
from .inputs import Rows, Settings, optional_row_source


@dataclass(frozen=True, repr=False)
class Recalibrated(Shown):
    """The champion after a recalibration. Its log-odds are `slope` times the search's own, plus `shift`."""

    version: int
    slope: float
    shift: float
    decisions_changed: int
    verdict: str

    def _heading(self) -> str:
        return f"Version {self.version} is the champion: slope {self.slope:.3f}, shift {self.shift:+.3f}."

    def _blocks(self) -> Iterator[Block]:
        yield self.verdict


def recalibrate(
    name: str,
    rows: Rows | None = None,
    *,
    rate: float | None = None,
    slope: bool = False,
    reason: str = "",
    settings: Settings = None,
) -> Recalibrated:
    """Register the champion anew, at the level of the outcomes in `rows` or else at `rate`."""
    source = optional_row_source(rows, settings)
    with open_store() as store:
        result = recalibrating.recalibrate(store, name, source, rate=rate, slope=slope, reason=reason)
    sentences = [*(source.notes if source else ()), *change_sentences(result.change, result.rows)]
    line = result.recalibration
    return Recalibrated(result.version, line.slope, line.shift, result.change.decisions, " ".join(sentences))
