"""Today's code writes the keys that 0.2.0 wrote, whatever the fields of its classes are called."""

import gc
import importlib
import json
import sqlite3
import tarfile
from contextlib import closing
from dataclasses import asdict, dataclass, fields, is_dataclass, replace

import pytest

import creditlab
from creditlab.data.checks import Finding
from creditlab.display.charts import Series
from creditlab.errors import UserError
from creditlab.scoring.storage import unpack
from creditlab.tracking.formats.records import Record
from creditlab.tracking.registry.claims import Claim, claims_among
from creditlab.tracking.registry.history import Entry
from creditlab.validation.gates import Gate, GateCode
from helpers import for_task, loans
from released.stores import RELEASES

# The keys below these are the user's names, or those of a family's hyperparameters.
NAMED_BY_USERS = {"params", "importance", "class_counts", "cells", "predicted", "spellings"}
BY_NAME = {"readers", "benchmarks", "protected", "labels"}
FILES = ("summary.json", "profile.json", "monitoring.json", "readings.json")
FILES += ("test_rows.npz", "validated_rows.npz", "training_row_hashes.npz", "trial_scores.npz")


def key_paths(stored, path="", key=""):
    if isinstance(stored, list):
        return {path}.union(*(key_paths(one, path) for one in stored))
    if not isinstance(stored, dict) or key in NAMED_BY_USERS:
        return {path}
    if key in BY_NAME:
        return {path} | key_paths(list(stored.values()), f"{path}.*")
    return {path}.union(*(key_paths(value, f"{path}.{name}", name) for name, value in stored.items()))


def keys_of(folder, name):
    read = unpack if name.endswith(".npz") else json.loads
    return key_paths([read(file.read_bytes()) for file in folder.glob(f"mlruns/*/*/artifacts/{name}")])


def history_tags(folder):
    with closing(sqlite3.connect(folder / "mlflow.db")) as database:
        return [text for (text,) in database.execute("SELECT value FROM registered_model_tags WHERE value LIKE '{%'")]


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    """The folder of each released store, without its models and pictures."""
    root = tmp_path_factory.mktemp("released")
    for key, release in RELEASES.items():
        with tarfile.open(release.archive) as archive:
            wanted = (member for member in archive if member.name.endswith((*FILES, "mlflow.db")))
            archive.extractall(root / key, wanted, filter="data")
    return {key: root / key / "store" for key in RELEASES}


@pytest.fixture(scope="module")
def today(new_folder):
    """A store with every kind of target, a lender's extra columns, a promotion and a monitoring run."""
    folder = new_folder()
    for task in ("multiclass", "regression", "survival"):
        frame, keys = for_task(task)
        frame.to_csv(folder.path / "loans.csv", index=False)
        folder.run("model=baseline", f"data.name={task}", "data.accept=protected_attribute", *keys)
    book = loans().assign(
        weight=lambda rows: 1 + rows.index % 2,
        amount=lambda rows: 100 + rows.index,
        score=lambda rows: rows["debt"].round(1),
        sex=lambda rows: (rows["home"] == "own").map({True: "f", False: "m"}),
    )
    book.iloc[:300].to_csv(folder.path / "loans.csv", index=False)
    book.iloc[300:].to_csv(folder.path / "test.csv", index=False)
    extras = "data.weight=weight", "data.benchmark=[score]", "data.protected=[sex]", "data.test=test.csv"
    folder.run("model=tree", "search.trials=1", "data.exposure=amount", "data.margin=0.1", "data.loss_rate=1", *extras)
    with folder.inside():
        creditlab.promote("loans", force=True, reason="a test")
        creditlab.monitor("loans", "test.csv")
    return folder.path


@pytest.mark.slow
@pytest.mark.parametrize("name", FILES)
def test_each_file_has_the_keys_of_format_2(released, today, name):
    theirs, ours = keys_of(released["format_2"], name), keys_of(today, name)
    assert len(theirs) > 4
    if name == "summary.json":
        # That store has no finding and no proxy, so these keys are taken from the code of 0.2.0.
        theirs |= {f".proxies.{key}" for key in ("protected", "group", "predictor", "roc_auc", "low", "high")}
        theirs |= {f".findings.{key}" for key in ("severity", "column", "message", "code", "accepted")}
        theirs |= {".task_settings.default_rate", ".task_settings.positive_is_good", ".seed"}  # added by format 3
        theirs |= {".target.entry", ".target.loan"}
        theirs |= {f".task_settings.{key}" for key in ("censored", "competing", "period_rows", "age")}
        theirs |= {
            ".task_settings.own_metrics",
            ".figures.nested",
            ".baseline.nested",
            ".benchmarks.performance.nested",
        }
    if name in ("summary.json", "profile.json"):  # added by format 3
        theirs |= {f"{'.profile' * (name == 'summary.json')}.{key}" for key in ("exclusions", "recipe", "waterfall")}
    if name == "validated_rows.npz":  # added by format 3
        ours = {key for key in ours if not key.startswith((".cells", ".declined"))}
    if name == "trial_scores.npz":
        theirs |= {".later_repeats", ".outer"}  # added by format 3
    assert ours == theirs


