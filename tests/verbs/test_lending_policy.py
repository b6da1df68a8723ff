"""A policy from the cut-off table to the served model, and back by a rollback."""

import json
import re
import subprocess
import sys
import tarfile

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import creditlab
from creditlab.report.policy import OLD_OUTCOMES
from creditlab.tracking.registry.champion import load_champion
from creditlab.tracking.store.client import open_store
from helpers import ROOT, Folder, loans
from models_in_memory import serving

pytestmark = pytest.mark.slow

SCALE = "grade,upper\nA,0.05\nB,0.2\nC,0.5\nD,1\n"
TEXTS = "column,code,text\ndebt,R1,Debts\nincome,R1,Debts\nhome,R2,Housing\nage,R3,Other\nregion,R3,Other\n"
STAKES = "data.weight=weight", "data.benchmark=bureau", "data.exposure=income", "data.margin=0.1", "data.loss_rate=0.4"
WITHOUT_CREDITLAB = """
import sys
sys.modules["creditlab"] = None
import mlflow.pyfunc, pandas
model = mlflow.pyfunc.load_model(sys.argv[1])
print(model.predict(pandas.read_csv("later.csv"), params={"reasons": 2}).to_json(orient="records", double_precision=15))
"""


def sample(rows, seed, good_weight=2.0):
    frame = loans(rows, seed)
    bureau = 700 - 200 * frame["debt"] + np.random.default_rng(seed).normal(0, 60, rows)
    frame["sex"] = np.resize(["f", "m"], rows)
    return frame.assign(bureau=bureau.round(-1), weight=np.where(frame["default"] == "yes", 1, good_weight))


def scored(store, file="later.csv", name="loans"):
    store.call("predict", name, file, "-o", "scored.csv", "--reasons", "2")
    return store.csv("scored.csv")


def mean(rows, values):
    return np.average(values, weights=rows["weight"])


@pytest.fixture(scope="module")
def lender(new_folder):
    """Version 1 is a scorecard with a whole policy. Also what the commands said."""
    store = new_folder()
    sample(1500, 0).to_csv(store.path / "loans.csv", index=False)
    sample(1500, 1).to_csv(store.path / "later.csv", index=False)
    sample(3000, 2, good_weight=0.8).to_csv(store.path / "worse.csv", index=False)
    store.write("scale.csv", SCALE)
    store.write("reasons.csv", TEXTS)
    said = {
        family: store.run(f"model={family}", "search.trials=1", "data.protected=sex", *STAKES).out
        for family in ("logistic", "scorecard")
    }
    policy = "--approve", "0.8", "--grades", "scale.csv", "--reason-texts", "reasons.csv"
    said["promote"] = store.call("promote", "loans", "--model", "scorecard", *policy).out
    return store, said


@pytest.fixture
def store(lender, tmp_path):
    return lender[0].copy_to(tmp_path / "copy")


def test_run_and_promote_say_what_is_approved(lender):
    for said in lender[1].values():
        assert re.findall(r"On (.*): approval rate", said) == ["the cross-validation rows", "the test set"]
    assert "Jeffreys p" in lender[1]["promote"]


def test_equal_points_get_one_decision_and_the_grades_follow_the_scale(lender):
    rows = scored(lender[0])
    assert rows.groupby("points")[["prediction", "probability"]].nunique().max().max() == 1
    assert mean(rows, rows["prediction"] == "no") == pytest.approx(0.8, abs=0.05)
    assert rows["grade"].tolist() == pd.cut(rows["probability"], [0, 0.05, 0.2, 0.5, 1], labels=list("ABCD")).tolist()
    declined = rows[rows["prediction"] == "yes"]
    assert (
        declined["reason_code_1"].map({"R1": "Debts", "R2": "Housing", "R3": "Other"}) == declined["reason_1"]
    ).all()


