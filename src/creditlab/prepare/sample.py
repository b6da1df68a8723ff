"""Rows before and after preparation."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..scoring.columns import Column
from ..scoring.features import Feature
from ..scoring.outputs import TaskName
from .row_metadata import or_ones

# How a time to default ends.
CENSORED, DEFAULTED, COMPETING = 0, 1, 2


@dataclass(frozen=True)
class Outcome:
    """What a model needs to know about the target."""

    task: TaskName = "binary"
    classes: int = 2  # 0 where the target is not a class
    times: tuple[float, ...] = ()  # the times at which survival is predicted
    competing: bool = False  # loans also leave in a way that rules out a default
    age: str | None = None  # the column of the loans' present age, if they are not all seen from the start
    period_rows: bool = False  # each row is the one period that ends at that age


@dataclass(frozen=True)
class DeclinedRows:
    """The declined applicants who go with some accepted rows, in random order."""

    coded: np.ndarray
    weight: np.ndarray  # on the scale of the accepted rows' weights
    times: np.ndarray | None = None
    accepted_times: np.ndarray | None = None

    def beside(self, rows: np.ndarray, accepted_weight: np.ndarray) -> "DeclinedRows":
        """Return those who go with a part of the accepted: as large a share of them, and none from a later time."""
        kept, chosen, times = np.arange(len(self.weight)), accepted_weight[rows], None
        if self.times is not None and self.accepted_times is not None:
            times = self.accepted_times[rows]
            latest = times.max(initial=-np.inf)
            kept, accepted_weight = kept[self.times <= latest], accepted_weight[self.accepted_times <= latest]
        kept = kept[: round(len(kept) * chosen.sum() / accepted_weight.sum()) if len(chosen) else 0]
        return DeclinedRows(
            self.coded[kept], self.weight[kept], None if self.times is None else self.times[kept], times
        )


@dataclass(frozen=True)
class CodedRows:
    """Columns coded as numbers, and their target, before any preprocessing."""

    coded: np.ndarray  # (rows, columns) numbers and category codes; NaN where missing
    y: np.ndarray  # (rows,) class codes or amounts; for survival (rows, 2), the time observed and how it ended
    columns: list[Column]  # how each column of `coded` was read
    outcome: Outcome
    weight: np.ndarray | None = None  # (rows,) sampling weights
    ordered: frozenset[int] = frozenset()  # the nominal columns whose categories are in order
    declined: DeclinedRows | None = None  # only inference reads them

    def take(self, rows: np.ndarray) -> "CodedRows":
        weight = None if self.weight is None else self.weight[rows]
        declined = self.declined and self.declined.beside(rows, or_ones(self.weight, len(self.y)))
        return replace(self, coded=self.coded[rows], y=self.y[rows], weight=weight, declined=declined)


@dataclass(frozen=True)
class Sample:
    """What a model is fitted on: training rows, prepared and balanced."""

    X: np.ndarray  # (rows, features) prepared numbers and category codes; NaN only if not imputed
    y: np.ndarray  # as in `CodedRows`; of two classes, 1 is positive
    balancing: np.ndarray  # (rows,) the factor that balancing gives each row, such as how often it was drawn
    origin: np.ndarray  # (rows,) position in the rows before balancing; -1 for a synthetic or an inferred row
    features: list[Feature]  # one for each column of `X`
    outcome: Outcome
    seed: int = 0  # for anything random in a fit
    sampling_weight: np.ndarray | None = None  # (rows,) how many of the population each row stands for
    memo: dict[Any, Any] = field(default_factory=dict, init=False, compare=False)  # work that trials share

    @cached_property
    def weight(self) -> np.ndarray:
        """The weight of each row (rows,) in a fit. A row of weight 3 counts as three rows."""
        return self.balancing if self.sampling_weight is None else self.balancing * self.sampling_weight

    @cached_property
    def sizes(self) -> list[int]:
        """The number of categories of each feature, and 0 for a number."""
        return [len(feature.levels) for feature in self.features]

    @property
    def class_weights(self) -> np.ndarray:
        """A matrix (rows, classes) with each row's weight under its class, and 0 elsewhere."""
        return np.where(self.y[:, None] == np.arange(self.outcome.classes), self.weight[:, None], 0.0)

    def positions(self, terms: Collection[str]) -> list[int]:
        """Return the positions of the columns of `X` that belong to `terms`, and that of any present age."""
        return [j for j, one in enumerate(self.features) if one.term in terms or one.term == self.outcome.age]

    def keep(self, positions: list[int]) -> "Sample":
        """Return this sample with only the features at these positions."""
        return replace(self, X=self.X[:, positions], features=[self.features[j] for j in positions])

    def take(self, rows: np.ndarray) -> "Sample":
        """Return this sample with only these rows, given as positions or as a mask."""
        return replace(
            self,
            X=self.X[rows],
            y=self.y[rows],
            balancing=self.balancing[rows],
            origin=self.origin[rows],
            sampling_weight=None if self.sampling_weight is None else self.sampling_weight[rows],
        )

    @property
    def has_whole_weights(self) -> bool:
        return np.allclose(self.weight, np.rint(self.weight), rtol=0, atol=1e-9)

    def repeated(self) -> "Sample":
        """Return this sample with rows repeated in place of weights, for code that cannot use frequency weights.

        Whole weights are matched exactly. A fractional remainder is carried to the next row (systematic sampling).
        """
        counts = np.diff(np.floor(np.cumsum(self.weight) + 0.5), prepend=0).astype(int)
        copies = self.take(np.repeat(np.arange(len(self.y)), counts))
        return replace(copies, balancing=np.ones(len(copies.y)), sampling_weight=None)

    def parts(self, count: int) -> np.ndarray:
        """Return each row's part (rows,), at random, but with every part having its share of a rare class."""
        order = np.lexsort([np.random.default_rng(self.seed).random(len(self.y)), self.y])
        return np.argsort(order) % count
