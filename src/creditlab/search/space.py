"""A search space, from its YAML form."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import numpy as np

from ..errors import UserError, require_choice
from ..models.family import Params

FIELDS = ("choices", "low", "high", "step", "log", "points", "when", "sweep")
MAX_GRID = 100_000
_EVERY_COLUMN = "*"


@dataclass(frozen=True)
class Dimension:
    name: str
    values: list[Any]  # the choices, the steps, or a grid's points on a range
    ordered: bool = False
    bounds: tuple[float, float] | None = None  # of a range without steps, which samplers draw from freely
    log: bool = False
    when: dict[str, list[Any]] = field(default_factory=dict)
    sweep: bool = False  # every proposal is tried at all values, which share their work

    @property
    def whole(self) -> bool:
        return self.bounds is not None and all(type(bound) is int for bound in self.bounds)

    @property
    def support(self) -> Sequence[Any] | None:
        """Return every value that a sampler can draw, if they can be listed."""
        if self.bounds is None or self.sweep:
            return self.values
        return range(int(self.bounds[0]), int(self.bounds[1]) + 1) if self.whole else None

    def applies(self, params: Params) -> bool:
        return self.name not in params and all(params.get(name) in values for name, values in self.when.items())


@dataclass(frozen=True)
class Space:
    dimensions: list[Dimension]
    fixed: Params

    @property
    def varied(self) -> set[str]:
        """Return the names in which trials can differ."""
        names = [dimension.name for dimension in self.dimensions]
        return {d.name for d in self.dimensions if len(d.values) > 1 or d.bounds or names.count(d.name) > 1} - set(
            self.fixed
        )

    def expand(self, values_of: Callable[[int, Dimension], Sequence[Any]]) -> Iterator[Params]:
        """Return every combination of the values given for each dimension, where its condition holds."""

        def grow(params: Params, position: int) -> Iterator[Params]:
            if position == len(self.dimensions):
                yield params
            elif not (dimension := self.dimensions[position]).applies(params):
                yield from grow(params, position + 1)
            else:
                for value in values_of(position, dimension):
                    yield from grow(params | {dimension.name: value}, position + 1)

        return grow(dict(self.fixed), 0)

    def grid(self) -> list[Params]:
        points = list(islice(self.expand(lambda _, dimension: dimension.values), MAX_GRID + 1))
        if len(points) > MAX_GRID:
            raise UserError(f"The grid has more than {MAX_GRID:,} points. Use fewer values, or search=tpe.")
        return points

    def size(self, most: int) -> int:
        """Return how many different points a sampler can draw, counting no further than `most`."""
        return sum(1 for _ in islice(self.expand(lambda _, dimension: dimension.support or range(most)), most))


def parse_space(spec: Mapping[str, Any], fixed: Params, columns: Sequence[str]) -> Space:
    """Parse a search space. A name in `fixed` is not searched. `weight.*` stands for one dimension for each column."""
    dimensions: list[Dimension] = []
    for name, entry in sorted(spec.items(), key=lambda item: str(item[0]).endswith(_EVERY_COLUMN)):
        names = [name[:-1] + column for column in columns] if str(name).endswith(_EVERY_COLUMN) else [str(name)]
        several = isinstance(entry, list) and entry and all(isinstance(one, dict) for one in entry)
        for one in entry if several else [entry]:
            for each in names:
                dimension = _dimension(each, one)
                for parent in dimension.when:
                    require_choice(
                        f"name in space.{name}.when (it must come earlier)",
                        parent,
                        [*fixed, *(d.name for d in dimensions)],
                    )
                dimensions.append(dimension)
    return Space(dimensions, fixed)


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _dimension(name: str, entry: Any) -> Dimension:
    entry = entry if isinstance(entry, dict) else {"choices": entry}
    for key in entry:
        require_choice(f"key in space.{name}", key, FIELDS)
    if not isinstance(when := entry.get("when", {}), dict):
        raise UserError(f"space.{name}.when must map an earlier name to values, as in {{kernel: [polynomial]}}.")
    common: dict[str, Any] = {
        "when": {key: _listed(values) for key, values in when.items()},
        "sweep": bool(entry.get("sweep")),
    }
    if "choices" in entry:
        if not (choices := list({repr(value): value for value in _listed(entry["choices"])}.values())):
            raise UserError(f"The space is empty: space.{name} has no values. Give it at least one.")
        return Dimension(name, choices, **common)

    low, high, step, log = entry.get("low"), entry.get("high"), entry.get("step"), bool(entry.get("log"))
    points = entry.get("points", 5)
    if not all(type(value) in (int, float) and np.isfinite(value) for value in (low, high, step or 1, points)):
        raise UserError(f"space.{name} needs a list of choices, or numbers for low and high.")
    if low > high:
        raise UserError(f"The space is empty: space.{name} has low {low} above high {high}. Swap them.")
    if log and (low <= 0 or step):
        raise UserError(
            f"space.{name} is on a log scale, so low must be above 0, and it takes points instead of a step."
        )
    if step is not None or low == high:
        count = int((high - low) / step + 1e-9) + 1 if step and step > 0 else int(low == high)
        if not 0 < count <= MAX_GRID:
            raise UserError(f"space.{name}.step must be above 0, and give at most {MAX_GRID:,} values.")
        return Dimension(name, [round(low + i * (step or 0), 12) for i in range(count)], ordered=True, **common)
    if not 1 <= points <= MAX_GRID:
        raise UserError(f"space.{name}.points must be from 1 to {MAX_GRID:,}.")
    whole = type(low) is int and type(high) is int
    spaced = (np.geomspace if log else np.linspace)(low, high, int(points))
    values = list(dict.fromkeys(round(value) if whole else float(f"{value:.12g}") for value in spaced))
    return Dimension(name, values, True, (low, high), log, **common)
