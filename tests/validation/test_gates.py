"""The gates of a promotion."""

from dataclasses import replace

import pytest

import creditlab
from creditlab.config import Gates
from creditlab.lifecycle.promote import choose
from creditlab.metrics.significance import Estimate
from creditlab.tracking.store import open_store
from creditlab.validation import gates
from helpers import LOANS, loans, noise


def test_each_gate_can_fail(searched):
    with searched.inside(), open_store() as store:
        candidate, limits = choose(store, "loans", "logistic").candidate(), Gates()
    summary, model = candidate.summary, candidate.model
    assert {gate.result for gate in gates.check_gates(candidate, None, limits)} == {gates.PASSED, gates.NOT_JUDGED}

    worse = replace(summary.performance, test_intervals={"roc_auc": Estimate(0.55, 0.5, 0.6)})
    gate = gates.test_confirms(replace(summary, performance=worse), limits)
    assert (gate.result, gate.evidence["test"]) == (gates.FAILED, 0.55)
    shifted = replace(model, output=model.output | {"intercept": model.output["intercept"] + 2})
    assert gates.reloads(shifted, candidate, None, limits).result == gates.FAILED
    assert gates.calibrated(replace(candidate, model=shifted), limits).result == gates.FAILED


def test_the_champion_is_compared_only_on_rows_that_neither_was_fitted_on(copy):
    copy.call("promote", "loans", "--model", "forest")
    copy.run("model=logistic", "seed=1", "search.trials=1")
    first, second = (
        set(copy.csv(copy.artifact(run, "test_predictions.csv"))["row"]) for run in copy.runs("search")[:2]
    )
    assert f"on {len(first & second)} rows" in copy.call("promote", "loans", "gates.min_shared_rows=10").out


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
    with folder.inside():
        for seed in range(4):
            ranking = creditlab.run(
                noise(300, 5, seed),
                "default",
                name=f"noise{seed}",
                model="naive_bayes",
                settings={"folds": 5, "executor": "serial"},
            )
            assert "baseline" in ranking.verdict
            with pytest.raises(creditlab.Refused, match="beats the baseline"):
                creditlab.promote(f"noise{seed}")
