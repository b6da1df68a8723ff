"""Monitoring the champion on new rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from ..composition import Composer
from ..data.later.periods import period_rule
from ..tracking.registry.champion import load_champion
from ..validation.monitoring.tables import moves_frame, periods_frame, readings_frame
from ..verbs.monitor import function as monitoring
from ..verbs.monitor.advice import advice
from ..verbs.monitor.tables import failures_table, periods_table
from ..verbs.monitor.text import answers, monitoring_verdict, yes_or_no
from .display import Block, Shown, Table
from .inputs import Rows, Settings, flattened, row_source, store_for_scoring, write_page


@dataclass(frozen=True, repr=False)
class Monitored(Shown):
    """Whether the champion still holds. A table that does not apply is None."""

    passed: bool
    verdict: str
    run_id: str
    notes: list[str]  # what the reader must know of the rows
    readings: pd.DataFrame  # each with its limit
    columns: pd.DataFrame  # the stability of the score and of each column
    moves: pd.DataFrame  # shares before and now, of the columns that are past a limit
    score_shifts: pd.DataFrame
    periods: pd.DataFrame | None
    bands: pd.DataFrame | None  # predicted against observed
    grades: pd.DataFrame | None
    fairness: pd.DataFrame | None
    history: pd.DataFrame  # the earlier runs
    _monitored: monitoring.Monitored

    def save(self, path: str | Path) -> None:
        """Write the page (.html)."""
        write_page(self._monitored.page, Path(path))

    def raise_if_failed(self) -> None:
        """Raise `Refused` where the command would exit with 3."""
        self._monitored.raise_if_failed()

    def _heading(self) -> str:
        report = self._monitored.report
        return f"Does version {report.version} of {report.name} still hold? {yes_or_no(report)}"

    def _blocks(self) -> Iterator[Block]:
        report = self._monitored.report
        yield from (f"{question} {answer}" for question, answer in answers(report).items())
        yield from (f"To do: {step.text} {step.command}".strip() for step in advice(report))
        yield Table("By period", periods_table(report.result, report.headline) if report.result.periods else None)
        yield Table("Past their limits", failures_table(report.result))
        yield self.verdict
        yield from self.notes


def monitor(name: str, rows: Rows | None = None, *, by: str | None = None, settings: Settings = None) -> Monitored:
    """Compare new rows with those that the champion was trained on, and log the result as a run.

    - `by`: "COLUMN", "COLUMN:month" or "COLUMN:quarter", to judge each period too.
    - `settings`: limits, as in `{"monitor.max_psi": 0.2}`, and keys for reading a file.
    """
    keys = dict(flattened(settings))
    rule = period_rule(by, keys.pop("data.day_first", None))
    reading = {key: value for key, value in keys.items() if key.startswith("data.")}
    limits = Composer().limits([(key, value) for key, value in keys.items() if key not in reading])
    source = row_source(rows, reading)
    with store_for_scoring() as store:
        monitored = monitoring.monitor(load_champion(store, name), source, limits.monitor, rule)
    report, result = monitored.report, monitored.report.result
    outcomes = result.outcomes
    return Monitored(
        passed=result.passed,
        verdict=monitoring_verdict(result),
        run_id=monitored.run_id,
        notes=source.notes + result.notes,
        readings=readings_frame(result),
        columns=result.columns,
        moves=moves_frame(report.diagnosis),
        score_shifts=report.diagnosis.shifts,
        periods=periods_frame(result, report.headline) if result.periods else None,
        bands=outcomes.bands if outcomes else None,
        grades=outcomes.grades.table if outcomes and outcomes.grades else None,
        fairness=result.groups if len(result.groups) else None,
        history=report.history,
        _monitored=monitored,
    )
