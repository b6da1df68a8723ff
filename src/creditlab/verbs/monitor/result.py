"""The result of `monitor`."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from ...display.blocks import Answer, Block, Text
from ...display.result import Result
from ...errors import Refused
from ...export.pages import page_bytes
from ...validation.monitoring.tables import groups_frame, moves_frame, periods_frame, readings_frame
from ...validation.policy.final_decisions import FinalDecisions
from ..common.decision_fields import DecisionFields
from ..common.destination import Destination
from .blocks import monitoring_blocks
from .report import MonitoringReport
from .text import checks_summary, look_at, monitoring_verdict

OUTPUT_FORMATS = (".html", ".xlsx")


@dataclass(frozen=True, repr=False)
class MonitoringResult(DecisionFields, Result):
    """Whether the champion still works on new applicants. A table that does not apply is None."""

    FIELDS = (
        *("passed", "verdict", "run_id", "notes", "readings", "columns", "moves", "score_shifts"),
        *("periods", "bands", "grades", "decisions", "rules", "fairness", "history"),
    )

    run_id: str
    _report: MonitoringReport
    _written: str | Path | None = None

    @property
    def notes(self) -> list[str]:
        """Warnings about the monitored rows, such as missing outcomes."""
        return self._report.notes

    @property
    def passed(self) -> bool:
        """Whether no check failed, and there were enough rows to judge."""
        return self._report.result.passed

    @property
    def verdict(self) -> str:
        """How many checks failed, and what could not be judged."""
        return monitoring_verdict(self._report.result)

    @property
    def readings(self) -> pd.DataFrame:
        """Every check, with its code, value and limit."""
        return readings_frame(self._report.result)

    @property
    def columns(self) -> pd.DataFrame:
        """The stability of the score and of each feature."""
        return self._report.result.columns

    @property
    def moves(self) -> pd.DataFrame:
        """The shares before and now, of the features that failed a check."""
        return moves_frame(self._report.diagnosis)

    @property
    def score_shifts(self) -> pd.DataFrame:
        """What each feature's change did to the score."""
        return self._report.diagnosis.shifts

    @property
    def periods(self) -> pd.DataFrame | None:
        """A row for each period."""
        result = self._report.result
        return periods_frame(result, self._report.headline) if result.periods else None

    @property
    def bands(self) -> pd.DataFrame | None:
        """The predicted and observed rates, by band of the score."""
        outcomes = self._report.result.outcomes
        return outcomes.bands if outcomes else None

    @property
    def grades(self) -> pd.DataFrame | None:
        """The predicted and observed default rates, by grade."""
        outcomes = self._report.result.outcomes
        return outcomes.grades.table if outcomes and outcomes.grades else None

    def _final_decisions(self) -> FinalDecisions | None:
        return self._report.result.final_decisions

    @property
    def fairness(self) -> pd.DataFrame | None:
        """The approval rates of the protected groups."""
        result = self._report.result
        return groups_frame(result) if len(result.groups) else None

    @property
    def history(self) -> pd.DataFrame:
        """The earlier monitoring runs of this model."""
        return self._report.history

    def save(self, path: str | Path) -> None:
        """Write the page, or a workbook with a sheet for each of its tables.

        Args:
            path: The file to write (.html or .xlsx).
        """
        self._write(Destination(path, OUTPUT_FORMATS, self._report.commands.request.source.path))

    def _write(self, destination: Destination) -> None:
        destination.write(page_bytes(self._report.title, monitoring_blocks(self._report), destination.path))

    def raise_if_failed(self) -> None:
        """Raise `Refused` if a check failed or there were too few rows, where the command exits with status 3."""
        result = self._report.result
        if not result.passed:
            raise Refused(f"{checks_summary(result)} {look_at(self._report)}".strip(), self)

    def blocks(self) -> Iterator[Block]:
        yield from monitoring_blocks(self._report)
        yield Text(f"Logged in MLflow as run {self.run_id}.", "note")
        yield Answer("Written", str(self._written or ""))
