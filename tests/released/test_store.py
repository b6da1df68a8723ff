"""Stores that released versions wrote, opened with today's code. README.md says what is in them."""

import html
import io
import json
import re
import shutil
import tarfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd
import pytest

import creditlab
from helpers import Folder, free_port, listening, post, wait_for

# A stored model is only read, so it must give the same. A search that goes on fits anew, with today's libraries.
STORED, REFITTED = 1e-10, 1e-9


@dataclass
class Release:
    archive: Path

    @cached_property
    def answers(self):
        """The files of `expected/`, which come first in the archive."""
        texts = {}
        with tarfile.open(self.archive) as archive:
            for member in archive:
                if not member.name.startswith("expected/"):
                    break
                texts[member.name.removeprefix("expected/")] = archive.extractfile(member).read().decode()
        return texts

    @property
    def manifest(self):
        return json.loads(self.answers["manifest.json"])

    def table(self, name):
        return pd.read_csv(io.StringIO(self.answers[name]))


RELEASES = {path.name: Release(path / "store.tar.xz") for path in sorted(Path(__file__).parent.glob("format_*"))}
assert RELEASES, "the released stores are missing"
MODELS = [
    pytest.param(key, model, id=f"{key}-{model['name']}-{model['model']}")
    for key, release in RELEASES.items()
    for model in release.manifest["models"]
]
NAMES = list(dict.fromkeys((key, model["name"]) for key, model in (one.values for one in MODELS)))


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    for key, release in RELEASES.items():
        with tarfile.open(release.archive) as archive:
            archive.extractall(folder / key, filter="data")
    return folder


@pytest.fixture(scope="module")
def shared_stores(unpacked, tmp_path_factory):
    """For the many tests that do not mind which model is the champion."""
    folder = tmp_path_factory.mktemp("shared")
    return {key: Folder(shutil.copytree(unpacked / key / "store", folder / key)) for key in RELEASES}


@pytest.fixture(params=RELEASES)
def release(request):
    return RELEASES[request.param]


@pytest.fixture
def store(release, unpacked, tmp_path):
    """The store just as the release left it."""
    return Folder(shutil.copytree(unpacked / release.archive.parent.name / "store", tmp_path / "store"))


def assert_holds(actual, released):
    """The released columns, in their order and with their values. Later releases may add others."""
    assert [name for name in actual.columns if name in released.columns] == list(released.columns)
    pd.testing.assert_frame_equal(actual[released.columns], released, check_dtype=False, rtol=STORED, atol=STORED)


def as_in_a_file(frame):
    """The released scores came through CSV, where an empty reason is a blank."""
    return pd.read_csv(io.StringIO(frame.to_csv(index=False)))


def outputs(scores, rows):
    return scores.drop(columns=rows.columns)


def predict_loans(store):
    store.call("predict", "loans", "loans_new.csv", "-o", "scored.csv", "--reasons", "2")
    return store.csv("scored.csv")


def champion_version(store):
    return int(store.client.get_model_version_by_alias("loans", "champion").version)


def runs_of(store, name, role):
    experiment = store.client.get_experiment_by_name(name).experiment_id
    return store.client.search_runs([experiment], f"tags.`creditlab.role` = '{role}'")


def assert_has_metrics(run, released, tolerance):
    assert released
    assert {name: run.data.metrics.get(name) for name in released} == pytest.approx(released, rel=tolerance)


def load_with_mlflow(store, uri):
    import mlflow

    mlflow.set_tracking_uri(store.uri)
    try:
        return mlflow.pyfunc.load_model(uri)
    finally:
        mlflow.set_tracking_uri(None)


@pytest.mark.parametrize(("key", "name"), NAMES)
def test_compare_gives_the_released_table(shared_stores, key, name):
    shared_stores[key].call("compare", name, "-o", "table.csv")
    assert_holds(shared_stores[key].csv("table.csv"), RELEASES[key].table(f"compare_{name}.csv"))


@pytest.mark.slow
@pytest.mark.parametrize(("key", "name"), NAMES)
def test_the_report_shows_every_released_search(shared_stores, key, name):
    store, released = shared_stores[key], RELEASES[key].table(f"compare_{name}.csv")
    store.call("compare", name, "-o", "report.html")
    page = html.unescape((store.path / "report.html").read_text(encoding="utf-8"))
    searches = released[released["model"] != "baseline"]  # it has no section of its own
    assert [run for run in searches["run_id"] if run not in page] == []
    assert page.count("data:image/png") >= len(searches)


@pytest.mark.parametrize(("key", "model"), MODELS)
def test_every_model_can_be_promoted_and_gives_its_released_scores(shared_stores, key, model):
    store, name, released = shared_stores[key], model["name"], RELEASES[key].table(model["scores"])
    with store.inside():
        gates = creditlab.promote(name, run=model["run"], force=True, reason="to score with it")
    # Force would hide a failure of this gate, which loads the model through MLflow with the code that it carries.
    assert gates.set_index("name").loc["reloads alike", "result"] == "passed"

    store.call("predict", name, f"{name}_new.csv", "-o", "scored.csv", *model["flags"])
    assert_holds(store.csv("scored.csv"), released)


def test_mlflow_loads_the_champion_and_the_model_of_a_run(release, store):
    store.call("history", "loans")  # any command mends the paths of a store that has moved
    rows = store.csv("loans_new.csv")
    [blend] = [one for one in release.manifest["models"] if (one["name"], one["model"]) == ("loans", "ensemble")]
    for uri, scores in (("models:/loans@champion", "version_3.csv"), (f"runs:/{blend['run']}/model", blend["scores"])):
        scored = load_with_mlflow(store, uri).predict(rows, params={"reasons": 2, "flags": True})
        assert_holds(as_in_a_file(scored), outputs(release.table(scores), rows))


