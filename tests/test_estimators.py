"""The public scikit-learn estimators."""

import inspect
import multiprocessing
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from creditlab import estimators
from creditlab.estimators import AdditiveModel, MixedNeighbours, Scorecard, StepwiseLogistic
from helpers import loans

CLASSES = [getattr(estimators, name) for name in estimators.__all__]
SMALL = {AdditiveModel: {"bags": 2, "trees": 30}}  # the checks' tables have as few as five rows
each_class = pytest.mark.parametrize("estimator_class", CLASSES)

WEIGHTS_AS_COPIES = "check_sample_weight_equivalence_on_dense_data"


def known_departures(estimator):
    """The checks that ask for something other than released behaviour, each with the reason."""
    reasons = {"check_fit1d": "A flat array is taken as one column."}
    if isinstance(estimator, StepwiseLogistic):
        reasons[WEIGHTS_AS_COPIES] = "Its 15 rows of 30 columns are separable, and the two fits then differ."
    if isinstance(estimator, Scorecard | AdditiveModel):
        reasons[WEIGHTS_AS_COPIES] = "A sampling weight adds no evidence, and a copy of a row does."
    return reasons


@pytest.fixture(scope="module")
def array_api_process():
    """SciPy reads SCIPY_ARRAY_API on import, so the check that needs it runs in a process of its own."""
    with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("spawn")) as pool:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("SCIPY_ARRAY_API", "1")
            pool.submit(int).result()
        yield pool


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*(separates|is aliased):UserWarning")
@parametrize_with_checks([estimator_class(**SMALL.get(estimator_class, {})) for estimator_class in CLASSES])
def test_scikit_learn_checks(estimator, check, request):
    name = check.func.__name__
    if name in known_departures(estimator):
        with pytest.raises(AssertionError, match=r"Did not raise|is not equivalent"):
            check(estimator)
    elif name == "check_array_api_input":
        assert request.getfixturevalue("array_api_process").submit(check, estimator).exception() is None
    else:
        check(estimator)


@pytest.mark.parametrize("estimator", [MixedNeighbours(), StepwiseLogistic(copies=False)], ids=repr)
def test_but_for_those_departures_a_weight_is_a_number_of_copies(estimator):
    frame = loans().dropna()
    y = frame.pop("default").to_numpy()
    weight = np.random.default_rng(0).integers(1, 4, len(y))
    copies = np.repeat(np.arange(len(y)), weight)
    weighted = estimator.fit(frame, y, sample_weight=weight).predict_proba(frame)
    assert_allclose(weighted, estimator.fit(frame.iloc[copies], y[copies]).predict_proba(frame), atol=1e-7)


@each_class
def test_estimators_work_inside_scikit_learn(estimator_class):
    frame = loans()
    y = frame.pop("default")
    assert cross_val_score(estimator_class(), frame, y, cv=3, scoring="roc_auc").mean() > 0.68
    on_array = estimator_class().fit(frame[["debt", "income"]].to_numpy(), y)
    assert on_array.predict([[0.9, 9000], [0.01, 90_000]]).tolist() == ["yes", "no"]


@each_class
def test_columns_are_matched_by_name_and_an_array_by_position(estimator_class):
    frame = loans()
    y = frame.pop("default")
    model = estimator_class().fit(frame, y)
    expected = model.predict_proba(frame)
    assert model.feature_names_in_.tolist() == list(frame.columns)
    assert_array_equal(model.predict_proba(frame.iloc[:, ::-1].assign(extra="x")), expected)
    assert_array_equal(model.predict_proba(frame.to_dict("records")), expected)
    assert_array_equal(model.predict_proba(frame.to_numpy()), expected)
    with pytest.raises(ValueError, match="lack the column 'debt'"):
        model.predict(frame.drop(columns="debt"))

    rows = frame.to_numpy().tolist()
    assert_array_equal(model.fit(rows, y).predict_proba(rows), expected)
    assert not hasattr(model, "feature_names_in_")


@each_class
def test_a_flat_array_is_one_column(estimator_class):
    frame = loans()
    debt = frame["debt"].to_numpy()
    expected = estimator_class().fit(frame[["debt"]], frame["default"]).predict_proba(frame)
    assert_array_equal(estimator_class().fit(debt, frame["default"]).predict_proba(debt), expected)


