"""What the linear families share: named design columns, and the state that `scorers.linear` reads."""

from collections.abc import Sequence

import numpy as np

from ...prepare.sample import Sample
from ...scoring.features import Feature, with_indicators
from ...scoring.scorers.linear import LinearPredictor, LinearState
from .links import link_of


def design_names(features: Sequence[Feature], drop_first: bool = True) -> list[str]:
    """Return a name for each column of `with_indicators`."""
    names = []
    for feature in features:
        if feature.levels:
            levels = feature.levels[1:] if drop_first else feature.levels
            names += [f"{feature.name}={level}" for level in levels]
        else:
            names.append(feature.name)
    return names


def linear_state(train: Sample, coefficients: np.ndarray, intercept: float, drop_first: bool = True) -> LinearState:
    return {"kind": "linear", **linear_predictor(train, coefficients, intercept, drop_first), **link_of(train)}


def linear_predictor(
    train: Sample, coefficients: np.ndarray, intercept: float, drop_first: bool = True
) -> LinearPredictor:
    key = ("design means", drop_first)
    if key not in train.memo:
        real = train.take(train.origin >= 0)
        design = with_indicators(real.X, train.sizes, drop_first)
        train.memo[key] = np.average(design, axis=0, weights=real.sampling_weight)
    return {
        "sizes": train.sizes,
        "drop_first": drop_first,
        "coefficients": coefficients,
        "intercept": intercept,
        "means": train.memo[key],
    }
