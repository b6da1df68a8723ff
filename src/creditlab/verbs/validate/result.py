"""The result of `validate`."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from ...display.blocks import Answer, Banner, Block, Heading, Text
from ...display.formats import counted
from ...display.result import Result
from ...errors import Refused
from ...validation.scores.assessment import Assessment
from ...validation.scores.checks import AMBER, RED
from .sections import MEANINGS, score_text, sections

_MOST_NAMED = 5


@dataclass(frozen=True, repr=False)
class ValidationResult(Result):
    """Whether some scores rank, are calibrated and are stable. A table that does not apply is None."""

    FIELDS = (
        "passed",
        "verdict",
        "run_id",
        "notes",
        "checks",
        "parts",
        "grades",
        "pairs",
        "concentration",
        "migration",
    )

    name: str
    notes: list[str]
    _found: Assessment
    run_id: str = ""
    _written: str | Path | None = None

    @property
    def title(self) -> str:
        return f"{self.name}: validation report"

    @property
    def checks(self) -> pd.DataFrame:
        """Every test, with its p-value and its light."""
        return self._found.checks

    @property
    def parts(self) -> pd.DataFrame:
        """Each score's AUC and rates: on all rows, and in each period, segment and protected group."""
        return self._found.parts

    @property
    def grades(self) -> pd.DataFrame:
        """The rates of each grade, or of each tenth of the score."""
        return self._found.grades

    @property
    def pairs(self) -> pd.DataFrame | None:
        """The difference in AUC between each pair of scores."""
        return self._found.pairs if len(self._found.pairs) else None

    @property
    def concentration(self) -> float | None:
        """The concentration index of the grades."""
        return self._found.concentration[1] if self._found.concentration else None

    @property
    def migration(self) -> pd.DataFrame | None:
        """The number of customers who moved from each grade to each other."""
        return self._found.migration.table if self._found.migration else None

    @property
    def passed(self) -> bool:
        """Whether no light is red, and there were enough outcomes to test the ranking."""
        return not (self.checks["light"] == RED).any() and bool((self.checks["check"] == "ranking").any())

    @property
    def verdict(self) -> str:
        """The result as a sentence."""
        red, amber = ((self.checks["light"] == light).sum() for light in (RED, AMBER))
        if not self.passed and not red:
            return "Not judged: there are too few outcomes to test the ranking."
        result = "Passed" if self.passed else "Failed"
        return f"{result}: of {counted(len(self.checks), 'test')}, {red} red and {amber} amber."

    def _failures(self) -> list[str]:
        red = self.checks[self.checks["light"] == RED]
        red = red.sort_values("check", key=lambda check: check != "ranking", kind="stable").head(_MOST_NAMED)
        return [f"'{one.score}' {MEANINGS[str(one.check)]} in {one.rows}: {one.figure}." for one in red.itertuples()]

    def raise_if_failed(self) -> None:
        """Raise `Refused` unless it passed, where the command exits with status 3."""
        if not self.passed:
            raise Refused(" ".join([self.verdict, *self._failures()[:1]]), self)

    def blocks(self) -> Iterator[Block]:
        yield Heading(self.title)
        yield Banner(self.verdict, "plain" if self.passed else "error", self._failures())
        yield Text(" ".join(["Every score is judged as it stands, and nothing was refitted.", *self.notes]), "note")
        yield from sections(self._found)
        yield Text(f"Logged in MLflow as run {self.run_id}." if self.run_id else "", "note")
        yield Answer("Result", self.verdict, "plain" if self.passed else "error")
        for _, whole in self.parts[self.parts["column"] == ""].iterrows():
            yield Answer(str(whole["score"]), score_text(whole))
        yield Answer("Written", str(self._written or ""))