def test_a_files_table_is_what_its_scored_rows_give(lender):
    store, rows = lender[0], scored(lender[0])
    printed = store.json("cutoff", "loans", "later.csv", "-o", "cutoff.csv")
    table, is_bad = store.csv("cutoff.csv"), rows["default"] == "yes"
    earned = rows["income"] * np.where(is_bad, -0.4, 0.1)
    for row in table.itertuples():
        approved = rows["points"] >= row.points
        assert approved.equals(rows["probability"] < row.threshold)
        by_hand = mean(rows, approved), mean(rows[approved], is_bad[approved]), mean(rows, approved * earned)
        assert_allclose([row.approval_rate, row.bad_rate, row.profit], by_hand)
    assert printed["next"][0].endswith(f"--points {table['points'][table['profit'].idxmax()]}")
    assert list(printed["result"]["swap_sets"]) == ["bureau", "logistic"]
    assert "The simpler model" in printed["result"]["verdict"]


def test_a_model_that_is_named_has_its_own_cut_off_in_every_verb(lender):
    """The champion is this search with `--approve 0.8`, and its own cut-off approves far fewer."""
    store, rows = lender[0], lender[0].csv("later.csv")
    with store.inside():
        own = creditlab.load_search("loans", model="scorecard").model.predict(rows)["prediction"]
        assert creditlab.predict("loans", rows, model="scorecard")["prediction"].equals(own)
        assert not creditlab.predict("loans", rows)["prediction"].equals(own)
        study = creditlab.cutoff("loans", rows, model="scorecard")
        scored_file = creditlab.predict("loans", rows, model="scorecard", output="own.csv")
    assert (study.version, scored_file.version, study.back_test) == (None, None, None)
    assert (
        re.search(r"Present cut-off.*\n.*approval rate ([\d.]+%)", repr(study))[1] == f"{mean(rows, own == 'no'):.1%}"
    )
    for result in (study, scored_file):
        assert "with its own cut-off and not the policy of version 1" in repr(result)


def test_the_suggested_promotion_approves_what_was_studied_although_a_recalibration_carries_over(store):
    store.call("promote", "loans", "--model", "logistic", "--force", "--reason", "no points")
    store.call("recalibrate", "loans", "--rate", "0.3")
    [suggested] = store.json("cutoff", "loans", "--model", "logistic", "--approve", "0.6")["next"]
    store.call(*suggested.split()[1:])
    rows = scored(store)
    assert mean(rows, rows["prediction"] == "no") == pytest.approx(0.6, abs=0.05)


def test_from_python_the_share_asked_for_is_approved_and_the_tables_carry_over(store):
    later = store.csv("later.csv")
    with store.inside():
        study = creditlab.cutoff("loans", model="logistic", approve=0.7, against="bureau", grade_count=5)
        creditlab.promote("loans", model="logistic", approve=0.7, force=True, reason="a challenger")
        champion = creditlab.load_champion("loans")
        creditlab.promote("loans", model="logistic", grades=study.proposed_grades, reason_texts="none")
        regraded = creditlab.load_champion("loans")
    assert study.recommended["approval_rate"] == pytest.approx(0.7, abs=0.002)
    assert champion.output["threshold"] == regraded.output["threshold"] == study.recommended["threshold"]
    shares = study.swap_sets["bureau"].set_index("approved_by")["share"]
    assert shares["only logistic"] == pytest.approx(shares["only bureau"])
    assert set(champion.predict(later)["grade"]) == set("ABCD")
    assert set(regraded.predict(later)["grade"]) == set("12345")
    assert "Debts" in champion.predict(later, reasons=1)["reason_1"].tolist()
    assert "debt" in regraded.predict(later, reasons=1)["reason_1"].tolist()


def test_a_policy_scores_alike_everywhere(store, tmp_path):
    store.call("recalibrate", "loans", "worse.csv", "--slope")
    rows = store.csv("later.csv")
    expected = scored(store).drop(columns=[*rows.columns, "flags"]).fillna("")
    with store.inside(), open_store() as opened:
        champion = load_champion(opened, "loans")
        command = [sys.executable, "-c", WITHOUT_CREDITLAB, champion.folder]
        alone = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    with serving(champion.model, tmp_path) as post:
        _, reply = post({"dataframe_records": json.loads(rows.to_json(orient="records")), "params": {"reasons": 2}})
    for actual in (champion.model.predict(rows, reasons=2), alone, reply["predictions"]):
        pd.testing.assert_frame_equal(pd.DataFrame(actual), expected, check_dtype=False, rtol=1e-12)


