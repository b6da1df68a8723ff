"""What lies behind a monitoring result: how columns moved, and what that did to the score."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..evidence import EvaluatedModel
from .moves import Move, move_of
from .results import STABILITY_CHECKS, CheckResult, Monitoring
from .rows import LaterSample, ReferenceDistributions, held_out_rows
from .shifts import score_shifts


@dataclass(frozen=True)
class Diagnosis:
    moves: list[Move]  # of the columns that are past a limit, in the order of `shifts`
    shifts: pd.DataFrame  # as `score_shifts` gives them
    periods: list[str]  # those that the shifts are of; none for the whole file

    @property
    def significant_shifts(self) -> pd.DataFrame:
        """The rows of `shifts` whose 95% interval excludes zero."""
        return self.shifts.query("shift_low > 0 or shift_high < 0")


def diagnose(
    champion: EvaluatedModel, frozen: ReferenceDistributions, rows: LaterSample, result: Monitoring
) -> Diagnosis:
    """Where only some periods moved it looks at those, since the others would dilute the move."""
    model = champion.model
    failures = [reading for reading in result.failures if reading.check in STABILITY_CHECKS]
    moved_periods = _periods_of(failures, result)
    shifts = score_shifts(model, held_out_rows(champion), _within(rows, moved_periods))
    positions = {model.columns[j].name: j for j in model.used}
    moves = []
    for name in shifts["column"]:
        if own := [reading for reading in failures if reading.subject == name]:
            periods, j = _periods_of(own, result), positions[name]
            moves.append(move_of(model.columns[j], j, frozen.columns[j], _within(rows, periods), periods))
    return Diagnosis(moves, shifts, moved_periods)


def _periods_of(failures: list[CheckResult], result: Monitoring) -> list[str]:
    failed = {reading.period for reading in failures}
    return [period.name for period in result.periods if period.name in failed]


def _within(rows: LaterSample, periods: list[str]) -> LaterSample:
    if rows.periods is None or not periods:
        return rows
    return rows.take(np.isin(rows.periods.codes, [rows.periods.names.index(name) for name in periods]))
