"""The explanation of a monitoring result: how features changed, and how that changed the score."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..evidence import EvaluatedModel
from .baseline import Baseline
from .moves import Move, move_of
from .results import STABILITY_CHECKS, CheckResult, Monitoring
from .rows import LaterSample, comparable_rows
from .shifts import score_shifts


@dataclass(frozen=True)
class Diagnosis:
    """The distributions of the features that failed a check, and every feature's effect on the score."""

    moves: list[Move]  # of the features that failed a check, in the order of `shifts`
    shifts: pd.DataFrame  # as `score_shifts` gives them
    periods: list[str]  # the periods that `shifts` covers; empty for the whole file

    @property
    def significant_shifts(self) -> pd.DataFrame:
        """The rows of `shifts` whose 95% interval excludes zero."""
        return self.shifts.query("shift_low > 0 or shift_high < 0")


def diagnose(champion: EvaluatedModel, baseline: Baseline, rows: LaterSample, result: Monitoring) -> Diagnosis:
    """Explain the failed stability checks. If some periods failed, use only those: others dilute the change."""
    model, reference = champion.model, baseline.distributions
    rows = rows.take(comparable_rows(model, rows, rows.common_threshold))
    failures = [one for one in result.failures if one.check in STABILITY_CHECKS]
    moved_periods = _periods_of(failures, result)
    shifts = score_shifts(model, baseline.rows, _within(rows, moved_periods))
    positions = {model.columns[j].name: j for j in model.used}
    moves = []
    for name in shifts["column"]:
        if own := [one for one in failures if one.subject == name]:
            periods, j = _periods_of(own, result), positions[name]
            moves.append(move_of(model.columns[j], j, reference.columns[j], _within(rows, periods), periods))
    return Diagnosis(moves, shifts, moved_periods)


def _periods_of(failures: list[CheckResult], result: Monitoring) -> list[str]:
    failed = {one.period for one in failures}
    return [period.name for period in result.periods if period.name in failed]


def _within(rows: LaterSample, periods: list[str]) -> LaterSample:
    if rows.periods is None or not periods:
        return rows
    return rows.take(np.isin(rows.periods.codes, [rows.periods.names.index(name) for name in periods]))
