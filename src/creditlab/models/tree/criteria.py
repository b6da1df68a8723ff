"""What makes a split good: the only part of the tree that depends on the kind of target."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np
from scipy.special import xlogy

from ...prepare.sample import Sample
from ..common.leaves import time_knots

IMPURITIES: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "entropy": lambda shares: -2 * xlogy(shares, shares).sum(axis=-1),  # doubled, so that a node's cost is its deviance
    "gini": lambda shares: 1 - (shares**2).sum(axis=-1),
    "error": lambda shares: 1 - shares.max(axis=-1),
}


class Criterion(ABC):
    """Scores groups of rows by sums that add up over rows."""

    most_thresholds: int | None = None
    ordering_is_exact = True  # the best partition of categories is a cut in one of `orderings`

    @abstractmethod
    def sums(self, rows: np.ndarray, groups: np.ndarray, count: int) -> np.ndarray:
        """Return one line of sums for each of `count` groups."""

    @abstractmethod
    def size(self, sums: np.ndarray) -> np.ndarray: ...

    @abstractmethod
    def cost(self, sums: np.ndarray) -> np.ndarray: ...

    @abstractmethod
    def orderings(self, sums: np.ndarray) -> np.ndarray:
        """Return keys to sort categories by, one column for each order worth trying."""

    def gain(self, left: np.ndarray, total: np.ndarray) -> np.ndarray:
        return self.cost(total) - self.cost(left) - self.cost(total - left)


class Impurity(Criterion):
    def __init__(self, train: Sample, impurity: str) -> None:
        self.y, self.weight = train.y, train.weight
        self.classes = train.outcome.classes
        self.impurity = IMPURITIES[impurity]
        self.ordering_is_exact = self.classes == 2

    def sums(self, rows: np.ndarray, groups: np.ndarray, count: int) -> np.ndarray:
        cells = groups * self.classes + self.y[rows]
        return np.bincount(cells, self.weight[rows], count * self.classes).reshape(count, self.classes)

    def size(self, sums: np.ndarray) -> np.ndarray:
        return sums.sum(axis=-1)

    def cost(self, sums: np.ndarray) -> np.ndarray:
        size = self.size(sums)
        return size * self.impurity(np.maximum(sums, 0) / size[..., None])

    def orderings(self, sums: np.ndarray) -> np.ndarray:
        shares = sums / self.size(sums)[:, None]
        # With two classes, one share gives the same cuts as the other.
        return shares[:, 1:] if self.classes == 2 else shares


class SquaredError(Criterion):
    def __init__(self, train: Sample) -> None:
        centred = train.y - train.y.mean()
        self.moments = train.weight, train.weight * centred, train.weight * centred**2

    def sums(self, rows: np.ndarray, groups: np.ndarray, count: int) -> np.ndarray:
        return np.column_stack([np.bincount(groups, moment[rows], count) for moment in self.moments])

    def size(self, sums: np.ndarray) -> np.ndarray:
        return sums[..., 0]

    def cost(self, sums: np.ndarray) -> np.ndarray:
        return sums[..., 2] - sums[..., 1] ** 2 / sums[..., 0]

    def orderings(self, sums: np.ndarray) -> np.ndarray:
        return sums[:, [1]] / sums[:, [0]]


class LogRank(Criterion):
    """The log-rank criterion, for survival.

    Sums are the events at each time, then the rows at risk at each time. A gain is the log-rank chi-square.
    """

    most_thresholds = 256
    ordering_is_exact = False

    def __init__(self, train: Sample) -> None:
        knots = time_knots(train.y[:, 0], most=128)
        self.times = len(knots)
        self.time_index = np.searchsorted(knots, train.y[:, 0])
        self.weight = train.weight
        self.event = train.weight * train.y[:, 1]

    def sums(self, rows: np.ndarray, groups: np.ndarray, count: int) -> np.ndarray:
        cells = groups * self.times + self.time_index[rows]
        shape = (count, self.times)
        events = np.bincount(cells, self.event[rows], count * self.times).reshape(shape)
        exits = np.bincount(cells, self.weight[rows], count * self.times).reshape(shape)
        return np.hstack([events, exits[:, ::-1].cumsum(axis=1)[:, ::-1]])

    def size(self, sums: np.ndarray) -> np.ndarray:
        return sums[..., self.times]

    def cost(self, sums: np.ndarray) -> np.ndarray:
        """Return the number of events: the scale on which a chi-square is large or small."""
        return sums[..., : self.times].sum(axis=-1)

    def gain(self, left: np.ndarray, total: np.ndarray) -> np.ndarray:
        events = total[: self.times]
        at_risk = np.maximum(total[self.times :], 1)
        share = left[..., self.times :] / at_risk
        variance = (share * (1 - share)) @ (events * (at_risk - events) / np.maximum(at_risk - 1, 1))
        return (self.cost(left) - share @ events) ** 2 / np.maximum(variance, 1e-12)

    def orderings(self, sums: np.ndarray) -> np.ndarray:
        total = sums.sum(axis=0)
        expected = sums[:, self.times :] @ (total[: self.times] / np.maximum(total[self.times :], 1))
        return (self.cost(sums) / np.maximum(expected, 1e-12))[:, None]


def criterion_for(train: Sample, impurity: str) -> Criterion:
    if train.outcome.classes:
        return Impurity(train, impurity)
    return SquaredError(train) if train.y.ndim == 1 else LogRank(train)
