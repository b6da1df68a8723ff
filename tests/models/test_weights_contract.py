"""Every family, for every task, takes a sampling weight of three as three rows, from imputation to its fit."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from creditlab.models import ENSEMBLE, FAMILIES, family_class
from creditlab.prepare.fold import prepare_sample
from creditlab.scoring import scorers
from creditlab.scoring.features import compute_features
from helpers import for_task, setup_of

CASES = [(name, task) for name in FAMILIES if name != ENSEMBLE for task in family_class(name).tasks]
PARAMS = {"forest": {"trees": 40}, "boosting": {"trees": 40}, "rules": {"min_support": 0.15, "min_confidence": 0.3}}
# These hold their bins or leaves to a least number of rows, which copies reach and a weight does not.
COUNTING_ROWS = ("scorecard", "additive", "forest", "boosting")
SOLVER_TOLERANCE = {"svm": 5e-3, "ann": 1e-3}


def setup_for(name, task, frame, words):
    balance = ["balance=none"] if task in ("binary", "multiclass") else []
    return setup_of(frame, f"model={name}", "folds=3", *words, *balance)


def scores_of(setup, rows):
    sample = prepare_sample(rows, setup.recipe)
    state = setup.family.fit(sample, setup.family.complete(PARAMS.get(setup.config.model.name, {})))
    return scorers.score(state, compute_features(sample.features, setup.dataset.test_coded))


@pytest.mark.parametrize(("name", "task"), [case for case in CASES if case[0] not in COUNTING_ROWS])
def test_a_sampling_weight_of_three_is_three_rows(name, task):
    frame, words = for_task(task)
    # Whether blanks carry a signal is a test, whose certainty comes from the rows.
    setup = setup_for(name, task, frame, [*words, "prepare.missing_indicator=true", "prepare.missing_level=true"])
    rows = setup.dataset.train
    # A fraction's range is narrow, so its weights follow the target, which moves the predictions most.
    heavier = rows.y if task == "fraction" else rows.coded[:, 0]
    weight = np.where(heavier > np.median(heavier), 3, 1)
    weighted = scores_of(setup, replace(rows, weight=weight.astype(float)))
    repeated = scores_of(setup, rows.take(np.repeat(np.arange(len(weight)), weight)))
    assert_allclose(weighted, repeated, atol=SOLVER_TOLERANCE.get(name, 1e-6))
    assert np.abs(weighted - scores_of(setup, rows)).max() > 0.02


@pytest.mark.parametrize(("name", "task"), [case for case in CASES if case[0] in COUNTING_ROWS])
def test_the_heavier_rows_decide_where_two_halves_disagree(name, task):
    frame, words = for_task(task, rows=1_000)
    setup = setup_for(name, task, frame[["debt", "default"]].round(1), words)  # so that both halves meet in a leaf
    rows, dataset = setup.dataset.train, setup.dataset
    mirrored = np.arange(len(rows.y)) % 2 == 1
    rows = replace(rows, coded=np.where(mirrored[:, None], (0.7 - rows.coded).round(1), rows.coded))

    def rises_with_debt(weight):
        scores = scores_of(setup, replace(rows, weight=weight))
        risk = scores if scores.ndim == 1 else scores[:, -1] - scores[:, 0]
        return np.corrcoef(risk, dataset.test_coded[:, 0])[0, 1]

    assert rises_with_debt(np.where(mirrored, 0.1, 1.9)) > 0.3
    assert rises_with_debt(np.where(mirrored, 1.9, 0.1)) < -0.3
