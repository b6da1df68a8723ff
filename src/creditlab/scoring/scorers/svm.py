"""A support vector machine's decision value, as matrix products."""

from collections.abc import Callable

import numpy as np

from ..features import with_indicators
from .common import State, in_blocks


def kernel_against(others: np.ndarray, settings: State) -> Callable[[np.ndarray], np.ndarray]:
    """A function from rows to their kernel values against `others`."""
    name, gamma = settings["kernel"], settings.get("gamma", 1.0)
    if name == "radial":
        # -gamma |a - b|^2 as one product, by giving each side its squared length and a 1.
        right = gamma * np.column_stack([2 * others, -np.ones(len(others)), -(others**2).sum(axis=1)]).T
    else:
        right = np.vstack([gamma * others.T, np.full(len(others), settings.get("coef0", 0.0))])

    def kernel(rows: np.ndarray) -> np.ndarray:
        lengths = [(rows**2).sum(axis=1)] if name == "radial" else []
        values = np.column_stack([rows, *lengths, np.ones(len(rows))]) @ right
        if name == "radial":
            return np.exp(values, out=values)
        if name == "sigmoid":
            return np.tanh(values, out=values)
        return values ** settings["degree"] if name == "polynomial" else values

    return kernel


def score(state: State, X: np.ndarray) -> np.ndarray:
    kernel = kernel_against(with_indicators(state["support"], state["sizes"]), state)
    rows = with_indicators(X, state["sizes"])
    return in_blocks(lambda block: kernel(block) @ state["dual"], rows, len(state["dual"])) + state["intercept"]