@each_class
def test_parameters_and_attributes_are_documented(estimator_class):
    frame = loans(120)
    model = estimator_class().fit(frame[["debt"]], frame["default"])
    public = [name for name in [*vars(model), *vars(estimator_class)] if not name.startswith("_")]
    public = [name for name in public if not callable(getattr(model, name))]
    assert [name for name in public if f"\n{name} : " not in inspect.getdoc(estimator_class)] == []


def rare_defaults(rows, seed):
    """About 1% default. Risk rises with a banded column and a heavy-tailed one, and is high for a code of -1."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({"band": rng.integers(0, 5, rows), "owed": rng.pareto(1.2, rows)})
    coded = rng.random(rows) < 0.1
    log_odds = -6.6 + 0.4 * frame["band"] + np.where(coded, 2, 0.6 * np.log1p(frame["owed"]))
    frame.loc[coded, "owed"] = -1
    risk = 1 / (1 + np.exp(-log_odds.to_numpy()))
    return frame, (rng.random(rows) < risk) * 1, risk


@pytest.mark.parametrize("estimator_class", [Scorecard, AdditiveModel])
def test_sampling_weights_restore_the_population_whatever_their_scale(estimator_class):
    frame, y, _ = rare_defaults(60_000, seed=0)
    kept = (y == 1) | (np.arange(len(y)) % 20 == 0)
    weight = np.where(y[kept] == 1, 1, 20)
    later, later_y, risk = rare_defaults(60_000, seed=1)
    model = estimator_class(special_codes=[-1])
    predicted = model.fit(frame[kept], y[kept], sample_weight=weight).predict_proba(later)[:, 1]
    assert predicted.mean() == pytest.approx(risk.mean(), rel=0.15)  # unweighted, it would be 16 times that
    assert roc_auc_score(later_y, predicted) > roc_auc_score(later_y, risk) - 0.02
    assert_allclose(model.fit(frame[kept], y[kept], 1024 * weight).predict_proba(later)[:, 1], predicted, rtol=1e-6)


def test_a_rows_points_are_the_base_and_its_lines_of_the_card():
    frame = loans(2000)
    card = Scorecard(base_score=500, base_odds=20, points_to_double=40).fit(frame[["home"]], frame["default"])
    base, *lines = card.points_.itertuples()
    of_level = {level: line.points for line in lines for level in line.bin.split(" | ")}
    points = card.predict_points(frame)
    assert points.tolist() == (base.points + frame["home"].map(of_level)).tolist()
    good, bad = card.predict_proba(frame).T
    assert_allclose(points, 500 + 40 * np.log2(good / bad / 20), atol=1)  # two roundings


def test_the_card_keeps_the_strongest_columns_and_says_why():
    frame = loans(2000)
    y = frame.pop("default")
    search = GridSearchCV(Scorecard(), {"max_columns": [1, 3]}, scoring="roc_auc", cv=3).fit(frame, y)
    card = search.best_estimator_
    assert set(card.points_["column"]) == {"(base)", "debt", "income", "home"}
    assert set(card.information_values_["column"]) == set(frame)


def test_an_additive_models_tables_add_up_to_its_log_odds():
    frame = loans(2000)
    model = AdditiveModel(pairs=0).fit(frame[["home"]], frame["default"])
    intercept, *lines = model.shapes_.itertuples()
    added = frame["home"].map({line.bin: line.score for line in lines})
    good, bad = model.predict_proba(frame).T
    assert_allclose(np.log(bad / good), intercept.score + added, atol=1e-9)
    assert model.pairs_.empty


@pytest.mark.parametrize(
    ("estimator", "cause"),
    [
        (AdditiveModel(monotone={"dbet": 1}), "dbet"),
        (Scorecard(special_codes={"dbet": [-1]}), "dbet"),
        (Scorecard(bins="nowhere.yaml"), "nowhere.yaml"),
        (Scorecard(max_bins=0), "max_bins"),
        (AdditiveModel(learning_rate=-1), "learning_rate"),
    ],
    ids=repr,
)
def test_a_wrong_parameter_is_a_value_error_that_names_it(estimator, cause):
    frame = loans()
    with pytest.raises(ValueError, match=cause):
        estimator.fit(frame.drop(columns="default"), frame["default"])
