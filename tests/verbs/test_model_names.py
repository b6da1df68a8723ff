"""A search has one name: that of its MLflow run, as it stands."""

import pytest

import creditlab
from creditlab.errors import UserError

pytestmark = pytest.mark.slow

FIRST = "model=tree", "search.trials=1", "search=grid"
FORCE = {"force": True, "reason": "a test"}


@pytest.fixture(scope="module")
def original(new_folder):
    """Three trees, labelled `tree`, `v2` and `v2`. The first is the worst, since it lacks the main feature."""
    folder = new_folder()
    folder.run(*FIRST, "data.drop=[debt]")
    folder.run(*FIRST, "label=v2")
    folder.run(*FIRST, "label=v2", "data.drop=[region]")
    return folder


@pytest.fixture
def store(original, tmp_path):
    folder = original.copy_to(tmp_path / "copy")
    with folder.inside():
        yield folder


def run_ids(store):
    return {run.info.run_name: run.info.run_id for run in store.runs("search")}


def rename(store, name, new_name):
    run = run_ids(store)[name]
    store.client.update_run(run, name=new_name)
    return run


def scored_by(store, *flags):
    done = store.call("predict", "loans", "loans.csv", "-o", "scored.csv", "--json", *flags)
    return done.result["label"]


def ranked(**options):
    table = creditlab.compare("loans", **options).table.query("model != 'baseline'")
    return dict(zip(table["label"], table["run_id"], strict=True))


def test_the_ranking_has_the_names_that_mlflow_shows(store):
    assert set(run_ids(store)) == {"tree", "v2", "v2 (2)"}
    assert ranked() == run_ids(store)


def test_an_exact_name_wins_over_a_label_and_a_family(store):
    assert list(ranked())[-1] == "tree"
    for name in run_ids(store):
        assert scored_by(store, "--model", name) == name
    assert set(ranked(models=["tree", "v2"])) == {"tree", "v2"}


def test_the_name_follows_a_rename_and_the_label_and_family_still_match(store):
    creditlab.promote("loans", model="v2 (2)", **FORCE)
    run = rename(store, "v2 (2)", "no region")
    assert ranked()["no region"] == run
    assert scored_by(store, "--model", "no region") == "no region"
    assert scored_by(store) == "no region"
    with pytest.raises(UserError, match="no region"):
        ranked(models=["v2 (2)"])
    rename(store, "v2", "all features")
    assert set(ranked(models=["v2"])) == {"all features", "no region"}
    labelled_tree = rename(store, "tree", "no debt")
    assert set(ranked(models=["tree"])) == {"no debt"}
    store.client.delete_run(labelled_tree)
    assert set(ranked(models=["tree"])) == {"all features", "no region"}


def test_runs_that_were_renamed_alike_stay_apart(store):
    runs = [rename(store, name, "same") for name in ("v2", "v2 (2)")]
    assert ranked(models=["same"]) == {f"same ({run[:6]})": run for run in runs}
    run = rename(store, "tree", "baseline")
    assert ranked()[f"baseline ({run[:6]})"] == run


def test_a_finished_extended_or_resumed_search_keeps_its_name(store):
    first = rename(store, "v2", "mine")
    same = "model=tree", "search=grid", "label=v2"
    store.run(*same, "search.trials=1")
    assert ranked()["mine"] == first
    store.run(*same, "search.trials=2")
    extended = ranked()["mine"]
    assert extended != first
    store.client.set_terminated(extended, "KILLED")
    store.run(*same, "search.trials=2")
    assert ranked() == run_ids(store)
    assert ranked()["mine"] == extended


def test_a_blend_knows_its_members_by_the_labels_that_they_were_run_with(store):
    store.run("model=naive_bayes", "selection.enabled=false", "search.trials=1")
    rename(store, "v2", "a first name")
    store.run("model=ensemble", "search.trials=1")
    blend = store.runs("search")[0]
    assert blend.data.tags["creditlab.members"].split() == [
        run_ids(store)[name] for name in ("naive_bayes", "a first name")
    ]
    assert b"a first name" not in store.artifact(blend, "model/model.npz").read_bytes()