@pytest.mark.slow
def test_a_history_entry_has_the_keys_of_format_2_and_each_gates_code(released, today):
    def keys(folder):
        paths = key_paths([json.loads(text) for text in history_tags(folder)])
        return {path for path in paths if not path.startswith(".gates.evidence.")}

    visible = {".promote"}  # the tag that MLflow's UI shows names the action
    assert keys(today) == keys(released["format_2"]) | {".gates.code", ".min_impact_ratio", ".proposed_by"} | visible


def test_a_renamed_field_keeps_its_stored_key():
    @dataclass
    class Renamed:
        lower_bound: float
        added_later: int = 7

    record = Record(Renamed, "added_later", low="lower_bound")
    assert record.write(Renamed(0.5)) == {"low": 0.5, "added_later": 7}
    assert record.read({"low": 0.5, "unknown": 1}) == Renamed(0.5)


def test_every_field_of_a_stored_class_has_a_key():
    importlib.import_module("creditlab.tracking.runs.stored_search")
    records = [one for one in gc.get_objects() if type(one) is Record and is_dataclass(one.make)]
    records = [record for record in records if record.make.__module__.startswith("creditlab.")]
    assert len(records) > 15
    not_stored = {Finding: {"special_codes"}}  # it only chooses the findings that a search stores
    for record in records:
        if record.make is Series:  # a search's charts have no bounds, and are all shown
            continue
        expected = {field.name for field in fields(record.make)} - not_stored.get(record.make, set())
        assert {field for field, _ in record.keys.values()} == expected


@pytest.mark.parametrize("key", RELEASES)
def test_released_gates_get_their_codes(released, key):
    gates = [Gate(**gate) for text in history_tags(released[key]) for gate in Entry.from_json(text).gates]
    codes = {
        "data checks": "data_checks",
        "beats the baseline": "baseline",
        "test set confirms": "test_set",
        "calibration": "calibration",
        "against the champion": "champion",
        "reloads alike": "reload",
    }
    assert {gate.name: gate.code for gate in gates} == codes | (
        {"beats the benchmark": "benchmark"} if key == "format_2" else {}
    )


def test_the_impact_limit_of_a_released_promotion_is_read_from_its_gate(released):
    stored = json.loads(history_tags(released["format_2"])[0])
    assert Entry.from_json(json.dumps(stored)).min_impact_ratio is None
    gate = {"name": "impact ratio", "result": "passed", "figure": "0.83", "limit": "at least 0.8"}
    assert Entry.from_json(json.dumps(stored | {"gates": [gate]})).min_impact_ratio == 0.8


def test_the_longest_entry_fits_a_registry_tag_inside_a_claim(released):
    entries = [Entry.from_json(text) for text in history_tags(released["format_2"])]
    evidence = {gate["code"]: gate["evidence"] for entry in entries for gate in entry.gates if gate["evidence"]}
    most = max(evidence.values(), key=lambda numbers: len(json.dumps(numbers)))
    codes = [code for code in GateCode if code not in (GateCode.RANKING, GateCode.ODDS_SHIFT)]  # of one promotion
    gates = [asdict(Gate(code, "not judged", "f" * 900, "l" * 900, evidence.get(code, most))) for code in codes]
    entry = replace(max(entries, key=lambda one: len(one.policy)), reason="r" * 1_000, label="n" * 250, gates=gates)
    holder = json.dumps(["h" * 64, "0" * 32])
    text = Claim("creditlab.claim.key", holder, "creditlab.history.00001.0123abcd", entry).to_text()
    assert len(text) <= 5_000
    [claim] = claims_among({"creditlab.claim.key": text})
    assert [gate["code"] for gate in claim.entry.gates] == codes
    assert claim.entry.reason == entry.reason


def test_a_later_format_is_refused(folder):
    folder.run("model=baseline")
    file = folder.artifact(folder.runs("search")[0], "summary.json")
    file.write_text(json.dumps({"format_version": 4}))
    with folder.inside(), pytest.raises(UserError, match="later version"):
        creditlab.compare("loans")
