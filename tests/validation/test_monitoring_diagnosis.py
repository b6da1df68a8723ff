"""How columns moved, and what that did to the score."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit

from creditlab.metrics.stability import Distribution
from creditlab.prepare.row_metadata import RowMetadata
from creditlab.scoring.columns import Column
from creditlab.validation.monitoring import LaterSample
from creditlab.validation.monitoring.moves import move_of
from creditlab.validation.monitoring.shifts import score_shifts
from helpers import for_task, loans
from models_in_memory import RIDGE, model_of


def rows_of(coded, weight=None, **more):
    return LaterSample(coded, np.empty(0), np.zeros(len(coded), dtype=bool), RowMetadata(weight=weight), **more)


def shares(move):
    return {values: (round(before, 6), round(now, 6)) for values, before, now in move.shares.itertuples(index=False)}


def test_a_number_with_few_values_shows_each_and_what_lies_beyond():
    reference = Distribution.learn(np.repeat([0, 1, np.nan], [60, 30, 10]))
    now = np.array([[-1], [0], [0.5], [1], [7]])
    assert shares(move_of(Column("flag", nominal=False), 0, reference, rows_of(now), [])) == {
        "< 0": (0, 0.2),
        "0": (0.6, 0.2),
        "> 0 to < 1": (0, 0.2),
        "1": (0.3, 0.2),
        "> 1": (0, 0.2),
        "(missing)": (0.1, 0),
    }


@pytest.mark.parametrize("scale", [1e-7, 1, 1e9])
def test_bands_of_a_heavy_tail_have_names_of_their_own(scale):
    values = scale * (1_000 + np.random.default_rng(0).lognormal(0, 2, 1_000))
    move = move_of(Column("x", nominal=False), 0, Distribution.learn(values), rows_of(values[:, None]), [])
    assert move.shares["values"].is_unique
    assert len(move.shares) == 12


def test_new_categories_are_named_with_their_weighted_shares():
    reference = Distribution.learn(np.repeat([0.0, 1, 2], [70, 29, 1]), levels=3)
    new_levels = pd.DataFrame({"home": [None, None, "boat", "tent", "boat"]})
    rows = rows_of(np.array([[0.0], [2], [3], [3], [3]]), np.array([4.0, 2, 1, 1, 2]), new_levels=new_levels)
    move = move_of(Column("home", nominal=True, levels=["own", "rent", "other"]), 0, reference, rows, [])
    assert shares(move) == {
        "own": (0.7, 0.4),
        "rent": (0.29, 0),
        "other": (0.01, 0.2),
        "boat (new)": (0, 0.3),
        "tent (new)": (0, 0.1),
    }


@pytest.mark.parametrize("task", ["binary", "regression"])
def test_the_shift_of_the_score_goes_to_the_column_that_moved(task):
    model, _ = model_of(for_task(task)[0], *RIDGE)
    before = loans(seed=1)
    now = before.assign(debt=before["debt"] * 0.5)
    shifts = score_shifts(model, rows_of(model.read(before)), rows_of(model.read(now)))

    def mean_score(rows):
        scored = model.predict(rows)
        return (logit(scored["probability"]) if task == "binary" else scored["prediction"]).mean()

    assert shifts["column"][0] == "debt"
    assert shifts["shift"][0] == pytest.approx(mean_score(now) - mean_score(before))
    assert shifts["shift"][1:].abs().max() < 1e-9
