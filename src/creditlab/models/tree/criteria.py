"""What makes a split good: the only part of the tree that depends on the kind of target."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np
from scipy.special import xlogy

from ...metrics.survival import chance_uncensored
from ...prepare.sample import COMPETING, DEFAULTED, Sample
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


class FractionDeviance(SquaredError):
    """The deviance of the Bernoulli quasi-likelihood. Sums are the weight, the total, and the saturated likelihood."""

    def __init__(self, train: Sample) -> None:
        y = train.y
        self.moments = train.weight, train.weight * y, train.weight * (xlogy(y, y) + xlogy(1 - y, 1 - y))

    def cost(self, sums: np.ndarray) -> np.ndarray:
        mean = (sums[..., 1] / sums[..., 0]).clip(0, 1)
        return 2 * (sums[..., 2] - sums[..., 0] * (xlogy(mean, mean) + xlogy(1 - mean, 1 - mean)))


class LogRank(Criterion):
    """The log-rank criterion, for survival.

    Sums are the events at each time, then the rows at risk at each time. A gain is the log-rank chi-square.
    After a competing exit, a row stays at risk for as long as it would have been observed, as in Gray's test (1988).
    A split therefore separates the chances of default, whichever of the two hazards causes the difference.
    """

    most_thresholds = 256
    ordering_is_exact = False

    def __init__(self, train: Sample) -> None:
        knots = time_knots(train.y[:, 0], most=128)
        self.times = len(knots)
        self.time_index = np.searchsorted(knots, train.y[:, 0])
        self.weight = train.weight
        time, end = train.y.T
        self.event = train.weight * (end == DEFAULTED)
        self.has_competing = train.outcome.competing
        self.observed = chance_uncensored(time, end, np.nextafter(knots, -np.inf), train.weight)
        self.staying = train.weight * (end == COMPETING) / self.observed[self.time_index]

    def sums(self, rows: np.ndarray, groups: np.ndarray, count: int) -> np.ndarray:
        cells = groups * self.times + self.time_index[rows]
        shape = (count, self.times)
        events = np.bincount(cells, self.event[rows], count * self.times).reshape(shape)
        exits = np.bincount(cells, self.weight[rows], count * self.times).reshape(shape)
        at_risk = exits[:, ::-1].cumsum(axis=1)[:, ::-1]
        if self.has_competing:
            staying = np.bincount(cells, self.staying[rows], count * self.times).reshape(shape)
            at_risk = at_risk + (staying.cumsum(axis=1) - staying) * self.observed
        return np.hstack([events, at_risk])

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
    return {"regression": SquaredError, "fraction": FractionDeviance, "survival": LogRank}[train.outcome.task](train)
