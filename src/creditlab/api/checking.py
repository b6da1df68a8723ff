"""A look at the data, without fitting."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pandas as pd

from ..composition import Composer, make_job
from ..data.checks import Finding
from ..data.profile import Profile
from ..display.formats import columns_table
from ..verbs.common.profiling import profile_dataset
from .display import Block, Shown, Table
from .inputs import Rows, Settings, data_keys, flattened


@dataclass(frozen=True, repr=False)
class Checked(Shown):
    """The data's profile, and the traps that were found in it."""

    data_hash: str
    _profile: Profile
    _findings: list[Finding]

    @property
    def findings(self) -> pd.DataFrame:
        return findings_frame(self._findings)

    @property
    def columns(self) -> pd.DataFrame:
        """How each column was read, and why."""
        return pd.DataFrame(self._profile.columns)

    @property
    def correlations(self) -> pd.DataFrame:
        """The strongest, on the training rows."""
        return pd.DataFrame(self._profile.correlations)

    @property
    def moves(self) -> pd.DataFrame:
        """How far each column's test rows are from its training rows, where they are later ones."""
        return pd.DataFrame(self._profile.moves)

    @property
    def notes(self) -> list[str]:
        return self._profile.notes

    def _heading(self) -> str:
        return profile_line(self._profile)

    def _blocks(self) -> Iterator[Block]:
        yield from self.notes
        yield from map(finding_text, self._findings) if self._findings else ["The checks found nothing."]
        yield Table("Columns", columns_table(self._profile.columns))


def findings_frame(findings: Sequence[Finding]) -> pd.DataFrame:
    rows = [(one.severity, one.code, one.column, one.message, one.blocks, one.key) for one in findings]
    return pd.DataFrame(rows, columns=["severity", "code", "column", "message", "blocks", "key"])


def finding_text(finding: Finding) -> str:
    status = f"{finding.severity}, accepted" if finding.accepted else finding.severity
    stops = f" This stops a promotion, unless data.accept lists '{finding.key}'." if finding.blocks else ""
    return f"{status} [{finding.code}] {finding.message}{stops}"


def profile_line(profile: Profile) -> str:
    return f"{profile.name}: {profile.rows:,} rows; target '{profile.target}'; {profile.balance}"


def check(
    frame: Rows | None, target: str, *, name: str | None = None, test: Rows | None = None, settings: Settings = None
) -> Checked:
    """Profile a data frame or a file and look for traps. It takes the data as `run` does, and logs nothing."""
    rows, keys = data_keys(frame, test)
    named = [] if name is None else [("data.name", name)]
    job = make_job(Composer(), [("data", "file"), ("data.target", target), *named, *keys, *flattened(settings)])
    profiled = profile_dataset(job.searches[0], rows)
    return Checked(profiled.dataset.data_hash, profiled.profile, profiled.findings)
