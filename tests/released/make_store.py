"""Build a small store with a released creditlab, and pack it with the answers that this release gave.

Run it with the release's own code, as README.md shows. It works in /srv/creditlab as the user `analyst`, because a
store remembers its folder and its user.
"""

import argparse
import contextlib
import json
import os
import shutil
import signal
import sqlite3
import sys
import tarfile
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd

import creditlab
from helpers import Folder, wait_for

HOME = Path("/srv/creditlab")
USER = "analyst"
LARGEST_ARCHIVE = 3_000_000

# Each name's file is NAME.csv, and its later rows are NAME_new.csv.
DATA_KEYS = {
    "loans": ["data.target=default"],
    "cards": ["data.target=default", "data.id=account", "data.group=customer", "data.base_rate=0.1"],
    "grades": ["data.target=grade"],
    "losses": ["data.target=loss"],
    "book": ["data.target=defaulted", "data.event_time=months"],
    "stopped": ["data.target=default"],
}
# A blend comes after its members.
MODELS = {
    "loans": [
        *("baseline", "scorecard", "logistic", "tree", "elastic_net", "naive_bayes", "rules", "knn", "svm", "ann"),
        *("forest", "boosting", "own_classifier", "ensemble"),
    ],
    "cards": ["scorecard"],
    "grades": ["logistic", "tree", "boosting", "ensemble"],
    "losses": ["linear", "forest", "boosting", "ensemble"],
    "book": ["baseline", "cox", "tree"],
}
# Pictures are most of a store's size, and a search of one trial draws the fewest.
MODEL_KEYS = {
    "tree": ["model.params.leaves=4"],
    "elastic_net": ["model.params.penalty=0.01"],
    "rules": [
        *("model.params.decision=nearest", "model.params.min_length=2"),
        *("model.params.min_support=0.1", "model.params.min_confidence=0.3"),
    ],
    "knn": ["model.params.k=15"],
    "svm": ["model.params.kernel=radial", "model.params.gamma=0.1", "model.params.C=1"],
    "forest": ["model.params.trees=8", "model.params.min_leaf=8"],
    "boosting": ["model.params.trees=15", "model.params.leaves=4", "model.params.learning_rate=0.2"],
}
OWN_CLASSIFIER = "estimator: sklearn.linear_model.LogisticRegression\nspace:\n  C: [0.5]\n"
# Several batches, so that the later proposals depend on the results from before the kill.
KILLED_KEYS = ["model=svm", "search.trials=18", "search.batch=4"]
TRIALS_BEFORE_THE_KILL = 4


def applicants(rows, rng):
    """Made-up customers with numbers, levels and blanks, and their log-odds of default."""
    frame = pd.DataFrame(
        {
            "income": rng.lognormal(10, 0.5, rows).round(2),
            "debt": rng.beta(2, 4, rows).round(4),
            "home": rng.choice(["own", "rent", "family"], rows, p=[0.45, 0.4, 0.15]),
        }
    )
    risk = 7 * frame["debt"] - 1.8 * (np.log(frame["income"]) - 10) + 1.5 * (frame["home"] == "rent") - 3.8
    frame.loc[rng.random(rows) < 0.08, "income"] = np.nan
    frame.loc[rng.random(rows) < 0.05, "home"] = None
    return frame, risk


def table(name, rows, seed):
    """Applicants with the outcome that this name predicts."""
    rng = np.random.default_rng(seed)
    frame, risk = applicants(rows, rng)
    noisy = risk + rng.logistic(size=rows)
    if name == "grades":
        return frame.assign(grade=pd.cut(noisy, [-np.inf, -1.5, 0.5, np.inf], labels=["A", "B", "C"]))
    if name == "losses":
        return frame.assign(loss=(1000 + 100 * noisy).round(2))
    if name == "book":
        default, last_seen = rng.exponential(20 * np.exp(-risk)), rng.uniform(5, 60, rows)
        return frame.assign(defaulted=(default <= last_seen) * 1, months=np.ceil(np.minimum(default, last_seen)))
    if name == "cards":
        frame["account"] = [f"A{seed}-{row:04d}" for row in range(rows)]
        frame["customer"] = [f"C{seed}-{row // 2:04d}" for row in range(rows)]
    return frame.assign(default=np.where(noisy > 0, "yes", "no"))


