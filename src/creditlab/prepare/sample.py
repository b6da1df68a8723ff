"""Rows before and after preparation."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..scoring.columns import Column
from ..scoring.features import Feature


@dataclass(frozen=True)
class Outcome:
    """What a model must know of the target."""

    task: str = "binary"
    classes: int = 2  # 0 where the target is no class
    times: tuple[float, ...] = ()  # where survival is wanted


@dataclass(frozen=True)
class Rows:
    """Read columns and their target: a class code, an amount, or a (time, event) pair."""

    coded: np.ndarray
    y: np.ndarray
    columns: list[Column]
    outcome: Outcome

    def take(self, rows: np.ndarray) -> "Rows":
        return replace(self, coded=self.coded[rows], y=self.y[rows])


@dataclass(frozen=True)
class Sample:
    """What a model is fitted on."""

    X: np.ndarray
    y: np.ndarray
    weight: np.ndarray
    origin: np.ndarray  # position in the rows before balancing; -1 for a synthetic row
    features: list[Feature]
    outcome: Outcome
    seed: int = 0
    memo: dict[Any, Any] = field(default_factory=dict, init=False, compare=False)  # work that candidates share

    @cached_property
    def sizes(self) -> list[int]:
        return [len(feature.levels) for feature in self.features]

    @property
    def class_weights(self) -> np.ndarray:
        """Rows x classes: each row's weight, under its class."""
        return (self.y[:, None] == np.arange(self.outcome.classes)) * self.weight[:, None]

    def positions(self, terms: Collection[str]) -> list[int]:
        return [j for j, feature in enumerate(self.features) if feature.term in terms]

    def keep(self, positions: list[int]) -> "Sample":
        return replace(self, X=self.X[:, positions], features=[self.features[j] for j in positions])

    def take(self, rows: np.ndarray) -> "Sample":
        return replace(self, X=self.X[rows], y=self.y[rows], weight=self.weight[rows], origin=self.origin[rows])

    def repeated(self) -> "Sample":
        """Whole weights written out as copies, for code that has no weights or treats them otherwise."""
        copies = self.take(np.repeat(np.arange(len(self.y)), np.rint(self.weight).astype(int)))
        return replace(copies, weight=np.ones(len(copies.y)))
