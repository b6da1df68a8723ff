"""Validation and test rows teach a search nothing."""

import numpy as np
from imblearn.over_sampling import RandomOverSampler

from helpers import dataset_of, loans, search

ONE_TRIAL = ("selection.enabled=false", "search.trials=1")


def test_balancing_inside_the_fold_does_not_leak_but_balancing_first_does():
    words, honest, leaky = ("model=knn", "model.params.k=1", "balance=oversample", *ONE_TRIAL), [], []
    for seed in range(3):
        frame = loans(600)
        frame["default"] = np.random.default_rng(seed).permutation(frame["default"])
        drawn, _ = RandomOverSampler(random_state=0).fit_resample(frame.index.to_numpy()[:, None], frame["default"])
        honest.append(search(frame, *words).winner.metrics["cv_roc_auc"])
        leaky.append(search(frame.iloc[drawn.ravel()], *words).winner.metrics["cv_roc_auc"])
    assert abs(np.mean(honest) - 0.5) < 0.04
    assert min(leaky) > 0.72


def test_test_rows_change_nothing_in_a_search():
    frame = loans()
    changed = frame.copy()
    changed.loc[dataset_of(frame).test_rows, ["income", "debt", "home"]] = [123.5, 0.77, "boat"]
    first, second = (search(one, "model=naive_bayes", "folds=3") for one in (frame, changed))
    assert (first.columns, first.corrected.estimates) == (second.columns, second.corrected.estimates)
