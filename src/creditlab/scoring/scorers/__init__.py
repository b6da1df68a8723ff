"""One module for each kind of fitted state, with the state's type beside the code that reads it.

A module is named after the `kind` of its state, and importing it here registers it. It must be a `Scorer`, and may
follow any of the other protocols of `protocols`.
"""

import numpy as np

from . import (  # noqa: F401
    additive,
    ann,
    blend,
    boosting,
    constant,
    cox,
    foreign,
    forest,
    knn,
    linear,
    naive_bayes,
    one_versus_all,
    rules,
    scorecard,
    svm,
    tree,
)
from .common import State
from .protocols import HasMembers, Scorer


def scorer_for(state: State) -> Scorer:
    return globals()[state["kind"]]


def score(state: State, X: np.ndarray) -> np.ndarray:
    return scorer_for(state).score(state, X)


def requirements(state: State) -> set[str]:
    """Return the packages beyond NumPy, SciPy and pandas that scoring needs, for `state` and every model within it."""
    packages = set(state.get("requirements", []))
    scorer = scorer_for(state)
    if isinstance(scorer, HasMembers):
        for member in scorer.members(state):
            packages |= requirements(member)
    return packages
