"""Any scikit-learn classifier, pickled."""

import pickle
from functools import lru_cache
from typing import Any, Literal

import numpy as np

from ..features import with_indicators
from .common import FitNotes, HasFloor, share_margin


class ForeignState(FitNotes, HasFloor):
    kind: Literal["foreign"]
    sizes: list[int]  # the number of categories of each feature; 0 for a number
    pickle: np.ndarray  # the bytes of the estimator, which was fitted on `with_indicators`


@lru_cache(maxsize=4)
def _estimator(pickled: bytes) -> Any:
    return pickle.loads(pickled)


def score(state: ForeignState, X: np.ndarray) -> np.ndarray:
    estimator = _estimator(state["pickle"].tobytes())
    rows = with_indicators(X if len(X) else np.zeros((1, X.shape[1])), state["sizes"])
    if hasattr(estimator, "predict_proba"):
        return share_margin(state, estimator.predict_proba(rows))[: len(X)]
    return estimator.decision_function(rows)[: len(X)]
