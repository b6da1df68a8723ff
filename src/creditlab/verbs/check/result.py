"""The result of `check`."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import pandas as pd

from ...data.checks import Finding
from ...data.profile import Profile
from ...data.proposals import Proposal
from ...display.blocks import Answer, Block, Details, Heading, Table, Text
from ...display.formats import counted
from ...display.result import Result
from ...report.findings import columns_table, finding_blocks, findings_frame, fix_first, profile_line, waterfall_table

_BRIEF_COLUMNS = 60
_MOST_MOVES = 5


@dataclass(frozen=True, repr=False)
class DataReport(Result):
    """The data's profile, and the problems that were found in it."""

    FIELDS = ("data_hash", "findings", "columns", "correlations", "moves", "notes", "waterfall", "proposals")

    data_hash: str
    _profile: Profile
    _findings: list[Finding]
    _proposals: list[Proposal]

    @property
    def findings(self) -> pd.DataFrame:
        """A row for each problem."""
        return findings_frame(self._findings)

    @property
    def columns(self) -> pd.DataFrame:
        """How each column was read, and why."""
        return pd.DataFrame(self._profile.columns).drop(columns="test_values", errors="ignore")

    @property
    def correlations(self) -> pd.DataFrame:
        """The strongest correlations between features, on the training rows."""
        return pd.DataFrame(self._profile.correlations)

    @property
    def moves(self) -> pd.DataFrame:
        """The PSI of each feature between the training rows and the test set, where that holds later rows."""
        return pd.DataFrame(self._profile.moves)

    @property
    def notes(self) -> list[str]:
        """What was done in reading the data."""
        return self._profile.notes

    @property
    def waterfall(self) -> pd.DataFrame:
        """The steps from the file to the sample, if a recipe or `data.exclude` left rows out."""
        return pd.DataFrame(self._profile.waterfall)

    @property
    def proposals(self) -> pd.DataFrame:
        """Keys that would make use of dates, identifiers and text. None of them has been applied."""
        rows = [(one.key, one.value, one.information_value) for one in self._proposals]
        return pd.DataFrame(rows, columns=["key", "value", "information_value"])

    def _proposal_blocks(self) -> Iterator[Block]:
        formulas = [one for one in self._proposals if one.key != "data.time"]
        if formulas:
            frame = pd.DataFrame([{"information value": one.information_value, "key": one.setting} for one in formulas])
            yield Table(frame.dropna(axis="columns"), "Features that you could add, if they are known at the decision")
        for one in self._proposals[len(formulas) :]:
            yield Text(
                f"'{one.value}' looks like the date of the decision. To validate on later rows, add {one.setting}"
            )

    def blocks(self) -> Iterator[Block]:
        profile = self._profile
        yield Heading(profile_line(profile))
        yield replace(columns_table(profile.columns), brief_rows=_BRIEF_COLUMNS)
        if profile.moves:
            largest = ", ".join(f"{move['column']} {move['psi']:.3f}" for move in profile.moves[:_MOST_MOVES])
            yield Text(f"The largest shifts from the training rows to the test set, by PSI: {largest}.")
        yield waterfall_table(profile.waterfall)
        yield from map(Text, self.notes)
        yield from self._proposal_blocks()
        yield from finding_blocks(self._findings)
        if profile.correlations:
            yield Details("The strongest correlations", [Table(self.correlations)], "on the training rows")
        severe = sum(finding.blocks for finding in self._findings)
        found = f"{counted(len(self._findings), 'finding')}, {severe} severe" if self._findings else "nothing found"
        yield Answer("Checks", found)
        yield Answer("Data hash", self.data_hash[:16])
        yield from fix_first(self._findings)
        if not severe:
            yield Answer("Next", "give the same data to creditlab run, with model=all to try every family")
