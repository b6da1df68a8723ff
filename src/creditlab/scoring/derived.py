"""Columns that a formula works out from others, and the raw columns that feed it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from .columns import Column
from .dates import DateFormat
from .formulas import Tree, evaluate
from .values import level_key

ValueType = Literal["number", "date", "text"]


@dataclass(frozen=True)
class FormulaInput(Column):
    """A raw column as formulas read it. It is `nominal` unless it holds numbers.

    For text, `levels` holds only the texts that the formulas name.
    """

    date_format: DateFormat | None = None
    examples: list[Any] = field(default_factory=list)  # common values, as cells; the first is the typical one

    @property
    def value_type(self) -> ValueType:
        return "date" if self.date_format else "text" if self.nominal else "number"

    def read(self, cells: pd.Series) -> tuple[np.ndarray, np.ndarray]:
        """Return the cells as `evaluate` takes them, and a mask of the unreadable ones."""
        if not self.nominal:
            return super().read(cells)
        positions, values = self.distinct(cells)
        read, unreadable = zip(*map(self.read_cell, [*values, None]), strict=True)
        return np.array(read, dtype=float if self.date_format else object)[positions], np.array(unreadable)[positions]

    def read_cell(self, value: object) -> tuple[float | str | None, bool]:
        """Return one date or text, and whether it is unreadable."""
        if self.date_format:
            day = np.nan if value is None else self.date_format.read(value)
            return day, day != day and value is not None and level_key(value) not in self.missing
        if value is None or level_key(value) in self.missing:
            return None, False
        return level_key(value) if isinstance(value, float) else str(value).strip(" "), False


@dataclass(frozen=True)
class DerivedColumn(Column):
    """A formula's result, which is then read like the cells of a raw column."""

    formula: str = ""  # as the user wrote it
    tree: Tree = field(default_factory=list)
    gives_text: bool = False  # otherwise it gives numbers, which may still be `nominal`
    sources: list[FormulaInput] = field(default_factory=list)

    @property
    def raw_columns(self) -> Sequence[Column]:
        return self.sources

    def work_out(self, cells: Mapping[str, pd.Series]) -> tuple[pd.Series, np.ndarray]:
        """Return the formula's results, and a mask of the rows in which one of its inputs is unreadable."""
        read = {source.name: source.read(cells[source.name]) for source in self.sources}
        index = cells[self.sources[0].name].index
        results = evaluate(self.tree, {name: values for name, (values, _) in read.items()}, len(index))
        return pd.Series(results, index, results.dtype), np.any([failed for _, failed in read.values()], axis=0)

    def read_from(self, cells: Mapping[str, pd.Series]) -> tuple[np.ndarray, np.ndarray]:
        results, failed = self.work_out(cells)
        coded, unseen = self.read(results)
        return coded, failed | unseen

    def with_decimal(self, mark: str) -> "DerivedColumn":
        return replace(self, sources=[replace(source, decimal=mark) for source in self.sources])


def column_from_dict(plain: dict[str, Any]) -> Column:
    """Return a model's column, raw or derived, from its stored fields."""
    return derived_from_dict(plain) if "formula" in plain else Column(**plain)


def derived_from_dict(plain: dict[str, Any]) -> DerivedColumn:
    sources = [
        FormulaInput(**one | {"date_format": one["date_format"] and DateFormat(**one["date_format"])})
        for one in plain["sources"]
    ]
    return replace(DerivedColumn(**plain), sources=sources)
