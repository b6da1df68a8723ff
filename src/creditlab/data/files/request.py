"""What a reader is asked for, and what it has to tell."""

from dataclasses import dataclass, field


@dataclass
class Request:
    wanted: list[str]  # column names by which the header row, the separator and the sheet are recognised
    sheet: str | None = None
    separator: str | None = None  # set by the reader where it was left open
    encoding: str | None = None
    notes: list[str] = field(default_factory=list)  # whatever was skipped or renamed
