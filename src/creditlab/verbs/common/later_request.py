"""The arguments with which `monitor`, `cutoff` and `recalibrate` take a later file."""

from dataclasses import dataclass, fields

from ...composition import Override
from ...config.rules import require
from ...data.later.judgement import LaterFacts
from ...data.later.periods import PeriodRule
from ...data.later.reading import ReadingKeys
from ...errors import UserError, require_choice
from ...invocation import option
from .arguments import Rows, Settings, overrides_of
from .row_source import RowSource

_FACTS = [f"data.{field.name}" for field in fields(LaterFacts)]
_READING = [f"data.{field.name}" for field in fields(ReadingKeys)]
_DAY_FIRST = "data.day_first"


@dataclass(frozen=True)
class LaterRequest:
    """Where later rows come from, their periods, and what the user states about them."""

    source: RowSource
    facts: LaterFacts
    by: str | None = None
    day_first: bool | None = None

    @classmethod
    def from_arguments(cls, rows: Rows | None, by: str | None, settings: Settings) -> "LaterRequest":
        """Read a verb's arguments. `settings` holds `data.` keys only."""
        keys = dict(overrides_of(settings))
        for key in keys:
            require_choice("key", key, [*_READING, *_FACTS, _DAY_FIRST])
        day_first = keys.pop(_DAY_FIRST, None)
        require(isinstance(day_first, bool | None), _DAY_FIRST, day_first, "true or false")
        facts = LaterFacts(**{key.removeprefix("data."): keys.pop(key) for key in _FACTS if key in keys})
        return cls(RowSource.from_arguments(rows, keys), facts, by, day_first)

    @classmethod
    def if_given(cls, rows: Rows | None, by: str | None, settings: Settings) -> "LaterRequest | None":
        """Do the same for a verb whose rows are optional."""
        if rows is not None or settings:
            return cls.from_arguments(rows, by, settings)
        if by is not None:
            raise UserError(f"{option('by')} names a column of a later file. Give the file, or leave it out.")
        return None

    @property
    def period_rule(self) -> PeriodRule | None:
        return None if self.by is None else PeriodRule(self.by, self.day_first)


def data_keys_and_limits(settings: Settings) -> tuple[Settings, list[Override]]:
    """Split a verb's settings into the `data.` keys and the rest, which are limits."""
    keys = overrides_of(settings)
    data = {key: value for key, value in keys if key.startswith("data.")}
    return data, [(key, value) for key, value in keys if key not in data]
