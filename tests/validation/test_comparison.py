"""The test for a significant difference between two models."""

import numpy as np

from creditlab.data.splits import Structure, make_plan
from creditlab.metrics.classification import roc_auc
from creditlab.metrics.significance import corrected_t_test


def test_equally_good_models_are_rarely_called_different():
    """Two models that see equally informative columns. 16 of 200 is the 97th percentile of a true rate of 5%."""
    different = 0
    for seed in range(200):
        rng, y = np.random.default_rng(seed), np.arange(400) % 2
        tables, plan = (
            rng.normal(size=(2, 400, 5)) + 0.4 * y[:, None],
            make_plan(Structure(400, y), 10, seed),
        )
        aucs = np.array(
            [
                [
                    roc_auc(y[f.valid], X[f.valid] @ ((y[f.train] - 0.5) @ X[f.train]), np.ones((1, 40)))[0]
                    for f in plan.folds
                ]
                for X in tables
            ]
        )
        different += corrected_t_test(aucs[0] - aucs[1], plan.valid_to_train) < 0.05
    assert different <= 16
