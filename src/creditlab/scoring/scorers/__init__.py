"""One module for each kind of fitted state, with the state's type beside the code that reads it.

A module is named after the `kind` of its state, and importing it here registers it. It must be a `Scorer`, and may
follow any of the other protocols of `protocols`.
"""

from collections.abc import Iterator
from typing import cast

import numpy as np
from scipy.special import expit

from . import (  # noqa: F401
    additive,
    ann,
    blend,
    boosting,
    constant,
    cox,
    foreign,
    forest,
    hazard,
    knn,
    linear,
    naive_bayes,
    one_versus_all,
    rules,
    scorecard,
    svm,
    tree,
    two_stage,
)
from .common import State
from .protocols import HasMembers, Scorer


def scorer_for(state: State) -> Scorer:
    return globals()[state["kind"]]


def score(state: State, X: np.ndarray) -> np.ndarray:
    scores = scorer_for(state).score(state, X)
    if "link" not in state:
        return scores
    return expit(scores) if state["link"] == "logit" else scores.clip(0, 1)


def states_within(state: State) -> Iterator[State]:
    """Yield `state`, and that of every model within it."""
    yield state
    scorer = scorer_for(state)
    if isinstance(scorer, HasMembers):
        for member in scorer.members(state):
            yield from states_within(member)


def requirements(state: State) -> set[str]:
    """Return the packages beyond NumPy, SciPy and pandas that scoring needs, for `state` and every model within it."""
    return {package for one in states_within(state) for package in one.get("requirements", [])}


def foreign_states(state: State) -> list[foreign.ForeignState]:
    """Return the states of the user's own estimators within `state`."""
    return [cast(foreign.ForeignState, one) for one in states_within(state) if one["kind"] == "foreign"]
