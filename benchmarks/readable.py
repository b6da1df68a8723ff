"""Test AUC of the scorecard and the additive model, on the rivals' splits.

The additive model has one trial, so its folds change no test AUC, and two are enough.
"""

import os
import time
from pathlib import Path

import numpy as np

from creditlab.execution.serial import SerialExecutor

from .common import setup_of, show, test_metrics

SEEDS = {"german": range(10), "australian": range(10)}
FILES = {
    "hmeq": ("hmeq.csv", "BAD"),
    "telco": ("Telco-Customer-Churn.csv", "Churn"),
    "taiwan": ("taiwan_default.xlsx", "default payment next month"),
}
MODELS = {
    "german": ["scorecard"],
    "australian": ["scorecard"],
    "bank": ["scorecard"],
    **{name: ["scorecard", "additive"] for name in FILES},
}


def data_keys(name: str) -> list[str]:
    if name not in FILES:
        return [f"data={name}"]
    if "CREDITLAB_DATA" not in os.environ:
        raise SystemExit("Set CREDITLAB_DATA to a data folder that has as_published/ in it.")
    file, target = FILES[name]
    path = Path(os.environ["CREDITLAB_DATA"]) / "as_published" / file
    return ["data=file", f"data.path={path}", f"data.target={target}"]


def measure(name: str, model: str) -> dict[str, object]:
    folds = ["folds=2"] if model == "additive" else []
    setups = [setup_of(f"model={model}", f"seed={seed}", *folds, *data_keys(name)) for seed in SEEDS.get(name, [0])]
    started = time.process_time()
    with SerialExecutor() as executor:
        aucs = [test_metrics(setup, executor)["roc_auc"] for setup in setups]
    seconds = (time.process_time() - started) / len(setups)
    return {"data": name, "model": model, "test AUC": f"{np.mean(aucs):.4f}", "cpu seconds a search": seconds}


def main(*names: str) -> None:
    for name in names or MODELS:
        show([measure(name, model) for model in MODELS[name]])
