"""New rows for a model, from a file, a query or a data frame."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, fields, replace
from pathlib import Path

import pandas as pd

from ...config.rules import require
from ...data.files import Request, read_chunks
from ...data.later.mismatches import refuse_doubtful_marks
from ...data.sources.databases import read_query
from ...errors import UserError, require_choice
from ...scoring import StoredModel
from ...scoring.columns import BadInput
from ...scoring.flags import ParsedInput
from .arguments import Rows, Settings, frame_or_path, overrides_of


@dataclass(frozen=True)
class ReadingKeys:
    """The `data.` keys that new rows may be given. For one that is left out, the model's own counts."""

    url: str | None = field(default=None, repr=False)
    query: str | None = None
    header: bool | None = None
    sheet: str | None = None
    separator: str | None = None
    encoding: str | None = None
    decimal: str | None = None

    def __post_init__(self) -> None:
        if self.decimal is not None:
            require_choice("data.decimal", self.decimal, ".,")
        require(isinstance(self.header, bool | None), "data.header", self.header, "true or false")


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
        if self.keys.decimal:
            model = replace(model, columns=[replace(column, decimal=self.keys.decimal) for column in model.columns])
        with bad_input_as_user_error():
            for rows in self._chunks(model):
                read = model.inspect(rows)
                if not self.keys.decimal:
                    refuse_doubtful_marks(model, rows)
                yield rows, read

    def _chunks(self, model: StoredModel) -> Iterator[pd.DataFrame]:
        if isinstance(self.origin, pd.DataFrame):
            return iter([self.origin])
        request = self._request(model)
        if self.origin is None:
            return read_query(self.keys.url, str(self.keys.query), request)
        return read_chunks(self.origin, request)

    def _request(self, model: StoredModel) -> Request:
        keys, trained = self.keys, model.reading
        return Request(
            wanted=[column.name for column in model.columns],
            header=trained.get("header") if keys.header is None else keys.header,
            sheet=keys.sheet,
            usual_sheet=trained.get("sheet"),
            separator=keys.separator,
            usual_separator=trained.get("separator"),
            encoding=keys.encoding,
            usual_encoding=trained.get("encoding"),
            scoring=True,
            levels={column.name: column.levels for column in model.columns if column.nominal},
            notes=self.notes,
        )


@contextmanager
def bad_input_as_user_error() -> Iterator[None]:
    """Report a model's refusal of rows or options as the user's mistake. A stored model cannot raise our errors."""
    try:
        yield
    except BadInput as error:
        raise UserError(str(error)) from None
