"""Python's arguments, in the forms that the commands give them."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from ..composition import Override
from ..composition.compose import GROUPS
from ..data.dataset import digest
from ..errors import UserError, require_choice
from ..export.files import atomic_write, check_destination
from ..export.parts import part_folder
from ..export.tables.parquet import write_parquet
from ..scoring.columns import BadInput
from ..tracking.store.client import Store, open_store
from ..tracking.store.location import work_folder
from ..verbs.common.row_source import ReadingKeys, RowSource

Rows: TypeAlias = pd.DataFrame | str | Path
Settings: TypeAlias = Mapping[str, Any] | None


def flattened(settings: Settings) -> Iterator[Override]:
    for key, value in (settings or {}).items():
        if key in (*GROUPS, "gates", "monitor") and isinstance(value, Mapping):
            yield from flattened({f"{key}.{name}": item for name, item in value.items()})
        else:
            yield key, str(value) if isinstance(value, PathLike) else value


def frame_or_path(rows: Rows | None) -> pd.DataFrame | Path | None:
    if rows is None or isinstance(rows, pd.DataFrame):
        return rows
    if not isinstance(rows, str | PathLike):
        raise UserError(f"Rows must be a pandas data frame or a file's path, not a {type(rows).__name__}.")
    return Path(rows)


def row_source(rows: Rows | None, settings: Settings) -> RowSource:
    """`settings` holds the keys for reading a file, or a query in place of `rows`."""
    keys = dict(flattened(settings))
    for key in keys:
        require_choice("key", key, [f"data.{field.name}" for field in fields(ReadingKeys)])
    return RowSource(frame_or_path(rows), ReadingKeys(**{key.removeprefix("data."): keys[key] for key in keys}))


def optional_row_source(rows: Rows | None, settings: Settings) -> RowSource | None:
    return None if rows is None and not settings else row_source(rows, settings)


def data_keys(rows: Rows | None, test: Rows | None) -> tuple[pd.DataFrame | None, list[Override]]:
    """The training rows if they are a frame, and the keys for whatever is a file."""
    training, later = frame_or_path(rows), frame_or_path(test)
    keys: list[Override] = [("data.path", str(training))] if isinstance(training, Path) else []
    if later is not None:
        keys.append(("data.test", str(later if isinstance(later, Path) else _kept_as_file(later))))
    return training if isinstance(training, pd.DataFrame) else None, keys


def _kept_as_file(frame: pd.DataFrame) -> Path:
    """A search names its test rows by a path. This one depends on the rows alone, so the search can be resumed."""
    folder = work_folder() / "frames"
    folder.mkdir(parents=True, exist_ok=True)
    with part_folder(folder) as scratch:
        draft = scratch / "draft.parquet"
        write_parquet(draft, [frame])
        return draft.replace(folder / f"{digest(draft.read_bytes())[:16]}.parquet")


@contextmanager
def store_for_scoring() -> Iterator[Store]:
    """The open store, with a model's complaints about rows as the user's mistakes."""
    with open_store() as store:
        try:
            yield store
        except BadInput as error:
            raise UserError(str(error)) from None


def write_page(page: str, path: Path) -> None:
    check_destination(path, [".html"])
    with atomic_write(path) as draft:
        draft.write_bytes(page.encode())
