"""`model=additive`, against LightGBM's own predictions, planted effects and adding up by hand."""

from dataclasses import replace

import lightgbm
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit, logit
from scipy.stats import rankdata

from creditlab.models.additive.grid import make_axis
from creditlab.models.additive.printed import PrintedModel
from creditlab.models.additive.tables import TableBuilder
from creditlab.models.additive.trees import BinnedLeaf
from creditlab.prepare.sample import Outcome
from creditlab.scoring import scorers
from creditlab.scoring.scorers.additive import contributions
from creditlab.scoring.scorers.scorecard import bins_of
from fitting import first_fold, fit, sample_of
from helpers import for_task
from stored import stored_fit

QUICK = {"bags": 2, "learning_rate": 0.3, "trees": 150}
BINS = {"max_bins": 8, "special_codes": None, "monotone": None}
AMOUNT = Outcome("regression", 0)


@pytest.fixture(scope="module")
def planted():
    """x0 and x1 act together, x2 is nominal, and x3 has blanks and a special code."""
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.normal(size=(2000, 2)), rng.integers(0, 5, 2000), rng.lognormal(0, 2, 2000)])
    X[:, 1] += 0.5 * X[:, 0]
    X[::10, 3] = np.nan
    X[1::10, 3] = -7
    y = X[:, 0] + 3 * (X[:, 0] > 0) * (X[:, 1] > 0) + X[:, 2] % 2 + 2 * (X[:, 3] == -7) - np.isnan(X[:, 3])
    return sample_of(X, y + rng.normal(0, 0.5, 2000), sizes=[0, 0, 5], outcome=AMOUNT)


@pytest.fixture(scope="module")
def state(planted):
    return fit("additive", planted, special_codes=[-7], **QUICK)


def test_the_tables_give_lightgbms_own_predictions(planted, monkeypatch):
    predictions = []

    def train(options, fitted, *args, valid_sets, **kwargs):
        X = np.vstack([fitted.data, valid_sets[0].data])
        booster = real(options, fitted, *args, valid_sets=valid_sets, **kwargs)
        predictions.append((X, booster))
        return booster

    real = lightgbm.train
    monkeypatch.setattr(lightgbm, "train", train)
    state = fit("additive", planted, special_codes=[-7], **QUICK)
    X = predictions[-1][0]
    expected = np.mean([booster.predict(X, raw_score=True) for _, booster in predictions[-2:]], axis=0)
    assert_allclose(np.sort(scorers.score(state, planted.X)), np.sort(expected), atol=1e-9)


def test_planted_effects_are_found(planted, state):
    assert [pair["features"] for pair in fit("additive", planted, pairs=1, **QUICK)["pairs"]] == [[0, 1]]
    assert fit("additive", planted, pairs=0, **QUICK)["pairs"] == []
    shape = state["shapes"][3]
    ordinary, special, blank = shape["values"][bins_of(shape, np.array([1, -7, np.nan]))]
    assert_allclose([special - ordinary, blank - ordinary], [2, -1], atol=0.2)


def test_a_pair_owes_nothing_to_one_column(planted, state):
    pair = next(pair for pair in state["pairs"] if pair["features"] == [0, 1])
    cells = [bins_of(bins, planted.X[:, j]) for bins, j in zip(pair["bins"], pair["features"], strict=True)]
    added = pair["values"][tuple(cells)]
    assert added.std() > 0.3
    for bins in cells:
        assert_allclose([added[bins == one].mean() for one in np.unique(bins)], 0, atol=1e-3)
    assert_allclose(contributions(state, planted.X).mean(axis=0), 0, atol=1e-3)


def test_a_monotone_column_is_so_in_every_row_and_in_its_table(planted):
    state = fit("additive", planted, monotone={"x1": 1, "x3": 1}, special_codes=[-7], **QUICK)
    assert [0, 1] in [pair["features"] for pair in state["pairs"]]
    for j in (1, 3):
        shape = state["shapes"][j]
        assert np.diff(shape["values"][: shape["ordinary"]]).min(initial=0) >= -1e-9
        rows = np.repeat(planted.X[:40], 50, axis=0)
        rows[:, j] = np.tile(np.linspace(-3, 9, 50), 40)
        assert np.diff(scorers.score(state, rows).reshape(40, 50)).min() >= -1e-9
    assert shape["values"][shape["ordinary"]] > shape["values"][0] + 1, "a special code is outside the order"