def write_inputs(store):
    store.write("conf/model/own_classifier.yaml", OWN_CLASSIFIER)
    for name in DATA_KEYS:
        table(name, 400, seed=0).to_csv(store.path / f"{name}.csv", index=False)
    for name in MODELS:
        new = table(name, 150, seed=1)
        new.loc[0, "home"] = "boat"  # a level that training never saw
        new.loc[1, ["income", "debt", "home"]] = None  # debt had no blanks in training
        new.to_csv(store.path / f"{name}_new.csv", index=False)


def run_command(name, *keys):
    return ["run", "data=file", f"data.path={name}.csv", *DATA_KEYS[name], "folds=3", "executor=serial", *keys]


def search_every_model(store):
    for name, models in MODELS.items():
        for model in models:
            print(f"searching {name} with {model}")
            keys = [f"model={model}", "search.trials=1", "tracking.models=best", *MODEL_KEYS.get(model, [])]
            store.call(*run_command(name, *keys))


def make_history(store):
    """Four versions of loans, two with a changed threshold. The rollback leaves version 3 as the champion."""
    store.call("promote", "loans", "--model", "scorecard")
    store.call("promote", "loans", "--model", "scorecard", "--threshold", "0.6")
    store.call("promote", "loans", "--model", "logistic", "--threshold", "0.25", "--reason", "a stricter policy")
    store.call("promote", "loans", "--model", "baseline", "--force", "--reason", "a drill")
    store.call("rollback", "loans", "--reason", "the drill is over")
    store.call("monitor", "loans", "loans_new.csv")


def runs_of(store, name, role):
    experiment = store.client.get_experiment_by_name(name).experiment_id
    return store.client.search_runs([experiment], f"tags.`creditlab.role` = '{role}'")


def steady_metrics(run):
    return {name: value for name, value in run.data.metrics.items() if "seconds" not in name}


def kill_a_search(store, command):
    def finished_trials():
        query = """SELECT COUNT(*) FROM runs JOIN experiments USING (experiment_id)
                   WHERE experiments.name = 'stopped' AND status = 'FINISHED'"""
        with contextlib.closing(sqlite3.connect(store.path / "mlflow.db", timeout=30)) as database:
            return database.execute(query).fetchone()[0]

    with store.start(*command) as child:
        wait_for(lambda: finished_trials() >= TRIALS_BEFORE_THE_KILL)
        child.kill()
    [search] = runs_of(store, "stopped", "search")
    assert (child.returncode, search.info.status) == (-signal.SIGKILL, "RUNNING"), "the search ended before the kill"
    assert (store.path / ".creditlab" / "searches" / f"{search.info.run_id}.db").exists()


def unbroken_numbers(folder, command):
    folder.call(*command)
    [search] = runs_of(folder, "stopped", "search")
    trials = sorted(runs_of(folder, "stopped", "trial"), key=lambda run: int(run.data.tags["creditlab.trial"]))
    return {
        "search": steady_metrics(search),
        "trials": [{"params": run.data.params, "metrics": steady_metrics(run)} for run in trials],
    }


def predict_flags(name, model):
    if name == "book":
        return ["--times", "12", "24"]
    if name in ("loans", "cards"):
        return ["--reasons", "2", *(["--explain"] if model == "rules" else [])]
    return []


