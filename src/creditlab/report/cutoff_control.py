"""What each cut-off approves and earns under several scores, for a reader to move through."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ..display.charts import Axis, Figure, Kind, Reference, Series
from ..display.formats import share_text
from ..validation.policy.cutoffs import nearest_to
from ..validation.policy.study import CutoffStudy
from .policy import ONLY_THE_ACCEPTED, meaning_of_labels, recommendation

_LEAST_CHARTED = 0.05  # of the rows; a bad rate among fewer is noise


@dataclass(frozen=True)
class CutoffControl:
    """A benchmark's table has no `threshold`, since it is cut on a scale of its own."""

    label: str  # of the model that `study` is of
    study: CutoffStudy
    tables: Mapping[str, pd.DataFrame]  # by label, as `every_cutoff` gives them or thinned
    shown: Sequence[str]  # at first

    @property
    def _chosen_rate(self) -> float:
        return float(self.study.table["approval_rate"][self.study.chosen])

    @cached_property
    def stops(self) -> list[float]:
        """The approval rates at which the slider can stand: each percent, and that of the chosen cut-off."""
        return sorted({percent / 100 for percent in range(1, 101)} | {self._chosen_rate})

    @property
    def start(self) -> int:
        return self.stops.index(self._chosen_rate)

    @property
    def has_profit(self) -> bool:
        return "profit" in self.study.table

    @property
    def sentences(self) -> list[str]:
        return [sentence.strip() for sentence in recommendation(self.study)]

    @property
    def note(self) -> str:
        return f"{meaning_of_labels(self.study.present)} {ONLY_THE_ACCEPTED}".lstrip()

    @property
    def headings(self) -> list[str]:
        headings = ["cut-off", "approved", "bad rate"]
        return [*headings, "profit an applicant"] if self.has_profit else headings

    @cached_property
    def readings(self) -> dict[str, list[list[str]]]:
        """By label: for each stop, the cells under `headings` of the cut-off that comes nearest to it."""
        return {
            label: [self._cells(table.loc[nearest_to(table, stop)]) for stop in self.stops]
            for label, table in self.tables.items()
        }

    def _cells(self, cutoff: pd.Series) -> list[str]:
        if "points" in cutoff:
            name = f"{cutoff['points']:.0f} points or more"
        elif "threshold" in cutoff:
            name = f"probability below {cutoff['threshold']:.6g}"
        else:
            name = "on its own scale"
        cells = [name, share_text(cutoff["approval_rate"]), share_text(cutoff["bad_rate"])]
        if self.has_profit:
            cells.append(f"{cutoff['profit']:z,.2f}" if "profit" in cutoff else "")
        return cells

    @property
    def figures(self) -> list[Figure]:
        figures = [self._figure("bad_rate", "Bad rate among the approved", "share")]
        if self.has_profit:
            figures.append(self._figure("profit", "Mean profit an applicant", "number"))
        return figures

    def _figure(self, column: str, title: str, kind: Kind) -> Figure:
        series = []
        for label, table in self.tables.items():
            lines = table[table["approval_rate"] >= _LEAST_CHARTED]
            values = lines[column] if column in lines else np.full(len(lines), np.nan)
            series.append(Series(label, lines["approval_rate"], values, shown=label in self.shown))
        y = Axis(title, kind, (0, None) if kind == "share" else (None, None))
        return Figure(title, Axis("Share approved", "share", (0, 1)), y, series, [Reference(x=self._chosen_rate)])
