"""What a person may lay down about one column's bins."""

from dataclasses import dataclass, field
from typing import Literal

from .partition import Trend


@dataclass(frozen=True)
class JoinBin:
    """Places values in the bin that holds this number or category."""

    value: float | str


Place = Literal["own", "neutral", "worst"] | JoinBin


@dataclass(frozen=True)
class BinRule:
    """What a bins file sets for one feature. A field that is None is decided automatically."""

    cuts: list[float] | None = None
    groups: list[list[str]] | None = None  # every category of the column, once
    rare: frozenset[str] = field(default=frozenset(), compare=False)  # those of `groups` that the file does not name
    trend: Trend | None = None  # a limit on bins that are found, and a check on those that are given
    special: dict[float, Place] | None = None
    missing: Place = "own"
    unseen: Place = "neutral"
    original: "BinRule | None" = field(default=None, compare=False)  # the same before it was edited
