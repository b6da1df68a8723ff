"""A LightGBM model, kept as LightGBM's own text."""

from functools import lru_cache
from typing import Any, Literal

import numpy as np

from .common import FitNotes


class BoostingState(FitNotes):
    kind: Literal["boosting"]
    text: str  # from `Booster.model_to_string`
    trees: int  # boosting rounds to use


@lru_cache(maxsize=4)
def booster(text: str) -> Any:
    import lightgbm

    return lightgbm.Booster(model_str=text)


def score(state: BoostingState, X: np.ndarray) -> np.ndarray:
    # One row is always sent, because LightGBM refuses an empty batch.
    rows = X if len(X) else np.zeros((1, X.shape[1]))
    return booster(state["text"]).predict(rows, raw_score=True, num_iteration=state["trees"])[: len(X)]


def contributions(state: BoostingState, X: np.ndarray) -> np.ndarray:
    """Return TreeSHAP values; the last column, which LightGBM adds, is the expected score."""
    return booster(state["text"]).predict(X, pred_contrib=True, num_iteration=state["trees"])[:, :-1]