def test_balancing_moves_only_the_level():
    plain, balanced = (first_fold("additive", f"balance={method}") for method in ("none", "undersample"))
    one, other = (scorers.score(fit("additive", fold.train, **QUICK), plain.X_valid) for fold in (plain, balanced))
    assert_allclose(other - one, -logit(plain.train.y.mean()))


def test_sampling_weights_give_the_populations_rate():
    rng = np.random.default_rng(0)
    x = rng.integers(0, 2, 200_000)
    y = (rng.random(len(x)) < np.where(x, 0.02, 0.005)) * 1
    kept = (y == 1) | (rng.random(len(x)) < 0.02)
    weight = np.where(y, 1, 50)[kept]
    sample = replace(sample_of(x[kept, None], y[kept]), sampling_weight=weight / weight.mean())
    assert_allclose(expit(scorers.score(fit("additive", sample), np.array([[0], [1.0]]))), [0.005, 0.02], rtol=0.15)


@pytest.mark.parametrize("task", ["binary", "regression"])
def test_adding_up_the_printed_tables_gives_the_score(task):
    frame, _ = for_task(task, 800)
    model = stored_fit(frame, "additive", *(f"model.params.{name}={value}" for name, value in QUICK.items()))
    printed = PrintedModel(model)
    rows = frame[:12].assign(home=["tent", None, *frame["home"][2:12]])

    def holds(words, value):
        if pd.isna(value):
            return words == "(missing)"
        if isinstance(value, str):
            return words == ("(any other level)" if value == "tent" else value)
        low, _, high = words.removeprefix(">= ").replace(" to ", "").replace("any value", "").partition("< ")
        return words != "(missing)" and float(low or "-inf") <= value < float(high or "inf")

    shapes, pairs = list(printed.shapes_frame().itertuples()), list(printed.pairs_frame().itertuples())
    by_hand = [
        shapes[0].score
        + sum(line.score for line in shapes[1:] if holds(line.bin, row[line.column]))
        + sum(
            line.score
            for line in pairs
            if holds(line.bin, row[line.column]) and holds(line.second_bin, row[line.second_column])
        )
        for row in rows.to_dict("records")
    ]
    scored = model.predict(rows)
    assert_allclose(by_hand, logit(scored["probability"]) if task == "binary" else scored["prediction"])
    assert {line.score for line in shapes if line.bin == "(any other level)"} == {0}


@pytest.mark.parametrize("column", [np.ones(60), np.full(60, np.nan)], ids=["constant", "blank"])
def test_with_nothing_to_learn_it_gives_the_rate(column):
    state = fit("additive", sample_of(column[:, None], np.arange(60) % 3 // 2))
    assert_allclose(expit(scorers.score(state, np.array([[1], [np.nan]]))), 1 / 3)


@pytest.mark.parametrize("unit", [1, 1e-9, 1e9])
def test_tied_scores_do_not_depend_on_the_solvers_last_bits(planted, monkeypatch, unit):
    """Another processor's least squares differs in its last bits, as this one is made to."""
    rng, solve = np.random.default_rng(0), np.linalg.lstsq
    axes = [make_axis(*one, BINS) for one in zip(planted.features, planted.X.T, strict=True)]
    above = [np.arange(axis.size) > 2 for axis in axes]
    # The rows outside a leaf get one score, although they lie in three different cells of the pair's table.
    leaves = [BinnedLeaf(0.7 * unit, {0: above[0], 1: above[1]}), BinnedLeaf(0.3 * unit, {1: above[1], 2: above[2]})]
    inside = [one[axis.positions] for one, axis in zip(above, axes, strict=True)]
    expected = 7 * (inside[0] & inside[1]) + 3 * (inside[1] & inside[2])

    def perturbed(*args, **kwargs):
        effects = solve(*args, **kwargs)[0]
        return [effects * (1 + 1e-15 * rng.normal(size=len(effects)))]

    for solver in (solve, perturbed):
        monkeypatch.setattr(np.linalg, "lstsq", solver)
        scores = scorers.score(TableBuilder(axes, planted.weight, leaves).state(), planted.X)
        assert_allclose(scores / unit, expected / 10, atol=1e-12)
        assert_array_equal(rankdata(scores), rankdata(expected))
