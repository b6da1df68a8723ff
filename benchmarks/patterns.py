"""The default rules search on titanic, over ten seeds."""

import pandas as pd

from creditlab.execution.local import LocalExecutor

from .common import empty_folder, setup_of, show, test_metrics


def main() -> None:
    with empty_folder() as folder, LocalExecutor(None, folder) as executor:
        setups = (
            setup_of("model=rules", "data=titanic", "objective=f1_accuracy", f"seed={seed}") for seed in range(10)
        )
        figures = pd.DataFrame(test_metrics(setup, executor) for setup in setups)
    show(figures[["recall", "negative_recall", "roc_auc"]].agg(["mean", "std"]).reset_index())