def test_recalibration_moves_the_level_and_a_rollback_restores_everything(store):
    before = scored(store, "worse.csv")
    checks = store.json("monitor", "loans", "worse.csv", status=3)["result"]["readings"]
    assert "odds_ratio" in [one["check"] for one in checks if one["value"] > one["limit"]]
    result = store.json("recalibrate", "loans", "worse.csv", "--reason", "defaults rose")["result"]
    after = scored(store, "worse.csv")
    assert mean(after, after["probability"]) == pytest.approx(mean(after, after["default"] == "yes"))
    assert after["points"].equals(before["points"])
    changed = (after["prediction"] != before["prediction"]).sum()
    assert changed > 0
    assert result["decisions_changed"] == changed
    assert store.json("recalibrate", "loans", "worse.csv")["result"]["already"]

    monitored = store.json("monitor", "loans", "worse.csv")["result"]
    assert [row["grade"] for row in monitored["grades"]] == [*"ABCD", "(all)"]
    assert {row["group"] for row in monitored["fairness"]} == {"f", "m"}
    assert store.json("cutoff", "loans")["warnings"] == [OLD_OUTCOMES]

    store.call("promote", "loans", "--model", "scorecard", "--points", "540", "--grades", "none")
    third = scored(store, "worse.csv")
    assert "grade" not in third
    assert third["probability"].equals(after["probability"])
    assert (third["prediction"] == "no").equals(third["points"] >= 540)
    assert store.json("history", "loans")["result"]["table"][1]["action"] == "recalibrate"
    for earlier in (after, before):
        store.call("rollback", "loans")
        pd.testing.assert_frame_equal(scored(store, "worse.csv"), earlier)


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("promote loans --approve 80", "such as 0.8"),
        ("promote loans --model logistic --points 500", "has no points"),
        ("promote loans --model scorecard --points 5000", "outside this scorecard's range"),
        ("promote loans --reason-texts few.csv", "none for 'income'"),
        ("cutoff loans --against scorecard", "Change --against"),
        ("cutoff loans applicants.csv", "has an outcome"),
        ("recalibrate loans", "Give either"),
        ("recalibrate loans --rate 4", "such as 0.04"),
        ("recalibrate loans --rate 0.04 --slope", "fitted to outcomes"),
    ],
)
def test_a_mistake_changes_nothing(lender, words, said):
    store = lender[0]
    store.write("few.csv", "column,code,text\ndebt,R1,Debts\n")
    loans(20).drop(columns="default").to_csv(store.path / "applicants.csv", index=False)
    assert said in store.call(*words.split(), status=2).err
    assert len(store.client.search_model_versions()) == 1


def test_a_released_version_gets_a_cut_off_table_and_a_recalibration(tmp_path):
    with tarfile.open(ROOT / "tests" / "released" / "format_1" / "store.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    store = Folder(tmp_path / "store")
    before = scored(store, "loans_new.csv")
    with store.inside():
        assert creditlab.cutoff("cards").table["bad_rate"].iloc[-1] == pytest.approx(0.1)  # its data.base_rate
        for family in ("baseline", "tree", "rules"):  # whose probabilities are mostly ties
            assert creditlab.cutoff("loans", model=family, grade_count=10).table["approval_rate"].max() > 0.999
        with pytest.raises(creditlab.UserError, match="two classes"):
            creditlab.cutoff("grades")
        result = creditlab.recalibrate("loans", rate=0.05, force=True, reason="a sample")
    after = scored(store, "loans_new.csv")
    odds_before, odds_after = (rows["probability"] / (1 - rows["probability"]) for rows in (before, after))
    assert_allclose(odds_after / odds_before, np.exp(result.shift))
    assert after["probability"].mean() == pytest.approx(0.05, abs=0.02)
    assert (after["prediction"] == "yes").equals(after["probability"] >= 0.25)
    store.call("rollback", "loans")
    pd.testing.assert_frame_equal(scored(store, "loans_new.csv"), before)
