"""From a file to a monitored champion."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics import roc_auc_score

from creditlab.models import FAMILIES, suits
from helpers import for_task, loans, post
from searched import QUICK, SCRIPT, customers, records, serving


def failed_checks(folder):
    checks = folder.json("monitor", "loans", "recent.csv", status=3)["result"]["readings"]
    return [(one["check"], one["subject"]) for one in checks if one["value"] > one["limit"]]


def test_one_family_goes_the_whole_way(folder):
    folder.run("model=elastic_net", "search.trials=2")
    assert folder.json("compare", "loans")["result"]["table"][0]["label"] == "elastic_net"
    folder.call("promote", "loans")
    folder.call("predict", "loans", "loans.csv", "-o", "out.csv")
    scored = folder.csv("out.csv")
    assert roc_auc_score(scored["default"] == "yes", scored["probability"]) > 0.75
    shifted = loans(seed=1).assign(debt=lambda rows: rows["debt"] + 0.3)
    shifted.to_csv(folder.path / "recent.csv", index=False)
    assert ("psi", "debt") in failed_checks(folder)


@pytest.mark.slow
def test_promote_predict_serve_promote_another_and_roll_back(copy):
    def champion():
        return int(copy.client.get_model_version_by_alias("loans", "champion").version)

    assert "no champion" in copy.call("predict", "loans", "loans.csv", "-o", "out.csv", status=2).err
    copy.process("promote", "loans", "--model", "scorecard")
    assert copy.json("promote", "loans", "--model", "scorecard")["result"]["already"]
    copy.process("predict", "loans", "loans.csv", "-o", "first.csv", "--reasons", "2")
    scored, rows = copy.csv("first.csv"), customers().head(40)
    assert list(scored.columns) == [
        *rows.columns,
        "probability",
        "prediction",
        "points",
        "reason_1",
        "reason_2",
        "decision",
        "flags",
    ]
    assert (scored["reason_1"].notna() == (scored["prediction"] == "yes")).all()
    assert scored["reason_1"].mode()[0] == SCRIPT
    with serving(copy) as port:
        served = pd.DataFrame(post(port, records(rows) | {"params": {"reasons": 2}})[1]["predictions"])
        assert served["reason_1"].tolist() == scored["reason_1"][:40].fillna("").tolist()
        assert_allclose(served["probability"], scored["probability"][:40], rtol=1e-12)
        for body in (
            records(rows.drop(columns="home")),
            records(rows.assign(home="boat")) | {"params": {"strict": True}},
        ):
            status, reply = post(port, body)
            assert (status, "home" in reply["message"].rpartition("Error:")[2]) == (400, True)

    gates = copy.call("promote", "loans", "--model", "baseline", "--json", status=3).result["table"]
    assert [gate["code"] for gate in gates if gate["result"] == "FAILED"] == ["baseline", "champion", "approval_change"]
    assert (champion(), len(copy.client.search_model_versions())) == (1, 1)
    copy.call("promote", "loans", "--model", "baseline", "--force", status=2)
    copy.call("promote", "loans", "--model", "baseline", "--force", "--reason", "a drill")
    copy.call("promote", "loans", "--model", "logistic", "--threshold", "0.7")
    copy.call("predict", "loans", "loans.csv", "-o", "strict.csv")
    assert ((copy.csv("strict.csv")["probability"] >= 0.7) == (copy.csv("strict.csv")["prediction"] == "yes")).all()
    copy.process("rollback", "loans")
    assert champion() == 2
    copy.call("rollback", "loans")
    copy.call("rollback", "loans", status=2)
    copy.call("predict", "loans", "loans.csv", "-o", "again.csv", "--reasons", "2")
    assert (copy.path / "again.csv").read_bytes() == (copy.path / "first.csv").read_bytes()
    history = copy.json("history", "loans")["result"]["table"]
    assert [move["action"] for move in history] == ["promote"] * 3 + ["rollback"] * 2
    assert history[1]["reason"] == "a drill"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("task", "outputs"),
    [
        ("multiclass", ["probability", "prediction", "probability_A", "probability_B", "probability_C"]),
        ("regression", ["prediction"]),
        ("survival", ["risk", "survival_6", "survival_12", "default_6", "default_12"]),
    ],
)
def test_other_targets_go_the_whole_way(folder, task, outputs):
    frame, words = for_task(task, 1000)
    frame[:500].to_csv(folder.path / "loans.csv", index=False)
    frame[500:].to_csv(folder.path / "recent.csv", index=False)
    folder.run("model=all", *words, *QUICK, "tracking.models=best")
    assert {run.data.tags["creditlab.model"] for run in folder.runs("search") if run.info.status == "FINISHED"} == {
        name for name in FAMILIES if suits(name, task)
    }
    folder.call("compare", "loans", "-o", "report.html")
    folder.call("promote", "loans")
    times = ["--times", "6", "12"] if task == "survival" else []
    folder.call("predict", "loans", "loans.csv", "-o", "out.csv", *times)
    scored = folder.csv("out.csv")
    assert list(scored.columns[frame.shape[1] : -1]) == outputs
    assert task != "survival" or (scored["survival_6"] >= scored["survival_12"]).all()
    if task == "multiclass":
        # This winner is overconfident: on 20,000 new rows it expects to be right for 84%, and is for 80%.
        assert [check for check, _ in failed_checks(folder)] == ["odds_ratio"]
    else:
        folder.call("monitor", "loans", "recent.csv")


@pytest.mark.slow
def test_customers_in_time_with_samples_go_the_whole_way(folder):
    loans(1200).assign(customer=np.arange(1200) // 3, day=np.arange(1200) // 10).to_csv(
        folder.path / "loans.csv", index=False
    )
    families = "model=all", "model.members={naive_bayes: {}, svm: {}, ensemble: {}}", *QUICK
    samples = "search.sample=500", "search.validation_sample=400"
    folder.run(*families, *samples, "data.time=day", "data.group=customer", "threshold=f1", "objective=f1")
    assert [run.info.status for run in folder.runs("search")] == ["FINISHED"] * 3
    parent = folder.runs("search")[0]
    assert folder.csv(folder.artifact(parent, "test_predictions.csv"))["row"].tolist() == list(range(960, 1200))
    assert folder.csv(folder.artifact(parent, "out_of_fold.csv"))["row"].min() == 240
    folder.call("compare", "loans", "-o", "report.html")
    folder.call("promote", "loans")
