"""What the linear families share: named design columns, and the state that `scorers.linear` reads."""

from collections.abc import Sequence

import numpy as np

from ..prepare.sample import Sample
from ..scoring.features import Feature, with_indicators
from ..scoring.scorers.common import State


def design_names(features: Sequence[Feature], drop_first: bool = True) -> list[str]:
    """A name for each column of `with_indicators`."""
    return [
        name
        for feature in features
        for name in (
            [f"{feature.name}={level}" for level in feature.levels[drop_first:]] if feature.levels else [feature.name]
        )
    ]


def linear_state(train: Sample, coefficients: np.ndarray, intercept: float, drop_first: bool = True) -> State:
    key = ("design means", drop_first)
    if key not in train.memo:
        train.memo[key] = with_indicators(train.X[train.origin >= 0], train.sizes, drop_first).mean(axis=0)
    return {
        "kind": "linear",
        "sizes": train.sizes,
        "drop_first": drop_first,
        "coefficients": coefficients,
        "intercept": intercept,
        "means": train.memo[key],
    }
