"""The cut-off that `threshold=auto` gives."""

import pytest

from helpers import loans, search

PROFIT = "data.exposure=income", "data.margin=0.1", "data.loss_rate=0.4"
COSTS = ("data.costs.false_negative=9",)


@pytest.mark.parametrize("family", ["logistic", "naive_bayes", "tree"])
@pytest.mark.parametrize(
    ("keys", "expected"),
    [((*PROFIT, *COSTS), 0.1 / (0.1 + 0.4)), (COSTS, 1 / (1 + 9)), (("data.base_rate=0.01",), 0.01), ((), 0.25)],
    ids=["profit", "costs", "base rate", "rate"],
)
def test_every_family_gets_the_same_cut_off(family, keys, expected):
    frame = loans(1_000).groupby("default").head(300)
    frame = frame.drop(frame.index[frame["default"] == "yes"][100:])  # 100 defaults in 400 rows
    found = search(frame, f"model={family}", "folds=2", "search.trials=1", "selection.enabled=false", *keys)
    assert found.winner.cv.output["threshold"] == pytest.approx(expected)
