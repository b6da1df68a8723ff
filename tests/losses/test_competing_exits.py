"""Prepayment as a competing exit: the curves of every family, the metrics, and the labels that are refused."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from statsmodels.duration.hazard_regression import PHReg
from statsmodels.duration.survfunc import CumIncidenceRight

from creditlab.errors import UserError
from creditlab.metrics.survival import aalen_johansen, concordance, integrated_brier_losses
from creditlab.scoring.curves import curves_from_hazards
from creditlab.scoring.scorers.tree import resting_nodes
from helpers import dataset_of
from lifetimes import BY_LOAN, EXACT, codes, hazards, whole_loans
from models_in_memory import model_of

TIMES = [1, 6, 12, 24]
LEVELS = [-4.0, -7.0]  # about 20% and 1% of the loans default


def outside(rows, weight=None):
    fit = CumIncidenceRight(rows["months"].to_numpy(), codes(rows), freq_weights=weight)
    return np.append(0, fit.cinc[0])[np.searchsorted(fit.times, TIMES, side="right")]


def predicted(model, rows):
    return model.predict(rows, times=TIMES).filter(like="default_").to_numpy()


def test_the_worked_answer():
    survival, default = curves_from_hazards(np.full(2, 0.01), np.full(2, 0.02))
    assert_allclose([*default, *survival], [0.01, 0.0197, 0.97, 0.9409])


@pytest.mark.parametrize("level", LEVELS)
def test_the_estimator_equals_that_of_statsmodels(level):
    rows = whole_loans(level=level)
    weight = np.random.default_rng(0).integers(1, 5, len(rows)).astype(float)
    ours = aalen_johansen(rows["months"].to_numpy(), codes(rows), np.array(TIMES), weight)
    assert_allclose(ours, outside(rows, weight), atol=1e-14)


@pytest.mark.parametrize(
    "words",
    [
        ["model=baseline"],
        ["model=tree", "model.params.leaves=1"],
        ["model=cox", "model.params.penalty=1e9"],
        [*EXACT, "model.params.penalty=1e12"],
    ],
)
def test_without_features_every_family_is_aalen_johansen(words):
    rows = whole_loans()
    model, _ = model_of(rows, *BY_LOAN, "test_size=0", *words)
    assert_allclose(predicted(model, rows.head(3)), np.tile(outside(rows), (3, 1)), atol=1e-7)


def test_each_leaf_holds_the_curve_of_its_own_loans():
    rows = whole_loans()
    keys = "model.params.leaves=4", "model.params.shrinkage=0", "model.params.min_leaf=100", "model.params.min_gain=0"
    model, _ = model_of(rows, *BY_LOAN, "test_size=0", "model=tree", *keys)
    leaves = resting_nodes(model.pipeline.state, model.pipeline.inputs(model.read(rows)))
    assert len(set(leaves)) >= 4
    for _, own in rows.groupby(leaves):
        assert_allclose(predicted(model, own)[0], outside(own), atol=1e-12)


def test_a_tree_splits_on_a_feature_that_changes_only_prepayment():
    rng = np.random.default_rng(0)
    quick = rng.random(4000) < 0.5
    default, prepay = rng.geometric(0.02, 4000), rng.geometric(np.where(quick, 0.15, 0.005))
    status = np.where(np.minimum(default, prepay) > 36, "open", np.where(default <= prepay, "default", "prepaid"))
    months = np.minimum(np.minimum(default, prepay), 36)
    rows = pd.DataFrame({"noise": rng.normal(size=4000), "quick": quick * 1, "months": months, "default": status})
    model, _ = model_of(rows, *BY_LOAN, "model=tree", "model.params.leaves=2")
    assert [column.name for column in model.inputs] == ["quick"]


def test_each_exit_of_cox_equals_statsmodels():
    rows = whole_loans().drop(columns="home")
    keys = "model.params.penalty=0", "prepare.transform=none"
    state = model_of(rows, *BY_LOAN, "test_size=0", "model=cox", *keys)[0].pipeline.state
    for code, own in ((1, state), (2, state["competing"])):
        theirs = PHReg(rows["months"], rows[["x"]], codes(rows) == code, ties="breslow").fit()
        assert_allclose(own["coefficients"], theirs.params, atol=1e-5)


@pytest.mark.slow
@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("family", ["cox", "tree", "hazard"])
def test_the_mean_pd_is_the_true_one_and_the_level_check_agrees(family, level):
    rows, later = whole_loans(loans=20_000, level=level), whole_loans(loans=20_000, level=level, seed=1)
    model, dataset = model_of(rows, *BY_LOAN, f"model={family}", "test_size=0")
    x, owns = later[["x"]].to_numpy(), later[["home"]].to_numpy() == "own"
    default, prepay = hazards(x, owns, 5, np.arange(1, 25), level)
    truth = (default * np.cumprod(1 - default - prepay, axis=1) / (1 - default - prepay)).sum(axis=1).mean()
    error = 1 / np.sqrt((rows["default"] == "default").sum())
    assert predicted(model, later)[:, -1].mean() == pytest.approx(truth, rel=3 * error)

    y = dataset.table.target.read(later)[0]
    predictions = dataset.task.predictions(model.output, model.pipeline.score(model.read(later)))
    observed, expected = dataset.task.level_pairs(y, predictions)
    assert expected.sum() == pytest.approx(observed.sum(), rel=3 * np.sqrt(2) * error)


@pytest.mark.parametrize("one_period", [False, True])
def test_concordance_equals_a_count_of_pairs(one_period):
    rows = whole_loans(loans=300).assign(**{"months": 1} if one_period else {})
    time, end, risk = rows["months"].to_numpy(), codes(rows), rows["x"].round(1).to_numpy()
    outlasts = (time > time[:, None]) | ((time == time[:, None]) & (end == 0)) | (end == 2)
    pairs = outlasts & (end == 1)[:, None]
    right = (risk[:, None] > risk) + 0.5 * (risk[:, None] == risk)
    assert concordance(time, end, risk, np.ones((1, 300)))[0] == pytest.approx(right[pairs].mean())


def test_when_all_are_followed_to_the_end_the_brier_score_is_the_plain_one():
    time, end = np.array([3.0, 5, 12, 12, 12]), np.array([1, 2, 1, 0, 0])
    pd_by_12 = np.array([0.5, 0.2, 0.4, 0.1, 0.3])
    losses = integrated_brier_losses(time, end, 1 - pd_by_12[:, None], np.array([12.0]))
    assert_allclose(losses, (pd_by_12 - (end == 1)) ** 2)


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ([], r"labels that no key explains: open, prepaid.*data\.competing=\[prepaid\]"),
        (["data.positive=default"], r"data\.competing=\[prepaid\]"),
        (["data.positive=default", "data.negative=open"], "no key explains: prepaid"),
        (["data.competing=paid"], "label in data.competing"),
        (["data.positive=default", "data.competing=default"], "is in two of"),
    ],
)
def test_a_third_label_needs_a_key(words, said):
    with pytest.raises(UserError, match=said):
        dataset_of(whole_loans(), "data.event_time=months", *words)


def test_a_default_is_found_by_its_name_even_if_fewer_loans_are_open():
    rows = whole_loans()
    rows = rows[(rows["default"] != "open") | (rows.index < 60)]
    assert dataset_of(rows, *BY_LOAN).task.labels[1] == "default"
    with pytest.raises(UserError, match=r"Name those of a default in data\.positive"):
        dataset_of(rows.replace({"default": {"default": "X"}}), *BY_LOAN)


def test_a_book_in_which_every_loan_has_ended():
    rows = whole_loans().query("default != 'open'")
    with pytest.raises(UserError, match=r"data\.competing=\[prepaid\]"):
        dataset_of(rows, "data.event_time=months")
    model, _ = model_of(rows, *BY_LOAN, "model=baseline", "test_size=0")
    assert predicted(model, rows)[0, -1] == pytest.approx((rows["default"] == "default").mean())


def test_data_negative_takes_prepayment_as_censoring():
    dataset = dataset_of(whole_loans(), "data.event_time=months", "data.negative=[open,prepaid]")
    assert set(dataset.table.y[:, 1]) == {0, 1}
