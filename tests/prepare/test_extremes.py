"""One extreme value must not flatten a model, and small probabilities stay small."""

import numpy as np
import pandas as pd
import pytest
from benchmarks.safeguards.untracked import search
from scipy.special import expit

from creditlab.prepare.extremes import flattening_bounds
from creditlab.scoring.columns import BadInput
from creditlab.scoring.outputs import output_columns

QUICK = "folds=3", "search.trials=2", "selection.enabled=false"


def book(rows=1500, intercept=-1.2):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"income": rng.lognormal(10, 0.5, rows), "ratio": rng.uniform(0, 3, rows)})
    risk = expit(intercept - 1.4 * (np.log(frame["income"]) - 10) + 0.8 * (frame["ratio"] - 1.5))
    return frame.assign(bad=(rng.random(rows) < risk) * 1), risk


@pytest.mark.parametrize("family", ["elastic_net", "logistic", "naive_bayes", "svm", "knn"])
def test_extreme_cells_leave_the_other_rows_probabilities(family):
    frame, risk = book()
    frame.loc[[3], "income"] = 4e9
    frame.loc[10:39, "ratio"] = np.tile([250_000, 1e300, 900], 10)
    probability = search(frame, f"model={family}", *QUICK).candidate.model.predict(frame)["probability"]
    assert np.isfinite(probability).all()
    assert np.quantile(probability, [0.1, 0.9]) == pytest.approx(np.quantile(risk, [0.1, 0.9]), abs=0.08)


def test_ordinary_columns_are_left_as_they_are():
    rng = np.random.default_rng(0)
    for values in (rng.lognormal(8, 0.8, 5000), (rng.random(5000) < 0.002) * 1.0, rng.poisson(0.2, 5000) * 1.0):
        assert flattening_bounds(values) is None


@pytest.mark.parametrize("family", ["naive_bayes", "forest"])
def test_a_huge_new_value_gets_a_probability(family):
    frame, _ = book(300)
    model = search(frame, f"model={family}", *QUICK).candidate.model
    assert model.predict(frame.head(2).assign(ratio=[1e200, -1e200]))["probability"].between(0, 1).all()


def test_no_decision_comes_without_a_probability():
    output = {"task": "binary", "labels": [0, 1], "slope": 1, "intercept": 0, "shift": 0, "threshold": 0.5}
    with pytest.raises(BadInput, match="no score for 1 row"):
        output_columns(output, np.array([0.3, np.nan]))


def test_no_floor_bends_the_safest_tenth_of_a_prime_book():
    frame, risk = book(30_000, intercept=-5.2)
    words = "model=baseline", "model.estimator=sklearn.linear_model.LogisticRegression", "space.C=[100]", "balance=none"
    logged = frame.assign(income=np.log(frame["income"]))
    probability = search(logged, *words, *QUICK).candidate.model.predict(logged)["probability"]
    safest = risk < risk.quantile(0.1)
    assert probability[safest].mean() == pytest.approx(risk[safest].mean(), rel=0.4)
