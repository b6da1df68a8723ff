"""Promotions that the gates must stop."""

import pytest

import creditlab
from helpers import LOANS, loans, noise


def test_a_severe_finding_stops_promotion_until_accepted(folder):
    frame = loans()
    frame.assign(collected=(frame["default"] == "yes") * frame["income"]).to_csv(folder.path / "loans.csv", index=False)
    assert "severe [leak]" in folder.call("check", *LOANS).out
    folder.run("model=tree", "search.trials=2")
    assert "leak:collected" in folder.call("promote", "loans", status=3).err
    assert folder.client.search_registered_models() == []
    assert "already finished" in folder.run("model=tree", "search.trials=2", "data.accept=leak:collected").out
    [search] = folder.runs("search")
    assert search.data.tags["creditlab.accepted"] == "leak:collected"
    folder.call("promote", "loans")


def test_noise_is_refused_from_python(folder):
    settings = {"folds": 5, "executor": "serial"}
    with folder.inside():
        ranking = creditlab.run(noise(300, 5, 0), "default", name="noise", model="naive_bayes", settings=settings)
        assert "baseline" in ranking.verdict
        with pytest.raises(creditlab.Refused, match="beats the baseline"):
            creditlab.promote("noise")
