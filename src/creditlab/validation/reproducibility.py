"""The comparison of a repeated search's numbers with those of the stored search."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

# This allows only for rounding, such as from a processor that adds in a different order.
RELATIVE_TOLERANCE = 1e-9
_ABSOLUTE_TOLERANCE = 1e-12
ABSENT = "(absent)"


@dataclass(frozen=True)
class Difference:
    """A value that differs. For an array, `stored` and `repeated` are the first of its `count` values that differ."""

    name: str
    stored: Any
    repeated: Any
    count: int = 1


@dataclass
class ReproducibilityResult:
    """How many values were compared, and which of them differ."""

    compared: int = 0
    rounded: int = 0  # values within the tolerance, but not equal to the last bit
    unmatched: int = 0  # stored values that the repeat lacks because the method has changed
    differences: list[Difference] = field(default_factory=list)

    @property
    def differing(self) -> int:
        return sum(difference.count for difference in self.differences)


def compare_numbers(
    stored: dict[str, Any], repeated: dict[str, Any], same_method: bool = True
) -> ReproducibilityResult:
    """Compare each value in `stored` with the value at the same place in `repeated`.

    A value that only the repeat has is ignored, because a later release may store more. A value that only the stored
    search has is a difference, unless the method has changed since.
    """
    found = ReproducibilityResult()
    counterparts = dict(_leaves(repeated, ""))
    for name, values in _leaves(stored, ""):
        if name in counterparts:
            _compare(name, values, counterparts[name], found)
        elif same_method:
            found.compared += values.size
            found.differences.append(Difference(name, _described(values), ABSENT, max(values.size, 1)))
        else:
            found.unmatched += values.size
    return found


def _leaves(nested: Any, name: str) -> Iterator[tuple[str, np.ndarray]]:
    """Yield every scalar and every array in a nested structure, with its path."""
    if isinstance(nested, dict):
        for key, value in nested.items():
            yield from _leaves(value, f"{name}.{key}" if name else key)
    elif isinstance(nested, list | tuple) and any(isinstance(one, dict | list | tuple | np.ndarray) for one in nested):
        for position, value in enumerate(nested):
            yield from _leaves(value, f"{name}[{position}]")
    elif nested is not None:
        yield name, np.asarray(nested)


def _compare(name: str, stored: np.ndarray, repeated: np.ndarray, found: ReproducibilityResult) -> None:
    found.compared += stored.size
    if stored.shape != repeated.shape:
        found.differences.append(Difference(name, _described(stored), _described(repeated), max(stored.size, 1)))
        return
    if stored.dtype.kind == "f" and repeated.dtype.kind in "fi":
        same = np.isclose(repeated, stored, RELATIVE_TOLERANCE, _ABSOLUTE_TOLERANCE, equal_nan=True)
        found.rounded += int(np.sum(same & (stored != repeated) & ~np.isnan(stored)))
    else:
        same = np.asarray(stored.astype(object) == repeated.astype(object))
    if not same.all():
        first = np.unravel_index(same.argmin(), same.shape)
        place = f"[{', '.join(map(str, first))}]" if first else ""
        found.differences.append(Difference(name + place, stored.item(first), repeated.item(first), int((~same).sum())))


def _described(values: np.ndarray) -> Any:
    return values.item() if values.ndim == 0 else f"{' x '.join(map(str, values.shape))} values"
