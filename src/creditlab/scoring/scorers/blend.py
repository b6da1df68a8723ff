"""A weighted mean of several models' scores, each at its calibrated slope. Its features are the columns as read."""

import numpy as np

from .common import State


def score(state: State, X: np.ndarray) -> np.ndarray:
    from ..pipeline import Pipeline

    parts = (
        member["weight"] * member["slope"] * Pipeline.from_plain(member["pipeline"]).score(X)
        for member in state["members"]
    )
    return sum(parts, start=np.zeros(()))
