"""What a check reports."""

from dataclasses import dataclass
from typing import Final, Literal

Severity = Literal["severe", "warning"]
SEVERE: Final = "severe"  # stops a promotion unless accepted
WARNING: Final = "warning"


@dataclass(frozen=True)
class Finding:
    severity: Severity
    column: str  # empty for a finding about the rows
    message: str
    code: str = ""  # the check's name
    accepted: bool = False  # it is listed in `data.accept`

    @property
    def blocks(self) -> bool:
        return self.severity == SEVERE and not self.accepted

    @property
    def key(self) -> str:
        """What to put in `data.accept`."""
        return f"{self.code}:{self.column}" if self.column else self.code
