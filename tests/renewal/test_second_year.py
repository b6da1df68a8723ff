"""The simulated lender's second year: an alarm, a new search, a proposal, shadow scoring and a sign-off."""

import json
import os
import signal
import sqlite3
from contextlib import closing, contextmanager
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import psutil
import pytest
from sklearn.metrics import roc_auc_score

import creditlab
from creditlab.data.example.events import Downturn
from creditlab.data.example.lender import Lender
from creditlab.serving import ServiceSettings
from creditlab.serving.app import Service
from creditlab.serving.follower import load_served
from helpers import wait_for
from models_in_memory import ask, running

pytestmark = pytest.mark.slow

LENDER = Lender(0.08, events=(Downturn("2025-01-01"),))
FIRST, SECOND, THIRD = (
    LENDER.draw(np.random.default_rng(year), 6_000, f"{year}-01-01", f"{year}-12-31").with_every_outcome()
    for year in (2024, 2025, 2026)
)
SETTINGS = {
    "data": {"positive": ["bad"], "drop": ["applied", "present_score", "age"], "protected": ["sex"]},
    "data.derive": {"burden": "amount / income"},
    "folds": 3,
    "seed": 7,
    "search.trials": 1,
    "executor": "serial",
}
GRADES = pd.DataFrame({"grade": ["A", "B", "C"], "upper": [0.04, 0.12, 1]})
SERIAL = {"executor": "serial"}


@contextmanager
def as_user(name):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LOGNAME", name)
        yield


def stored():
    with closing(sqlite3.connect("mlflow.db")) as database:
        return list(database.iterdump()), sorted(Path("mlruns").rglob("*"))


@pytest.fixture(scope="module")
def proposed(new_folder):
    """A champion from the first year, and a challenger that ann proposed."""
    saw = SimpleNamespace(folder=new_folder())
    with saw.folder.inside():
        creditlab.run(FIRST, "default", name="loans", model="scorecard", settings=SETTINGS)
        creditlab.promote("loans", approve=0.8, grades=GRADES)
        saw.alarm = creditlab.monitor("loans", SECOND)
        SECOND.to_csv("second.csv", index=False)
        creditlab.run(like="loans", settings=SERIAL | {"data.path": "second.csv"})
        before = stored()
        saw.dry = creditlab.promote("loans", dry_run=True)
        saw.is_unchanged = stored() == before
        with as_user("ann"):
            saw.proposal = creditlab.promote("loans", propose=True, settings={"gates.second_approver": True})
        saw.scored = [creditlab.predict("loans", THIRD, version=number) for number in (1, 2)]
    return saw


@pytest.fixture
def year(proposed, tmp_path):
    with proposed.folder.copy_to(tmp_path / "copy").inside():
        yield proposed


@pytest.fixture
def signed(year):
    with as_user("bob"):
        creditlab.sign_off("loans", reason="reviewed")


def test_the_new_search_has_the_champions_settings_and_a_dry_run_changes_nothing(year):
    assert not year.alarm.passed
    assert "seed 7, 3 folds" in str(year.dry)
    assert year.is_unchanged
    assert year.dry.version is None
    assert year.dry[["code", "result"]].equals(year.proposal[["code", "result"]])
    assert "burden" in creditlab.diff("loans", 1, 2).features["feature"].tolist()
    with pytest.raises(creditlab.Refused, match="refused"):
        creditlab.promote("loans", dry_run=True, settings={"gates.min_impact_ratio": 0.9999})


def test_a_proposal_leaves_the_champion_and_each_model_can_be_monitored(year):
    assert year.proposal.version == 2
    assert creditlab.predict("loans", THIRD).equals(year.scored[0])
    assert f"version 2 ({year.proposal.label}) waits" in str(creditlab.history("loans"))
    for which, scored in (({"version": 1}, year.scored[0]), ({"version": 2}, year.scored[1])):
        bands = creditlab.monitor("loans", THIRD, **which).bands
        assert np.average(bands["predicted"], weights=bands["rows"]) == pytest.approx(scored["probability"].mean())
    drifted = creditlab.monitor("loans", FIRST, model="scorecard")
    assert not drifted.passed
    assert "creditlab recalibrate" not in str(drifted)


def test_the_difference_equals_that_of_two_scored_files(year):
    old, new = year.scored
    result = creditlab.diff("loans", "champion", "challenger", THIRD, output="diff.html")
    assert (
        result.swap_set.set_index(["before", "after"])["rows"].to_dict()
        == pd.concat([old["decision"], new["decision"]], axis=1, keys=[0, 1]).value_counts().to_dict()
    )
    assert (
        result.migration.iloc[:, 1:].to_numpy().tolist() == pd.crosstab(old["grade"], new["grade"]).to_numpy().tolist()
    )
    assert result.performance["auc"].tolist() == pytest.approx(
        [roc_auc_score(THIRD["default"] == "bad", one["probability"]) for one in (old, new)]
    )
    approved = (new["decision"] == "approve").groupby(THIRD["sex"]).mean()
    assert result.fairness.set_index("group")["approved_after"].to_dict() == pytest.approx(approved.to_dict())
    assert f"{(old['grade'] != new['grade']).mean():.1%} of the applicants change grade" in str(result)
    assert len(result.points) > 5
    assert creditlab.diff("loans", "champion", 1).points.empty


