"""The result of `monitor`."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from ...display.blocks import Answer, Block, Heading, Table, Text
from ...display.result import Result
from ...errors import Refused
from ...export.files import write_page
from ...report.policy import back_test_blocks
from ...validation.monitoring.tables import moves_frame, periods_frame, readings_frame
from .advice import advice
from .report import MonitoringReport
from .tables import failures_table, periods_table
from .text import answers, look_at, monitoring_verdict, yes_or_no


@dataclass(frozen=True, repr=False)
class MonitoringResult(Result):
    """Whether the champion still works on new applicants. A table that does not apply is None."""

    FIELDS = (
        *("passed", "verdict", "run_id", "notes", "readings", "columns", "moves", "score_shifts"),
        *("periods", "bands", "grades", "fairness", "history"),
    )

    run_id: str
    notes: list[str]  # what the reader must know of the rows
    _report: MonitoringReport
    _page: str
    _written: str | Path | None = None

    @property
    def passed(self) -> bool:
        return self._report.result.passed

    @property
    def verdict(self) -> str:
        return monitoring_verdict(self._report.result)

    @property
    def readings(self) -> pd.DataFrame:
        """Every check, with its limit."""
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

    @property
    def fairness(self) -> pd.DataFrame | None:
        """The approval rates of the protected groups."""
        groups = self._report.result.groups
        return groups if len(groups) else None

    @property
    def history(self) -> pd.DataFrame:
        """The earlier monitoring runs of this model."""
        return self._report.history

    def save(self, path: str | Path) -> None:
        """Write the page.

        Args:
            path: The file to write (.html).
        """
        write_page(Path(path), self._page)

    def raise_if_failed(self) -> None:
        if not self.passed:
            raise Refused(f"{self.verdict} {look_at(self._report.result)}".strip(), self)

    def blocks(self) -> Iterator[Block]:
        report, result = self._report, self._report.result
        yield Heading(f"{report.source} against version {report.version} ({report.summary.label}); run {self.run_id}")
        yield from (Text(note, "warning") for note in self.notes)
        yield Table(result.columns, brief_rows=12)
        yield Table(self.bands)
        yield from back_test_blocks(result.outcomes.grades if result.outcomes else None, "Grades")
        yield Table(self.fairness, "Protected groups")
        yield Table(periods_table(result, report.headline) if result.periods else None, "By period")
        yield Table(failures_table(result), "Past their limits")
        yield Text(self.verdict)
        yield Answer("Does the model still hold?", yes_or_no(report))
        yield from (Answer(question, answer) for question, answer in answers(report).items())
        yield from (Answer("What to do?", f"{step.text} {step.command}".strip()) for step in advice(report))
        yield Answer("Written", str(self._written or ""))