def test_python_loads_the_champion(release, store):
    rows = store.csv("loans_new.csv")
    with store.inside():
        scored = creditlab.load_champion("loans").predict(rows, reasons=2, flags=True)
    assert_holds(as_in_a_file(scored), outputs(release.table("version_3.csv"), rows))


@pytest.mark.slow
def test_serve_gives_the_released_scores(release, store):
    rows, port = store.csv("loans_new.csv"), free_port()
    request = {
        "dataframe_records": json.loads(rows.to_json(orient="records")),
        "params": {"reasons": 2, "flags": True},
    }
    with store.start("serve", "loans", "--port", port) as server:
        try:
            wait_for(lambda: listening(port) or server.poll() is not None)
            assert server.poll() is None, server.stderr.read()
            status, reply = post(port, request)
        finally:
            server.terminate()
    assert status == 200, reply
    assert_holds(as_in_a_file(pd.DataFrame(reply["predictions"])), outputs(release.table("version_3.csv"), rows))


def assert_begins_with_the_released_history(release, history):
    """Every released line, in order. Later releases may say more, on a line or between two."""
    lines = iter(history.splitlines())
    for released in release.answers["history.txt"].splitlines():
        assert any(released.strip() in line for line in lines), released


def test_history_lists_what_the_release_did(release, store):
    assert_begins_with_the_released_history(release, store.call("history", "loans").out)


def test_rollback_goes_on_from_the_released_rollback(release, store):
    for version in (3, 2):
        assert champion_version(store) == version
        assert_holds(predict_loans(store), release.table(f"version_{version}.csv"))
        store.call("rollback", "loans")
    assert champion_version(store) == 1
    assert_holds(predict_loans(store), release.table("version_1.csv"))
    store.call("rollback", "loans", status=2)


def test_promote_judges_released_searches_and_adds_to_the_history(release, store):
    store.call("promote", "loans", "--model", "baseline", status=3)
    assert champion_version(store) == 3

    store.call("promote", "loans", "--model", "elastic_net", "--threshold", "0.7", "--reason", "a new year")
    assert champion_version(store) == 5
    scored, released = predict_loans(store), release.table("scores_loans_elastic_net.csv")
    assert_holds(scored, released[["probability"]])
    assert (scored["prediction"] == "yes").equals(released["probability"] >= 0.7)

    history = store.call("history", "loans").out
    assert_begins_with_the_released_history(release, history)
    assert "a new year" in history
    store.call("rollback", "loans")
    assert champion_version(store) == 3


def test_monitor_reads_what_the_release_read(store):
    [released] = runs_of(store, "loans", "monitor")
    store.call("monitor", "loans", "loans_new.csv", "-o", "monitoring.html")
    [today] = [run for run in runs_of(store, "loans", "monitor") if run.info.run_id != released.info.run_id]
    assert_has_metrics(today, released.data.metrics, STORED)
    assert "debt" in (store.path / "monitoring.html").read_text(encoding="utf-8")

    rows = store.csv("loans_new.csv")
    rows.assign(debt=rows["debt"] + 0.4).to_csv(store.path / "drifted.csv", index=False)
    assert "debt" in store.call("monitor", "loans", "drifted.csv", status=3).err


def trials_of(store, search):
    trials = [run for run in runs_of(store, "stopped", "trial") if run.data.tags["mlflow.parentRunId"] == search]
    return sorted(trials, key=lambda run: int(run.data.tags["creditlab.trial"]))


def finished(runs):
    return {
        run.info.run_id: (run.info.end_time, run.data.params, run.data.metrics)
        for run in runs
        if run.info.status == "FINISHED"
    }


def test_the_killed_search_goes_on_or_starts_anew_and_says_why(release, store):
    command, unbroken = release.manifest["killed"]["command"], release.manifest["killed"]["unbroken"]
    [killed] = [run.info.run_id for run in runs_of(store, "stopped", "search")]
    before = finished(trials_of(store, killed))
    assert 0 < len(before) < len(unbroken["trials"])

    done = store.call(*command)
    said = done.out + done.err

    # Either way, one search is complete, and what was finished before the kill is still there, untouched.
    searches = {run.info.run_id: run for run in runs_of(store, "stopped", "search")}
    [search] = finished(searches.values())
    trials = trials_of(store, search)
    assert len(finished(trials)) == len(trials) == len(unbroken["trials"])
    old_trials = trials_of(store, killed)
    assert {run: found for run, found in finished(old_trials).items() if run in before} == before
    assert all(store.artifact(run, "model/model.npz").exists() for run in old_trials if run.info.run_id in before)

    if "starts anew" in said:
        [line] = [line for line in said.splitlines() if "starts anew" in line]
        assert re.search(r"method|version|release", line), f"no reason is given: {line}"
        assert search != killed
        assert set(searches) == {search, killed}
        assert finished(old_trials) == before
    else:
        assert f"going on from {len(before)} " in said
        assert set(searches) == {killed}
        assert_has_metrics(searches[killed], unbroken["search"], REFITTED)
        for trial, released in zip(trials, unbroken["trials"], strict=True):
            assert released["params"].items() <= trial.data.params.items()
            assert_has_metrics(trial, released["metrics"], REFITTED)
