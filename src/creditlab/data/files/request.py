"""The options that a file reader takes, and what it reports back."""

from dataclasses import dataclass, field


@dataclass
class Request:
    """How to read a file. The reader adds its notes and what it detected."""

    wanted: list[str]  # column names by which the header row, the separator and the sheet are recognised
    sheet: str | None = None
    separator: str | None = None  # set by the reader if it is None
    encoding: str | None = None
    notes: list[str] = field(default_factory=list)  # whatever was skipped, renamed or guessed
    header: bool | None = None  # None: there must be one, and it must not look like data
    streaming: bool = False  # no chunk is kept, so rows and bytes have no limit where the format is read in chunks

    # Rows to be scored
    scoring: bool = False  # columns keep the file's exact types, since they will be written out again
    needed: list[str] = field(default_factory=list)  # the names that the model reads, which must not be ambiguous
    by_position: bool = False  # only their order ties the scores to the rows, so no record may be skipped
    usual_sheet: str | None = None  # the training file's, taken if this workbook has it too
    usual_separator: str | None = None  # the training file's, preferred where it finds as many names
    usual_encoding: str | None = None  # the `data.encoding` that the model was trained with
    levels: dict[str, list[str]] = field(default_factory=dict)  # the model's categories, to match value labels

    labels: dict[str, dict[str, str]] = field(default_factory=dict)  # set by the reader: `Column.labels`, by column