def test_the_difference_never_counts_an_outcome_that_a_model_learned(year):
    assert creditlab.diff("loans", 1, 2, SECOND).performance["outcomes"].tolist() == [1_200, 1_200]
    assert creditlab.diff("loans", 1, 2).performance["outcomes"].tolist() == [1_200, 1_200]


def test_the_challenger_scores_in_shadow_and_no_reply_depends_on_it(year):
    rows, told = THIRD.drop(columns=["applied", "default"]).head(400), []
    body = json.dumps({"dataframe_records": json.loads(rows.to_json(orient="records", double_precision=15))}).encode()
    service = Service(
        ServiceSettings("loans", log="log.jsonl", shadow=True), load_served("loans", None), None, told.append
    )
    shadow = Path("log.shadow.jsonl")
    with running(service) as port:

        def reply():
            return ask(port, "/invocations", body, {"Content-Type": "application/json"})[:2]

        first = reply()
        wait_for(lambda: shadow.exists() and shadow.read_text().count("\n") == 400)
        [child] = [one for one in psutil.Process().children() if "shadow_process" in " ".join(one.cmdline())]
        os.kill(child.pid, signal.SIGSTOP)
        assert [reply() for _ in range(3)] == [first] * 3  # more than its pipe holds
        child.kill()
        wait_for(lambda: told)
        assert reply() == first
    assert first[0] == 200
    assert b"shadow" not in first[1]
    logged = pd.read_json(shadow, lines=True)
    np.testing.assert_allclose(logged["shadow.probability"], year.scored[1]["probability"].head(400))
    result = creditlab.diff("loans", "champion", "challenger", "log.jsonl")
    assert result.swap_set["rows"].sum() == 2_000
    changed = (year.scored[0]["decision"] != year.scored[1]["decision"]).head(400).sum()
    assert result.shadow.query("served != shadow")["rows"].sum() == changed


def test_only_another_user_signs_off_and_the_rule_stays_with_the_model(year):
    with as_user("ann"), pytest.raises(creditlab.UserError, match="second approver"):
        creditlab.sign_off("loans", reason="mine")
    for alone in (
        lambda: creditlab.promote("loans", settings={"gates.second_approver": False}),
        lambda: creditlab.recalibrate("loans", rate=0.1),
    ):
        with pytest.raises(creditlab.UserError, match="second approver"):
            alone()
    with as_user("bob"):
        signed = creditlab.sign_off("loans", reason="reviewed")
    assert signed.table["code"].tolist() == year.proposal["code"].tolist()
    assert creditlab.predict("loans", THIRD).equals(year.scored[1])
    history = creditlab.history("loans").tail(2)
    assert history[["action", "who", "proposed_by"]].to_numpy().tolist() == [
        ["propose", "ann", ""],
        ["promote", "bob", "ann"],
    ]
    with pytest.raises(creditlab.UserError, match="no proposed challenger"):
        creditlab.sign_off("loans", reason="again")
    creditlab.document("loans", "document.html")
    assert "What changed from version 1" in Path("document.html").read_text()
    report = creditlab.validate(
        year.scored[1], outcome="default", pd="probability", grade="grade", by="applied:quarter"
    )
    assert report.parts["predicted"][0] == pytest.approx(year.scored[1]["probability"].mean())


def test_a_refusal_is_recorded_and_a_recalibration_is_signed_off_too(year, signed):
    with as_user("ann"):
        creditlab.recalibrate("loans", rate=0.1, propose=True)
        creditlab.sign_off("loans", reason="too low", refuse=True)
        creditlab.recalibrate("loans", rate=0.2, propose=True)
    assert creditlab.predict("loans", THIRD).equals(year.scored[1])
    with as_user("bob"):
        creditlab.sign_off("loans", reason="agreed")
    assert creditlab.predict("loans", THIRD)["probability"].mean() == pytest.approx(0.2, abs=0.01)
    assert creditlab.history("loans")["action"].tail(4).tolist() == ["propose", "refuse", "propose", "recalibrate"]
    assert creditlab.rollback("loans").version == 2


def test_the_gates_are_judged_again_against_the_champion_of_the_day(year, signed):
    with as_user("ann"):
        creditlab.promote("loans", approve=0.5, propose=True)
    creditlab.rollback("loans")
    with as_user("bob"), pytest.raises(creditlab.Refused, match="still the challenger") as refused:
        creditlab.sign_off("loans", reason="reviewed")
    assert refused.value.result.table.query("result == 'FAILED'")["code"].tolist() == ["approval_change"]
    assert creditlab.predict("loans", THIRD).equals(year.scored[0])
