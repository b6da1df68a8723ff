"""New rows for a model, from a file, a query or a data frame."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, fields
from pathlib import Path

import pandas as pd

from ...data.files import Request, read_chunks
from ...data.files.names import has_doubles, unique_names
from ...data.later.mismatches import refuse_doubtful_marks
from ...data.later.reading import ReadingKeys, request_for, with_decimal
from ...data.sources.databases import read_query
from ...errors import UserError, require_choice
from ...scoring import StoredModel
from ...scoring.columns import BadInput
from ...scoring.flags import ParsedInput
from .arguments import Rows, Settings, frame_or_path, overrides_of


@dataclass(frozen=True)
class RowSource:
    """Where new rows come from, and how to read them."""

    origin: Path | pd.DataFrame | None  # None for `keys.query`
    keys: ReadingKeys = field(default_factory=ReadingKeys)
    notes: list[str] = field(default_factory=list)  # for the user, once the rows have been read

    def __post_init__(self) -> None:
        if (self.origin is None) == (self.keys.query is None):
            raise UserError("Name either a file of new rows, or a query with data.url=URL data.query=SQL.")

    @classmethod
    def from_arguments(cls, rows: Rows | None, settings: Settings) -> "RowSource":
        """Read a verb's arguments. `settings` holds the keys for reading a file, or a query in place of `rows`."""
        keys = dict(overrides_of(settings))
        for key in keys:
            require_choice("key", key, [f"data.{field.name}" for field in fields(ReadingKeys)])
        return cls(frame_or_path(rows), ReadingKeys(**{key.removeprefix("data."): keys[key] for key in keys}))

    @classmethod
    def if_given(cls, rows: Rows | None, settings: Settings) -> "RowSource | None":
        """Do the same for a verb whose rows are optional."""
        return None if rows is None and not settings else cls.from_arguments(rows, settings)

    @property
    def path(self) -> Path | None:
        return self.origin if isinstance(self.origin, Path) else None

    @property
    def name(self) -> str:
        """The source's name for messages, pages and runs. It holds no password."""
        if self.path:
            return self.path.name
        return "the query" if self.origin is None else "the data frame"

    def read(self, model: StoredModel) -> Iterator[tuple[pd.DataFrame, ParsedInput]]:
        """Yield each chunk both raw and as `model` reads it. There is at least one, which may have no rows."""
        for rows in self.chunks(request_for(model, self.keys, self.notes)):
            yield rows, self.parse(model, rows)

    def parse(self, model: StoredModel, rows: pd.DataFrame) -> ParsedInput:
        """Return one of this source's chunks as `model` reads it."""
        with bad_input_as_user_error():
            if self.keys.decimal:
                return with_decimal(model, self.keys.decimal).inspect(rows)
            read = model.inspect(rows)
            refuse_doubtful_marks(model, rows)
            return read

    def chunks(self, request: Request) -> Iterator[pd.DataFrame]:
        if isinstance(self.origin, pd.DataFrame):
            names = list(map(str, self.origin.columns))
            return iter(
                [self.origin.set_axis(unique_names(names, request), axis=1) if has_doubles(names) else self.origin]
            )
        if self.origin is None:
            return read_query(self.keys.url, str(self.keys.query), request)
        return read_chunks(self.origin, request)


@contextmanager
def bad_input_as_user_error() -> Iterator[None]:
    """Report a model's refusal of rows or options as the user's mistake. A stored model cannot raise our errors."""
    try:
        yield
    except BadInput as error:
        raise UserError(str(error)) from None
