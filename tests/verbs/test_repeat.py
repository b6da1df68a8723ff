"""`run --repeat`, on sound searches and on planted faults."""

import json

import pandas as pd
import pytest

pytestmark = pytest.mark.slow

QUICK = "search.trials=2", "tracking.models=best"


@pytest.fixture(scope="module")
def original(new_folder):
    folder = new_folder()
    folder.write("bins.yaml", "columns:\n  debt:\n    cuts: [0.2, 0.45]\n")
    folder.run("model=naive_bayes", *QUICK)
    return folder


@pytest.fixture
def store(original, tmp_path):
    return original.copy_to(tmp_path / "copy")


def latest(folder, model):
    return next(run for run in folder.runs("search") if run.data.tags["creditlab.model"] == model)


def repeat(folder, model, *words, status=0):
    return folder.call(
        "run", "--repeat", latest(folder, model).info.run_id[:8], "executor=serial", *words, status=status
    )


def test_a_blend_is_repeated_with_its_members_and_their_stored_bins(store):
    store.run("model=scorecard", "model.params.bins=bins.yaml", *QUICK)
    store.run("model=ensemble", *QUICK)
    store.call("promote", "loans")
    store.write("bins.yaml", "columns:\n  debt:\n    cuts: [0.3]\n")
    store.csv("loans.csv").to_parquet(store.path / "moved.parquet")
    searches = [run.info.run_id for run in store.runs("search") + store.runs("trial")]
    before = store.call("compare", "loans").out, store.call("history", "loans").out

    assert repeat(store, "ensemble", "data.path=moved.parquet", "--json").result["same"]
    assert [run.info.run_id for run in store.runs("search") + store.runs("trial")] == searches
    assert (store.call("compare", "loans").out, store.call("history", "loans").out) == before
    [record] = store.runs("repeat")
    assert (record.info.status, record.data.tags["creditlab.same"]) == ("FINISHED", "true")


def test_each_changed_stored_number_is_named_and_no_other(store):
    store.call("compare", "loans")  # points the copy's paths at itself
    run = latest(store, "naive_bayes")
    summary = json.loads(store.artifact(run, "summary.json").read_text())
    summary["figures"]["test"]["roc_auc"] += 1e-6
    store.artifact(run, "summary.json").write_text(json.dumps(summary))
    scores = pd.read_csv(store.artifact(run, "out_of_fold.csv"), dtype=str)
    scores.loc[7, "probability"] = "0.5"
    scores.to_csv(store.artifact(run, "out_of_fold.csv"), index=False)
    trial = next(one for one in store.runs("trial") if one.data.tags["creditlab.trial"] == "0")
    store.client.log_metric(trial.info.run_id, "cv_f1", 0.99)

    result = repeat(store, "naive_bayes", "--json", status=3).result
    [record] = store.runs("repeat")
    named = pd.read_csv(store.artifact(record, "differences.csv"))["number"]
    assert list(named) == ["test.roc_auc", "trial_metrics.0.cv_f1", "out_of_fold.csv.probability[7]"]
    assert [row["number"] for row in result["differences"]] == list(named)
    assert record.info.status == "FAILED"


def test_one_changed_cell_of_the_data_stops_it(store):
    loans = store.csv("loans.csv")
    loans.loc[5, "income"] += 0.01
    loans.to_csv(store.path / "loans.csv", index=False)
    assert repeat(store, "naive_bayes", "--json", status=3).result["same_data"] is False
    assert store.runs("repeat") == []


def test_mistakes(store):
    assert "takes seed from the stored search" in repeat(store, "naive_bayes", "seed=1", status=2).err
    assert "gone.csv" in repeat(store, "naive_bayes", "data.path=gone.csv", status=2).err
    assert "does not go with" in repeat(store, "naive_bayes", "-m", status=2).err
    trial = store.runs("trial")[0].info.run_id
    assert "not the id of a finished search" in store.call("run", "--repeat", trial, status=2).err


def test_the_file_is_looked_for_where_the_search_ran_and_then_asked_for(original, store, tmp_path):
    (store.path / "loans.csv").unlink()
    changed = original.csv("loans.csv").iloc[1:]
    moved = (original.path / "loans.csv").rename(tmp_path / "loans.csv")
    try:
        assert "Say where it is now: data.path=FILE" in repeat(store, "naive_bayes", status=2).err
        changed.to_csv(original.path / "loans.csv", index=False)
        assert "It has 399 rows, and had 400" in repeat(store, "naive_bayes", status=3).err
    finally:
        moved.replace(original.path / "loans.csv")
