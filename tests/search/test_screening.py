"""Which families are worth a search."""

import numpy as np
import pytest

from creditlab.execution.serial import SerialExecutor
from creditlab.search.screening import far_behind, not_worth_a_search
from creditlab.tasks.binary import Binary
from creditlab.validation.cross_validation.out_of_fold import OutOfFold
from helpers import noise, search, setup_of


@pytest.mark.parametrize(("rate", "rows"), [(0.3, 6_000), (0.01, 30_000)])
def test_a_weak_family_is_spared_only_if_it_knows_something_else(rate, rows):
    rng = np.random.default_rng(0)
    y = (rng.random(rows) < rate) * 1
    strong = 1.5 * y + rng.normal(size=rows)
    scores = {
        "strong": strong,
        "as strong": 2 * strong,
        "a blurred copy": strong + 2 * rng.standard_t(3, rows),
        "weak but different": 0.8 * y + rng.normal(size=rows),
        "useless": rng.normal(size=rows),
    }
    oof = OutOfFold(Binary(labels=["no", "yes"]), y, [rows // 3] * 3)
    assert far_behind(oof, scores, "roc_auc", 0) == {"a blurred copy", "useless"}


def test_where_only_a_product_of_columns_matters_the_linear_families_are_behind():
    frame = noise(900, 3, 0)
    frame["default"] = (frame["x0"] * frame["x1"] > 0) * 1
    setups = [setup_of(frame, f"model={name}") for name in ("elastic_net", "logistic", "knn", "scorecard")]
    with SerialExecutor() as executor:
        assert not_worth_a_search(setups, executor) == {"elastic_net", "logistic"}


def test_a_token_budget_is_one_setting_on_a_sample_scored_on_every_fold():
    found = search(noise(3_000, 3, 0), "model=naive_bayes", "search.budget=token")
    assert (len(found.trials), len(found.fitted_rows), found.columns) == (1, 2_000, None)
    assert len(found.winner.evaluation.scores) == 2_400
    assert "Quick screening only" in found.notes[0]
