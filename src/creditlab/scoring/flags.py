"""Cells that are unlike any that the model was trained on."""

from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any

import numpy as np

from .columns import Column

LATE_TIME = "time: beyond training"


class Flag(IntEnum):
    NONE = 0
    UNSEEN_LEVEL = 1
    UNREADABLE = 2
    OUT_OF_RANGE = 3
    UNEXPECTED_BLANK = 4

    @property
    def words(self) -> str:
        return self.name.lower().replace("_", " ")


@dataclass(frozen=True)
class TrainingRange:
    """What one column looked like in training. All but `blanks` describes numbers only."""

    blanks: float  # the share of cells that were missing
    smallest: float = -np.inf
    largest: float = np.inf
    low: float = -np.inf  # from `low` to `high` is the range, widened by what its tails make likely
    high: float = np.inf
    least_positive: float = 0.0  # a positive value below it is too small by orders of magnitude
    sizes: list[float] = field(default_factory=list)  # the quartiles of the sizes of the values that are not 0
    whole: bool = False  # whether all were whole numbers

    def out_of_range(self, values: Any) -> Any:
        """Return whether a number, or each value of an array, is far outside the training range."""
        return (values < self.low) | (values > self.high) | ((values > 0) & (values < self.least_positive))


def cell_flags(coded: np.ndarray, failed: np.ndarray, column: Column, seen: TrainingRange | None) -> np.ndarray:
    """Return the `Flag` of each cell of one column, from the two results of `Column.read`."""
    flags = np.zeros(len(coded), dtype=np.int8)
    if seen:
        flags[seen.out_of_range(coded)] = Flag.OUT_OF_RANGE
        if not seen.blanks:
            flags[np.isnan(coded)] = Flag.UNEXPECTED_BLANK
    flags[failed] = Flag.UNREADABLE
    if column.nominal:
        flags[failed & (coded == len(column.levels))] = Flag.UNSEEN_LEVEL
    return flags


@dataclass(frozen=True)
class ParsedInput:
    """Rows as a model reads them. `coded` and `flags` are (rows, all columns); an unused one is NaN and unflagged."""

    coded: np.ndarray  # numbers and category codes, NaN where missing
    flags: np.ndarray  # each cell's `Flag`
    caught: np.ndarray  # (rows, rules) whether each of the policy's rules holds
    unreadable_by_rule: np.ndarray  # (rows, rules) whether one of its inputs could not be read
    is_late: np.ndarray | bool = False  # (rows,) whether a time to default is asked past those of training

    @property
    def is_flagged(self) -> np.ndarray:
        return np.asarray(self.flags.any(axis=1) | self.unreadable_by_rule.any(axis=1) | self.is_late)

    def doubtful(self, used: list[int]) -> np.ndarray:
        """Return the mask of the rows that a model should not approve alone. A new category is no such case."""
        is_odd = (self.flags > Flag.UNSEEN_LEVEL).any(axis=1) | self.unreadable_by_rule.any(axis=1)
        return np.asarray(is_odd | np.isnan(self.coded).all(axis=1) if len(used) > 1 else is_odd)

    def count(self, flag: Flag) -> np.ndarray:
        """Return the number of cells in each column that have this flag."""
        return (self.flags == flag).sum(axis=0)
