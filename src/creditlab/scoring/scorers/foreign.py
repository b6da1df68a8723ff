"""Any scikit-learn classifier, pickled."""

import pickle
from functools import lru_cache
from typing import Any

import numpy as np

from ..features import with_indicators
from .common import State, share_margin


@lru_cache(maxsize=4)
def _estimator(pickled: bytes) -> Any:
    return pickle.loads(pickled)


def score(state: State, X: np.ndarray) -> np.ndarray:
    estimator = _estimator(state["pickle"].tobytes())
    rows = with_indicators(X if len(X) else np.zeros((1, X.shape[1])), state["sizes"])
    if hasattr(estimator, "predict_proba"):
        return share_margin(estimator.predict_proba(rows))[: len(X)]
    return estimator.decision_function(rows)[: len(X)]
