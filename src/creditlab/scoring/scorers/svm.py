"""A support vector machine's decision value, as matrix products."""

from collections.abc import Callable
from typing import Literal, TypedDict

import numpy as np

from ..features import with_indicators
from .common import FitNotes, in_blocks


class Kernel(TypedDict):
    """A kernel's parameters, as in libsvm. The linear kernel has gamma 1 and coef0 0."""

    kernel: Literal["radial", "linear", "polynomial", "sigmoid"]
    gamma: float
    degree: int
    coef0: float


class SvmState(FitNotes, Kernel):
    kind: Literal["svm"]
    sizes: list[int]  # the number of categories of each feature; 0 for a number
    support: np.ndarray  # (support vectors, features)
    dual: np.ndarray  # (support vectors,) signed dual coefficients
    intercept: float


def kernel_against(others: np.ndarray, settings: Kernel) -> Callable[[np.ndarray], np.ndarray]:
    """Return a function from rows to their kernel values against `others`."""
    name = settings["kernel"]
    gamma = settings["gamma"]
    if name == "radial":
        # -gamma |a - b|^2 as one product, by giving each side its squared length and a 1.
        right = gamma * np.column_stack([2 * others, -np.ones(len(others)), -(others**2).sum(axis=1)]).T
    else:
        right = np.vstack([gamma * others.T, np.full(len(others), settings["coef0"])])

    def kernel(rows: np.ndarray) -> np.ndarray:
        lengths = [(rows**2).sum(axis=1)] if name == "radial" else []
        values = np.column_stack([rows, *lengths, np.ones(len(rows))]) @ right
        if name == "radial":
            return np.exp(values, out=values)
        if name == "sigmoid":
            return np.tanh(values, out=values)
        return values ** settings["degree"] if name == "polynomial" else values

    return kernel


def score(state: SvmState, X: np.ndarray) -> np.ndarray:
    kernel = kernel_against(with_indicators(state["support"], state["sizes"]), state)
    rows = with_indicators(X, state["sizes"])
    return in_blocks(lambda block: kernel(block) @ state["dual"], rows, len(state["dual"])) + state["intercept"]
