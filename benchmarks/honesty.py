"""On pure noise, an honest score is 0.5."""

import warnings

import joblib
import numpy as np
import pandas as pd

from .common import show
from .safeguards.untracked import search

SEEDS = 60
_KNN = "model=knn", "selection.enabled=false", "space.k={low: 1, high: 50, step: 1}", "search.trials=100"
SEARCHES = {
    "grid": (*_KNN, "search=grid"),
    "tpe": (*_KNN, "search=tpe"),
    "tpe, pruned": (*_KNN, "search=tpe", "search.prune=true"),
    "forward selection": ("model=naive_bayes", "prepare.copies=false"),
}


def one(words: tuple[str, ...], seed: int) -> dict[str, float]:
    warnings.simplefilter("ignore")
    rng = np.random.default_rng(10_000 + seed)
    frame = pd.DataFrame(rng.normal(size=(500, 10))).assign(bad=(rng.random(500) < 0.3).astype(int))
    searched = search(frame, f"seed={seed}", *words)
    performance = searched.candidate.summary.performance
    corrected = performance.corrected["roc_auc"]
    return {
        "best trial": performance.cv["roc_auc"],
        "corrected": corrected.value,
        "interval holds 0.5": corrected.low <= 0.5 <= corrected.high,
    }


def main(*names: str) -> None:
    rows = []
    for name in names or SEARCHES:
        seeds = pd.DataFrame(joblib.Parallel(-1)(joblib.delayed(one)(SEARCHES[name], seed) for seed in range(SEEDS)))
        rows.append({"search": name, **seeds.mean(), "se of corrected": seeds["corrected"].sem()})
    show(rows)
