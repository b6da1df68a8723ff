"""What a check reports."""

from dataclasses import dataclass

SEVERE = "severe"  # stops a promotion unless accepted
WARNING = "warning"


@dataclass(frozen=True)
class Finding:
    severity: str
    column: str
    message: str
    code: str = ""
    accepted: bool = False

    @property
    def blocks(self) -> bool:
        return self.severity == SEVERE and not self.accepted

    @property
    def key(self) -> str:
        """What to put in `data.accept`."""
        return f"{self.code}:{self.column}" if self.column else self.code
