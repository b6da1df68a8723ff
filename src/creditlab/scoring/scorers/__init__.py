"""One module for each kind of fitted state.

A module has `score(state, X)`. It may add `contributions` (exact reasons), `extra_columns` and `explain`.
Two-class scores are margins: above 0 the fitted model itself says positive.
"""

from types import ModuleType

import numpy as np

from . import (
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

_MODULES = (
    *(ann, blend, boosting, constant, cox, foreign, forest, knn),
    *(linear, naive_bayes, one_versus_all, rules, scorecard, svm, tree),
)
_BY_KIND = {module.__name__.rpartition(".")[2]: module for module in _MODULES}


def of(state: State) -> ModuleType:
    return _BY_KIND[state["kind"]]


def score(state: State, X: np.ndarray) -> np.ndarray:
    return of(state).score(state, X)
