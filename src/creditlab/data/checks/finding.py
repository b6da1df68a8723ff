"""What a check reports."""

from dataclasses import dataclass
from typing import Final, Literal

Severity = Literal["severe", "warning"]
SEVERE: Final = "severe"  # stops a promotion unless accepted
WARNING: Final = "warning"


@dataclass(frozen=True)
class Finding:
    """One problem in the data. The message must include the fix, because commands print it on its own."""

    severity: Severity
    column: str  # empty for a finding about the rows
    message: str
    code: str = ""  # the check's name
    accepted: bool = False  # it is listed in `data.accept`

    @property
    def blocks(self) -> bool:
        """Whether this finding stops a promotion."""
        return self.severity == SEVERE and not self.accepted

    @property
    def key(self) -> str:
        """The entry of `data.accept` that accepts this finding."""
        return f"{self.code}:{self.column}" if self.column else self.code
