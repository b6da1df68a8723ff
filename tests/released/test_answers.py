"""Policies, cut-offs, gates and monitoring in the stores from format 2 on."""

import pandas as pd
import pytest

import creditlab
from released.make_store import ask, runs_of
from released.stores import (
    RELEASES,
    SAME_METHOD,
    STORED,
    WITH_A_LENDER,
    as_in_a_file,
    assert_answers,
    assert_has_metrics,
    assert_holds,
    assert_ranking_holds,
    champion_version,
    command_today,
    load_with_mlflow,
    outputs,
)

pytestmark = pytest.mark.slow

QUESTIONS = [(key, title) for key in WITH_A_LENDER for title in RELEASES[key].manifest["questions"]]
with_a_lender = pytest.mark.parametrize("release", WITH_A_LENDER, indirect=True)


def as_released(gates, title):
    """Leave out what format 2's release did not judge: approvals, and the level of amounts and of times."""
    unjudged = {"change in approvals", *(["calibration"] if title.endswith(("losses", "book")) else [])}
    return [gate for gate in gates if gate["name"] not in unjudged]


def without_audited_figures(today, then):
    """The release audited each fold's own calibration, and not the final one, so those figures have moved a little."""
    kept = (
        "column",
        "group",
        "rows",
        "is_reference",
        "judged",
        "observed_rate",
        "test_impact_ratio",
        "approved",
        "now",
    )
    for group, released in zip(today["fairness"], then["fairness"], strict=True):
        assert released.keys() <= group.keys()
        if released.get("impact_ratio_low"):
            assert released["impact_ratio_low"] < group["impact_ratio"] < released["impact_ratio_high"]
    groups = [{key: group[key] for key in kept if key in group} for group in then["fairness"]]
    gates = [gate | {"evidence": {}} if gate["name"] == "impact ratio" else gate for gate in then.get("self", [])]
    return then | {"fairness": groups} | ({"self": gates} if gates else {})


@pytest.mark.parametrize(("release", "title"), QUESTIONS, indirect=["release"])
def test_functions_give_the_released_answers(release, store, title):
    released = release.manifest["questions"][title]
    question, then = released["question"], released["answer"]
    if title == "gates of lender":
        # The release used the search's own PDs and cut-off. Today the champion's recalibration and rule would be kept.
        with store.inside():
            creditlab.rollback("lender")
            own = creditlab.load_search("lender", model="pruned").model.output["threshold"]
        question = [*question[:2], question[2] | {"threshold": own}, *question[3:]]
    today = ask(store, *question)
    if title.startswith("gates of"):
        today, then = (answer | {"self": as_released(answer["self"], title)} for answer in (today, then))
    if title == "gates of losses":
        # The release took the errors of the two RMSEs as independent, and so asked for too large a gain.
        paired, unpaired = today["self"][1]["evidence"], then["self"][1]["evidence"]
        assert 0 < paired["needed"] < unpaired.pop("needed")
        assert abs(paired["gain"] - unpaired.pop("gain")) < paired["needed"]
    if title == "monitoring by month":
        # The release did not check the latest periods together.
        today["readings"] = [one for one in today["readings"] if " to " not in str(one["period"])]
    if "fairness" in then:
        then = without_audited_figures(today, then)
    if title == "ranking":
        assert_ranking_holds(pd.DataFrame(today["table"]), pd.DataFrame(then.pop("table")))
    assert_answers(today, then)


@with_a_lender
def test_the_commands_write_the_released_tables(release, store):
    store.call("cutoff", "lender", "-o", "cutoffs.csv")
    # The champion is recalibrated, and its bad rates and profits now follow that.
    assert_holds(store.csv("cutoffs.csv"), release.table("cutoff_lender.csv").drop(columns=["bad_rate", "profit"]))
    store.call("compare", "lender", "-o", "table.csv")
    assert_ranking_holds(store.csv("table.csv"), release.table("compare_lender.csv"))


@with_a_lender
def test_rollback_restores_each_policy(release, store):
    for version in (3, 2, 1):
        assert champion_version(store, "lender") == version
        store.call("predict", "lender", "lender_new.csv", "-o", "scored.csv", "--reasons", "2")
        assert_holds(store.csv("scored.csv"), release.table(f"lender_version_{version}.csv"))
        store.call("rollback", "lender", status=0 if version > 1 else 2)


@with_a_lender
def test_mlflow_applies_each_policy(release, store):
    store.call("history", "lender")  # any command mends the paths of a store that has moved
    rows = store.csv("lender_new.csv")
    for version in (1, 2, 3, 4):
        scored = load_with_mlflow(store, f"models:/lender/{version}").predict(rows, {"reasons": 2, "flags": True})
        assert_holds(as_in_a_file(scored), outputs(release.table(f"lender_version_{version}.csv"), rows))


@with_a_lender
def test_grades_and_reason_texts_carry_over_to_a_new_promotion(release, store):
    with store.inside():
        creditlab.rollback("lender")  # to the version before the recalibration, which would carry over too
        promoted = creditlab.promote("lender", model="pruned", approve=0.6, force=True, reason="as version 4")
    assert promoted.version > 3
    store.call("predict", "lender", "lender_new.csv", "-o", "scored.csv", "--reasons", "2")
    assert_holds(store.csv("scored.csv"), release.table("lender_version_4.csv"))


@with_a_lender
def test_monitoring_by_period_logs_what_the_release_logged(store):
    [released] = runs_of(store, "lender", "monitor")
    store.call("monitor", "lender", "lender_new.csv", "--by", "applied:month", status=3)
    [today] = [run for run in runs_of(store, "lender", "monitor") if run.info.run_id != released.info.run_id]
    assert_has_metrics(today, released.data.metrics, STORED)
    with store.inside():
        assert len(creditlab.monitor("lender", "lender_new.csv").history) == 2


@pytest.mark.parametrize("release", SAME_METHOD, indirect=True)
def test_a_finished_search_is_found_finished_by_its_command(release, store):
    def runs():
        return {run.info.run_id: (run.info.status, run.info.end_time, run.data.metrics) for run in store.runs()}

    before = runs()
    searches = [one for one in release.manifest["searches"] if release.has_todays_method(one)]
    for search in {search["name"]: search for search in searches}.values():
        store.call(*command_today(search))
    assert runs() == before


@pytest.mark.parametrize("release", ["format_2"], indirect=True)
def test_a_released_command_says_which_key_finds_its_stored_search(release, store):
    search = next(one for one in release.manifest["searches"] if one["label"] == "baseline")
    done = store.call(*search["command"])
    assert "threshold=native; add that key" in done.out + done.err


@pytest.mark.parametrize("release", ["format_2"], indirect=True)
def test_only_the_families_whose_method_has_changed_start_again_and_leave_the_blend(release, store):
    released = {one["label"]: one for one in release.manifest["searches"] if one["name"] == "loans"}
    before = {run.info.run_id for run in store.runs("search")}
    for label in ("scorecard", "ensemble"):
        store.call(*command_today(released[label]))
    new = {run.data.tags["creditlab.model"]: run for run in store.runs("search") if run.info.run_id not in before}
    unchanged = {
        one["run"] for label, one in released.items() if label != "baseline" and release.has_todays_method(one)
    }
    members = set(new["ensemble"].data.tags["creditlab.members"].split())
    assert members == {*unchanged, new["scorecard"].info.run_id}
