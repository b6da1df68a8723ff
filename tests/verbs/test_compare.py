"""The ranking that `creditlab compare` gives."""

import pandas as pd
import pytest

from creditlab.tracking.store.client import open_store
from creditlab.verbs.common.ranking import compare_stored
from searched import BINARY

pytestmark = pytest.mark.slow


def behind_a_leading_blend(table):
    """The blend may lead a model that scores a little better. test_verdict.py holds by how much."""
    return table[1:] if table["model"][0] == "ensemble" else table


def test_the_ranking_is_by_the_corrected_figure(searched):
    searched.call("compare", "loans", "-o", "table.json")
    table = pd.read_json(searched.path / "table.json")
    assert sorted(table["model"]) == sorted(BINARY)
    assert behind_a_leading_blend(table)["cv_corrected_roc_auc"].is_monotonic_decreasing
    assert table["p_against_leader"].iloc[-1] < 0.05
    searched.call("compare", "loans", "--by", "brier", "-o", "table.csv")
    assert behind_a_leading_blend(searched.csv("table.csv"))["cv_corrected_brier"].is_monotonic_increasing
    assert "never rank" in searched.call("compare", "loans", "--by", "test_roc_auc", status=2).err


def test_other_splits_are_never_ranked_together(copy):
    copy.run("model=tree", "seed=1", "search.trials=2")
    with copy.inside(), open_store() as store:
        latest = compare_stored(store, "loans")
        assert [row.family for row in latest.rows] == ["tree", "baseline"]
        assert len(compare_stored(store, "loans", split=next(iter(latest.other_splits))).rows) == len(BINARY)
