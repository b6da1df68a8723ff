"""On pure noise, an honest figure is 0.5 and nothing deserves promotion."""

import warnings
from contextlib import closing

import joblib
import numpy as np
import pandas as pd

from creditlab.config import Gates
from creditlab.execution.serial import SerialExecutor
from creditlab.search.checkpoint import Checkpoint
from creditlab.search.search import Search
from creditlab.search.trials import Listener
from creditlab.validation.gates import PASSED, beats_baseline
from creditlab.validation.performance import baseline_performance, performance_of

from .common import setup_of, show

SEEDS = 60
_KNN = "model=knn", "selection.enabled=false", "space.k={low: 1, high: 50, step: 1}", "search.trials=100"
SEARCHES = {
    "grid": (*_KNN, "search=grid"),
    "tpe": (*_KNN, "search=tpe"),
    "forward selection": ("model=naive_bayes", "prepare.copies=false"),
}


def one(words: tuple[str, ...], seed: int) -> dict[str, float]:
    warnings.simplefilter("ignore")
    rng = np.random.default_rng(10_000 + seed)
    frame = pd.DataFrame(rng.normal(size=(500, 10))).assign(y=rng.random(500) < 0.3)
    setup = setup_of("data=file", "data.target=y", f"seed={seed}", *words, frame=frame)
    with SerialExecutor() as executor, closing(Checkpoint()) as checkpoint:
        found = Search(setup, executor, checkpoint, Listener()).run()
    task, cv = setup.dataset.task, found.winner.cv
    predictions = task.predictions(cv.output, found.pipeline.score(setup.dataset.test_coded))
    gate = beats_baseline(
        task,
        performance_of(setup.dataset, cv, found.corrected, predictions, seed),
        baseline_performance(setup.dataset, seed),
        Gates(),
    )
    corrected = found.corrected.estimates["roc_auc"]
    return {
        "best trial": cv.mean("roc_auc"),
        "corrected": corrected.value,
        "interval holds 0.5": corrected.low <= 0.5 <= corrected.high,
        "passes the baseline gate": gate.result == PASSED,
    }


def main(*names: str) -> None:
    rows = []
    for name in names or SEARCHES:
        seeds = pd.DataFrame(joblib.Parallel(-1)(joblib.delayed(one)(SEARCHES[name], seed) for seed in range(SEEDS)))
        rows.append({"search": name, **seeds.mean(), "se of corrected": seeds["corrected"].sem()})
    show(rows)