def record_answers(copy, expected):
    """Ask a copy of the store, since scoring with a model means promoting it."""
    for name in MODELS:
        copy.call("compare", name, "-o", expected / f"compare_{name}.csv")
    (expected / "history.txt").write_text(copy.call("history", "loans").out, encoding="utf-8")

    # Each rollback goes one promotion further back, so this meets versions 3, 2 and 1.
    for version in (3, 2, 1):
        copy.call("predict", "loans", "loans_new.csv", "-o", expected / f"version_{version}.csv", "--reasons", "2")
        if version > 1:
            copy.call("rollback", "loans")

    models = []
    for name in MODELS:
        for run in reversed(runs_of(copy, name, "search")):
            model, run_id = run.data.tags["creditlab.model"], run.info.run_id
            scores, flags = f"scores_{name}_{model}.csv", predict_flags(name, model)
            copy.call("promote", name, "--run", run_id, "--force", "--reason", "to score with it")
            copy.call("predict", name, f"{name}_new.csv", "-o", expected / scores, *flags)
            models.append({"name": name, "model": model, "run": run_id, "flags": flags, "scores": scores})
    return models


def tidy(store):
    """Drop the locks and the checkpoints of finished searches, and leave no free page in a database."""
    [killed] = runs_of(store, "stopped", "search")
    shutil.rmtree(store.path / ".creditlab" / "locks")
    for checkpoint in store.path.glob(".creditlab/searches/*.db"):
        if checkpoint.stem != killed.info.run_id:
            checkpoint.unlink()
    for file in store.path.rglob("*.db"):
        with contextlib.closing(sqlite3.connect(file)) as database:
            database.execute("VACUUM")
            database.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def require_neutral(files):
    """Nothing may name the folders of the machine that built the store."""
    folders = [Path.home(), Path.cwd(), Path(sys.prefix), Path(__file__).parent, Path(creditlab.__file__).parent]
    for file in files:
        content = file.read_bytes()
        if file.suffix in (".zip", ".npz"):
            with zipfile.ZipFile(file) as archive:
                content = b"".join(map(archive.read, archive.namelist()))
        named = [folder for folder in folders if os.fsencode(folder) in content]
        assert not named, f"{file} names {named}"


def pack(store, expected, destination):
    def neutral_owner(member):
        return member.replace(uid=1000, gid=1000, uname=USER, gname=USER, deep=False)

    members = {
        f"{prefix}/{file.relative_to(folder).as_posix()}": file
        for prefix, folder in (("expected", expected), ("store", store.path))
        for file in folder.rglob("*")
        if file.is_file() and not file.name.endswith(("-wal", "-shm"))
    }
    require_neutral(members.values())
    destination.parent.mkdir(parents=True, exist_ok=True)
    with tarfile.open(destination, "w:xz", preset=9) as archive:
        # The answers come first, so that pytest can read the manifest quickly. Like files pack best side by side.
        for name in sorted(members, key=lambda name: (name.startswith("store"), Path(name).name, name)):
            archive.add(members[name], name, filter=neutral_owner)
    size = destination.stat().st_size
    assert size < LARGEST_ARCHIVE, f"the archive has {size:,} bytes"
    print(f"wrote {destination}, {size:,} bytes")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archive", type=Path, help="the file to write, as in tests/released/format_1/store.tar.xz")
    destination = parser.parse_args().archive.resolve()
    os.environ.pop("MLFLOW_TRACKING_URI", None)
    os.environ |= {"LOGNAME": USER, "MLFLOW_DISABLE_TELEMETRY": "true", "OMP_NUM_THREADS": "1"}

    HOME.mkdir()  # fails if it exists, so that we never clear away someone's folder
    try:
        store, expected = Folder(HOME / "store"), HOME / "expected"
        expected.mkdir()
        write_inputs(store)
        elsewhere = Folder(shutil.copytree(store.path, HOME / "unbroken"))
        search_every_model(store)
        make_history(store)
        copy = Folder(shutil.copytree(store.path, HOME / "copy"))
        killed = run_command("stopped", *KILLED_KEYS)
        kill_a_search(store, killed)
        manifest = {
            "models": record_answers(copy, expected),
            "killed": {"command": killed, "unbroken": unbroken_numbers(elsewhere, killed)},
        }
        (expected / "manifest.json").write_text(json.dumps(manifest, indent=1), encoding="utf-8")
        tidy(store)
        pack(store, expected, destination)
    finally:
        shutil.rmtree(HOME)


if __name__ == "__main__":
    main()
