"""The check for a benchmark PD that ranks backwards. Refitting would hide that, and give it a good AUC."""

from collections.abc import Iterator

import numpy as np

from ...metrics.significance import delong_interval
from ..dataset import Dataset
from .finding import WARNING, Finding


def reversed_benchmark(dataset: Dataset) -> Iterator[Finding]:
    """Find a benchmark between 0 and 1 whose higher values have significantly fewer defaults."""
    for name, values in dataset.train_metadata.benchmarks.items():
        known = (values > 0) & (values < 1)
        y, weight = dataset.train.y[known], dataset.train_metadata.take(known).weight
        if dataset.task.is_pd and (known | np.isnan(values)).all() and np.bincount(y, minlength=2).min() > 1:
            auc = delong_interval(y, values[known], weight)
            if auc.high < 0.5:
                message = (
                    f"The benchmark '{name}' looks like a PD but ranks backwards: as it stands, its AUC is "
                    f"{auc.value:.3f}. It is compared after turning it over. "
                    "Check whether it is the probability of repaying."
                )
                yield Finding(WARNING, name, message)
