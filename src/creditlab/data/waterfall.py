"""The steps from a file to a modelling sample, with the rows and the bad rate that each leaves."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..config import DataConfig
from ..scoring.columns import Column
from ..tasks import Task
from .recipe_record import file_digest, read_record
from .schema.target import TargetReader


@dataclass(frozen=True)
class WaterfallStep:
    """What is left after one step."""

    step: str
    left_out: int | None  # None for the first step
    rows: int
    bad_rate: float | None  # of the remaining rows that have an outcome


@dataclass(frozen=True)
class Provenance:
    """How a table became the sample. It is empty unless a recipe or `data.exclude` took part."""

    recipe: str = ""
    waterfall: list[dict[str, Any]] = field(default_factory=list)  # the fields of each `WaterfallStep`


def trace_rows(
    frame: pd.DataFrame,
    data: DataConfig,
    task: Task,
    target: TargetReader,
    marks: Mapping[str, str],
    excluded: Mapping[str, np.ndarray],
    notes: list[str],
) -> Provenance:
    """Follow the rows of `frame`, the table as read, through the exclusions. A recipe's own steps come first."""
    record = None if data.query or data.builtin else read_record(data.path)
    if not record and not excluded:
        return Provenance()
    y, known = target.read(frame)
    bad, weight = np.full(len(frame), np.nan), np.ones(len(frame))
    if task.is_pd:
        bad[known] = y
    if data.weight:
        weight = Column(data.weight, nominal=False, decimal=marks.get(data.weight, ".")).read(frame[data.weight])[0]
    waterfall = _Waterfall(bad, weight)
    for step, rows in excluded.items():
        waterfall.leave_out(step, rows, always=True)
    waterfall.leave_out("no outcome, or one in neither class", ~known)
    waterfall.leave_out("a weight of 0", weight == 0)
    steps = [asdict(step) for step in waterfall.steps]
    if not record:
        return Provenance("", steps)
    if record.sample_digest != file_digest(Path(str(data.path)).expanduser()):
        notes.append("The file has changed since creditlab sample built it, so its recipe may no longer describe it.")
        return Provenance(record.recipe, steps)
    notes += record.notes
    # The recipe's bad rates are of its own outcome, without weights.
    is_alike = data.target == record.keys.get("target") and not data.weight
    earlier = [step if is_alike else step | {"bad_rate": None} for step in record.waterfall]
    earlier[-1] = earlier[-1] | {"bad_rate": steps[0]["bad_rate"]}  # those are the rows of the file
    return Provenance(record.recipe, [*earlier, *steps[1:]])


@dataclass
class _Waterfall:
    """Follows the rows of one table through the steps that leave some out."""

    bad: np.ndarray  # (rows,) 1, 0, or NaN where the outcome is unknown or has no bad class
    weight: np.ndarray  # (rows,) NaN counts as 0
    kept: np.ndarray = field(init=False)
    steps: list[WaterfallStep] = field(init=False)

    def __post_init__(self) -> None:
        self.kept = np.ones(len(self.bad), dtype=bool)
        self.steps = [WaterfallStep("the table as read", None, len(self.bad), self._bad_rate())]

    def leave_out(self, step: str, rows: np.ndarray, *, always: bool = False) -> None:
        """Add a step that removes the rows of this mask. One that removes none is added only if `always`."""
        left_out = int((self.kept & rows).sum())
        self.kept &= ~rows
        if left_out or always:
            self.steps.append(WaterfallStep(step, left_out, int(self.kept.sum()), self._bad_rate()))

    def _bad_rate(self) -> float | None:
        counted = self.kept & ~np.isnan(self.bad) & (self.weight > 0)
        return float(np.average(self.bad[counted], weights=self.weight[counted])) if counted.any() else None
