"""The keys that are allowed with `run --repeat`: those that change no result."""

from collections.abc import Sequence

from ..config.repetition import Repetition
from ..errors import UserError, listing
from .compose import Composer
from .overrides import Override, is_hydras_own

_DATA_KEYS = ("path", "test", "rejects", "url", "query", "header", "sheet", "separator", "encoding", "decimal")
_KEYS = (*(f"data.{name}" for name in _DATA_KEYS), "executor", "executor.address", "workers")


def make_repetition(composer: Composer, run: str, overrides: Sequence[Override]) -> Repetition:
    given = [key for key, _ in overrides if not is_hydras_own(key)]
    for key in given:
        if key not in _KEYS:
            raise UserError(
                f"A repeat takes {key} from the stored search. Remove it. You can set only: {listing(_KEYS)}."
            )
    asked = composer.config(overrides)
    data = {name: getattr(asked.data, name) for name in _DATA_KEYS if f"data.{name}" in given}
    return Repetition(run, data, asked.executor, asked.workers)
