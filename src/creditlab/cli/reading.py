"""What `predict` and `monitor` share: keys for reading the file, and the model's complaints as the user's mistakes."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path

from ..composition import Override
from ..errors import UserError, require_choice
from ..scoring.columns import BadInput
from ..tracking.registry.champion import Champion, load_champion
from ..tracking.store.client import Store, open_store
from ..verbs.common.row_source import ReadingKeys, RowSource
from .terminal import say


def row_source(file: Path | None, overrides: Sequence[Override]) -> RowSource:
    for key, _ in overrides:
        require_choice("key", key, [f"data.{field.name}" for field in fields(ReadingKeys)])
    return RowSource(file, ReadingKeys(**{key.removeprefix("data."): value for key, value in overrides}))


@contextmanager
def reading(source: RowSource) -> Iterator[Store]:
    """The open store, and afterwards what was noted in reading `source`."""
    with open_store() as store:
        try:
            yield store
        except BadInput as error:
            raise UserError(str(error)) from None
        finally:
            for note in source.notes:
                say(note)


@contextmanager
def champion_reading(name: str, source: RowSource) -> Iterator[Champion]:
    with reading(source) as store:
        yield load_champion(store, name)
