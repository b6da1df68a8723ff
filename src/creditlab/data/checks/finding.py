"""What a check reports."""

from dataclasses import dataclass, field
from typing import Final, Literal

Severity = Literal["severe", "warning"]
SEVERE: Final = "severe"  # stops a promotion unless accepted
WARNING: Final = "warning"
_SPOIL_EVERY_MODEL = ("period_rows", "sampling_weight")  # codes, where the finding is severe


@dataclass(frozen=True)
class Finding:
    """One problem in the data. The message must include the fix, because commands print it on its own."""

    severity: Severity
    column: str  # empty for a finding about the rows
    message: str
    code: str = ""  # the check's name
    accepted: bool = False  # it is listed in `data.accept`
    special_codes: tuple[float, ...] = field(default=(), compare=False)  # those that it is about; not stored

    @property
    def blocks(self) -> bool:
        """Whether this finding stops a promotion."""
        return self.severity == SEVERE and not self.accepted

    @property
    def stops_search(self) -> bool:
        """Whether this finding makes a search pointless, so that none is started."""
        return self.blocks and self.code in _SPOIL_EVERY_MODEL

    @property
    def key(self) -> str:
        """The entry of `data.accept` that accepts this finding."""
        return f"{self.code}:{self.column}" if self.column else self.code
