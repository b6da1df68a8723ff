"""Features and a fitted state together: read columns in, raw scores out."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from . import scorers
from .features import Feature, compute_features
from .scorers.common import State


@dataclass(frozen=True)
class Pipeline:
    features: list[Feature]
    state: State

    @classmethod
    def from_plain(cls, plain: dict[str, Any]) -> "Pipeline":
        return cls([Feature(**feature) for feature in plain["features"]], plain["state"])

    def plain(self) -> dict[str, Any]:
        return {"features": [vars(feature) for feature in self.features], "state": self.state}

    def inputs(self, coded: np.ndarray) -> np.ndarray:
        return compute_features(self.features, coded)

    def score(self, coded: np.ndarray) -> np.ndarray:
        return scorers.score(self.state, self.inputs(coded))

    def contributions(self, coded: np.ndarray, typical: np.ndarray) -> np.ndarray:
        """How far each raw column pushes each row's score; copies and indicators count under their source."""
        by_column = np.zeros(coded.shape)
        exact = getattr(scorers.of(self.state), "contributions", None)
        if exact:
            for feature, contribution in zip(self.features, exact(self.state, self.inputs(coded)).T, strict=True):
                by_column[:, feature.source] += contribution
            return by_column
        actual = self.score(coded)
        for source in {feature.source for feature in self.features}:
            replaced = coded.copy()
            replaced[:, source] = typical[source]
            by_column[:, source] = actual - self.score(replaced)
        return by_column
