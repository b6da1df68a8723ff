"""Promotions that the gates must stop."""

import json

import pytest

import creditlab
from helpers import loans, noise

pytestmark = pytest.mark.slow


def test_a_severe_finding_stops_promotion_until_accepted(folder):
    frame = loans()
    frame.assign(collected=(frame["default"] == "yes") * frame["income"]).to_csv(folder.path / "loans.csv", index=False)
    folder.run("model=tree", "search.trials=2")
    refused = json.loads(folder.call("promote", "loans", "--json", status=3).out)
    [failed] = [gate for gate in refused["result"]["table"] if gate["result"] == "FAILED"]
    assert (failed["code"], refused["result"]["version"]) == ("data_checks", None)
    assert "leak:collected" in refused["error"]
    assert folder.client.search_registered_models() == []

    folder.run("model=tree", "search.trials=2", "data.accept=leak:collected")
    [search] = folder.runs("search")
    assert search.data.tags["creditlab.accepted"] == "leak:collected"
    with folder.inside():
        promoted = creditlab.promote("loans")
        [recorded] = creditlab.history("loans")["gates"]
    codes = ["data_checks", "baseline", "test_set", "calibration", "champion", "reload"]
    assert promoted["code"].tolist() == [gate["code"] for gate in recorded] == codes


def test_noise_is_refused_from_python_with_the_gates_and_a_fix(folder):
    settings = {"folds": 5, "executor": "serial"}
    with folder.inside():
        creditlab.run(noise(300, 5, 0), "default", name="noise", model="naive_bayes", settings=settings)
        with pytest.raises(creditlab.Refused) as refused:
            creditlab.promote("noise")
    gates = refused.value.result
    assert gates.set_index("code")["result"]["baseline"] == "FAILED"
    [fix] = [line["text"] for line in gates.as_json()["answer"] if line["label"] == "Fix first"]
    assert fix in str(refused.value)
    assert "--force" not in str(refused.value)
