"""The test set, the folds, and samples of them."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.model_selection import train_test_split

from helpers import dataset_of, loans, noise, setup_of


class TestSplits:
    def test_the_default_is_scikit_learns(self):
        frame = noise(300, 2, 0)
        _, test = train_test_split(np.arange(300), test_size=0.2, stratify=frame["default"], random_state=7)
        dataset = dataset_of(frame, "seed=7")
        assert dataset.test_rows.tolist() == sorted(test)
        assert sorted(dataset.plan.validated) == list(range(240))
        assert np.ptp([dataset.train.y[fold.valid].sum() for fold in dataset.plan.folds]) <= 1

    @pytest.mark.parametrize("in_time", [False, True])
    def test_a_customer_is_never_on_both_sides(self, in_time):
        frame = loans(600).assign(customer=np.arange(600) // 4, day=np.arange(600) // 7)
        dataset = dataset_of(frame, "data.group=customer", *["data.time=day"] * in_time)
        rows, customer = dataset.train_rows, frame["customer"].to_numpy()
        for train, held in [
            (rows, dataset.test_rows),
            *((rows[fold.train], rows[fold.valid]) for fold in dataset.plan.folds),
        ]:
            assert not set(customer[train]) & set(customer[held])

    def test_in_time_every_validation_row_is_later(self):
        days = pd.Timestamp("2020-01-01") + pd.to_timedelta(np.random.default_rng(0).integers(0, 200, 600), "D")
        dataset = dataset_of(loans(600).assign(opened=days.strftime("%d/%m/%Y")), "data.time=opened")
        rows = dataset.train_rows
        for train, held in [
            (rows, dataset.test_rows),
            *((rows[fold.train], rows[fold.valid]) for fold in dataset.plan.folds),
        ]:
            assert days[train].max() < days[held].min()
        assert len(dataset.plan.folds) == 10

    def test_a_sample_keeps_rows_of_a_rare_class(self):
        setup = setup_of(noise(10_000, 2, 0).assign(default=np.arange(10_000) % 400 == 0), "search.sample=400")
        assert setup.dataset.train.y[setup.search_plan.rows].sum() >= 18

    def test_a_sample_thins_only_the_training_side(self):
        setup = setup_of(loans(1000), "model=svm", "search.sample=200")
        assert (len(setup.search_plan.rows), len(setup.final_plan.rows)) == (200, 800)
        for thin, whole in zip(setup.search_plan.folds, setup.dataset.plan.folds, strict=True):
            assert_array_equal(thin.valid, whole.valid)
            assert set(thin.train) < set(whole.train)
