"""The public scikit-learn estimators."""

import inspect
import multiprocessing
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.model_selection import cross_val_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from creditlab import estimators
from creditlab.estimators import MixedNeighbours, StepwiseLogistic
from helpers import loans

CLASSES = [getattr(estimators, name) for name in estimators.__all__]
each_class = pytest.mark.parametrize("estimator_class", CLASSES)

WEIGHTS_AS_COPIES = "check_sample_weight_equivalence_on_dense_data"


def known_departures(estimator):
    """The checks that ask for something other than released behaviour, each with the reason."""
    reasons = {"check_fit1d": "A flat array is taken as one column."}
    if isinstance(estimator, StepwiseLogistic):
        reasons[WEIGHTS_AS_COPIES] = "Its 15 rows of 30 columns are separable, and the two fits then differ."
    return reasons


@pytest.fixture(scope="module")
def array_api_process():
    """SciPy reads SCIPY_ARRAY_API on import, so the check that needs it runs in a process of its own."""
    with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("spawn")) as pool:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("SCIPY_ARRAY_API", "1")
            pool.submit(int).result()
        yield pool


@pytest.mark.filterwarnings("ignore:.*(separates|is aliased):UserWarning")
@parametrize_with_checks([estimator_class() for estimator_class in CLASSES])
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
    public = [name for name in vars(model) if not name.startswith("_")]
    assert [name for name in public if f"\n{name} : " not in inspect.getdoc(estimator_class)] == []
