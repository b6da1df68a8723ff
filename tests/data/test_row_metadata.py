"""Weights, a test file and the other columns that go with a row and are no model's input."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from creditlab.data.checks import run_checks
from creditlab.data.profile import make_profile
from creditlab.errors import UserError
from creditlab.prepare.fold import prepare_fold
from helpers import dataset_of, loans, setup_of


def sampled(rows=400):
    frame = loans(rows)
    return frame.assign(w=np.where(frame["default"] == "yes", 1, 4.75))


@pytest.mark.parametrize(("cell", "said"), [(None, "is blank"), (-2, "has '-2"), ("heavy", "has 'heavy'")])
def test_a_weight_must_be_a_number_of_zero_or_more(cell, said):
    frame = sampled().astype({"w": object})
    frame.loc[6, "w"] = cell
    with pytest.raises(UserError, match=f"data.weight='w'.*data row 7 {said}"):
        dataset_of(frame, "data.weight=w")


def test_rows_of_weight_zero_are_left_out():
    frame = sampled()
    frame.loc[:9, "w"] = 0
    table = dataset_of(frame, "data.weight=w").table
    assert len(table.y) == 390
    assert "Left out 10 rows with a weight of 0." in table.notes


def test_a_base_rate_is_one_weight_for_each_class():
    dataset = dataset_of(loans(), "data.base_rate=0.03")
    weight, y = dataset.train.weight, dataset.train.y
    assert np.average(y, weights=weight) == pytest.approx(0.03)
    assert len(np.unique(weight)) == 2


def test_a_weight_among_the_features_names_its_key_and_is_no_leak():
    findings = run_checks(dataset_of(sampled(), "data.drop=age"))
    assert [(one.code, one.column, one.blocks) for one in findings] == [("sampling_weight", "w", True)]
    assert "data.weight='w'" in findings[0].message
    assert not run_checks(dataset_of(sampled(), "data.drop=age", "data.weight=w"))


def test_a_persons_weight_is_no_sampling_weight():
    frame = loans().assign(weight=np.random.default_rng(0).normal(75, 12, 400).round(1))
    assert not run_checks(dataset_of(frame, "data.drop=age"))


def test_the_split_depends_on_rows_and_weights_and_not_on_columns():
    split = dataset_of(sampled(), "data.weight=w").split_id
    assert dataset_of(sampled(), "data.weight=w", "data.drop=[debt,home]").split_id == split
    assert dataset_of(sampled(), "data.weight=w", "data.benchmark=debt").split_id == split
    assert dataset_of(sampled(), "data.drop=w").split_id != split
    assert dataset_of(sampled()[1:], "data.weight=w").split_id != split


@pytest.fixture
def later(tmp_path):
    def save(frame):
        frame.to_csv(tmp_path / "later.csv", index=False)
        return f"data.test='{tmp_path / 'later.csv'}'"

    return save


def test_a_test_file_is_the_test_rows_and_teaches_nothing(later):
    new = loans(300, seed=1)
    new = new.assign(debt=new["debt"] + 0.3, home=new["home"].replace("family", "boat"))
    dataset = dataset_of(loans(), later(new[new.columns[::-1]].rename(columns=str.upper)))
    assert_array_equal(dataset.train_rows, np.arange(400))
    assert_array_equal(dataset.y_test, new["default"] == "yes")
    assert_allclose(dataset.test_coded[:, 2], new["debt"])
    assert sorted(dataset.train.columns[3].levels) == ["family", "own", "rent"]
    moves = make_profile(dataset).moves
    assert {move["column"] for move in moves[:2]} == {"debt", "home"}
    assert moves[1]["psi"] > 0.25 > moves[2]["psi"]


def test_a_test_file_that_lacks_a_column_is_refused(later):
    with pytest.raises(UserError, match=r"data\.test lacks the column 'debt'"):
        dataset_of(loans(), later(loans(100, seed=1).drop(columns="debt")))


def test_a_test_file_without_weights_is_the_population(later):
    dataset = dataset_of(sampled(), "data.weight=w", later(loans(100, seed=1)))
    assert_array_equal(dataset.test_metadata.weight, 1)
    assert any("taken as unsampled" in note for note in dataset.table.notes)


def test_customers_in_both_files_are_a_finding(later):
    first = loans().assign(customer=[f"C{n}" for n in range(400)])

    def codes(start):
        new = loans(200, seed=1).assign(customer=[f"C{n}" for n in range(start, start + 200)])
        return {finding.code for finding in run_checks(dataset_of(first, "data.id=customer", later(new)))}

    assert "shared_customers" in codes(300)
    assert "shared_customers" not in codes(400)


def test_a_time_gap_lies_before_every_validation_side_and_the_test_rows():
    opened = pd.date_range("2020-01-01", periods=1_000)
    dataset = dataset_of(
        loans(1_000).assign(opened=opened.astype(str)), "data.time=opened", "data.time_gap=60", "folds=3"
    )
    training = opened[dataset.train_rows]
    assert (opened[dataset.test_rows].min() - training.max()).days in (60, 61)
    for fold in dataset.plan.folds:
        assert (training[fold.valid].min() - training[fold.train].max()).days in (60, 61)


def test_ordered_levels_become_ranks_by_key_or_by_type():
    order = ["own", "family", "rent"]
    typed = loans().astype({"home": pd.CategoricalDtype(order, ordered=True)})
    for frame, words in ((loans(), ["data.ordinal={home: [own, family, rent]}"]), (typed, [])):
        setup = setup_of(frame, "model=logistic", "balance=none", "prepare.transform=none", "folds=3", *words)
        fold = setup.search_plan.folds[0]
        prepared = prepare_fold(setup.dataset.train, fold, setup.recipe)
        [home] = [j for j, feature in enumerate(prepared.train.features) if feature.name == "home"]
        cells = frame["home"].iloc[setup.dataset.train_rows[fold.valid]]
        assert_array_equal(prepared.X_valid[:, home], [order.index(cell) for cell in cells])


def test_a_protected_number_is_banded_by_the_users_cuts():
    frame = loans()
    dataset = dataset_of(frame, "data.protected={age: [25, 62], home: []}")
    groups = dataset.metadata.protected["age"]
    assert_array_equal(groups == "< 25", frame["age"] < 25)
    assert_array_equal(groups == ">= 62", frame["age"] >= 62)
    assert len(set(groups)) == 4  # the blanks are one
    assert [column.name for column in dataset.train.columns] == ["income", "debt", "region"]


def test_margin_and_loss_rate_are_numbers_or_columns():
    frame = loans().assign(lgd=np.linspace(0.2, 0.9, 400))
    dataset = dataset_of(frame, "data.exposure=income", "data.margin=0.08", "data.loss_rate=lgd")
    assert_allclose(dataset.metadata.gain, 0.08 * frame["income"])
    assert_allclose(dataset.metadata.loss, frame["lgd"] * frame["income"])
    assert [column.name for column in dataset.train.columns] == ["income", "age", "debt", "home", "region"]
