"""What `predict` and `monitor` share: keys for reading the file, and the model's complaints as the user's mistakes."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields

from ..composition import Override
from ..errors import UserError, require_choice
from ..lifecycle.champion import Champion, ReadingKeys, load_champion
from ..scoring.columns import BadInput
from ..tracking.store import open_store
from .terminal import say


@contextmanager
def champion_for(name: str, overrides: Sequence[Override]) -> Iterator[Champion]:
    for key, _ in overrides:
        require_choice("key", key, [f"data.{field.name}" for field in fields(ReadingKeys)])
    with open_store() as store:
        try:
            champion = load_champion(
                store, name, ReadingKeys(**{key.removeprefix("data."): value for key, value in overrides})
            )
            yield champion
        except BadInput as error:
            raise UserError(str(error)) from None
    for note in champion.request.notes:
        say(note)
