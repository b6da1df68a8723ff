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
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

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
    "lender": [
        *("data.target=default", "data.positive=yes", "data.id=account"),
        *("data.weight=weight", "data.test=lender_later.csv"),
        *("data.benchmark=present_score", "data.protected=[sex]"),
        *("data.exposure=amount", "data.loss_rate=0.6", "data.margin=0.15"),
    ],
}
# A blend comes after its members.
MODELS = {
    "loans": [
        *("baseline", "scorecard", "logistic", "tree", "elastic_net", "naive_bayes", "rules", "knn", "svm", "ann"),
        *("forest", "boosting", "additive", "own_classifier", "ensemble"),
    ],
    "cards": ["scorecard"],
    "grades": ["logistic", "boosting"],
    "losses": ["linear", "forest"],
    "book": ["cox", "tree"],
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
    "additive": ["model.params.pairs=1", "model.params.max_bins=8", "model.params.bags=2", "model.params.trees=40"],
    "forest": ["model.params.trees=8", "model.params.min_leaf=8"],
    "boosting": ["model.params.trees=15", "model.params.leaves=4", "model.params.learning_rate=0.2"],
}
OWN_CLASSIFIER = "estimator: sklearn.linear_model.LogisticRegression\nspace:\n  C: [0.5]\n"
# Several batches, so that the later proposals depend on the results from before the kill.
KILLED_KEYS = ["model=svm", "search.trials=18", "search.batch=4"]
TRIALS_BEFORE_THE_KILL = 4

# The searches of `lender`, by their labels.
ONE_CARD = ["model=scorecard", "search.trials=1", "tracking.models=best"]
LENDER_KEYS = {
    "scorecard": ONE_CARD,
    "edited": [*ONE_CARD, "label=edited", "model.params.bins=bins.yaml"],
    "pruned": [
        *("model=knn", "label=pruned", "search=random", "search.trials=4", "search.prune=true"),
        *("space.k=[1,41]", "selection.enabled=false"),
    ],
}
GRADES = "grade,upper\nA,0.05\nB,15%\nC,0.4\nD,1\n"
REASON_TEXTS = """column,code,text
debt,R1,Your debts are high for your income
income,R1,Your debts are high for your income
home,R2,Your housing situation
amount,R3,The amount that you asked for
"""
NAMES = [*MODELS, "lender"]

# Calls of creditlab's functions, each on the store as it was packed: the function, its arguments, its options, and
# the attributes of its result to keep. `self` is the result itself.
FORCED = {"force": True, "reason": "to see the gates"}
CUTOFFS = "table recommended swap_sets proposed_grades back_test"
QUESTIONS = {
    "history of loans": ("history", ["loans"], {}, "self"),
    "history of lender": ("history", ["lender"], {}, "self"),
    "ranking": ("compare", ["lender"], {"against": "present_score"}, "table fairness"),
    "cut-offs out of fold": ("cutoff", ["lender"], {"model": "scorecard", "grade_count": 4}, CUTOFFS),
    "cut-offs on new rows": ("cutoff", ["lender", "lender_new.csv"], {"approve": 0.6}, CUTOFFS),
    "card": ("load_search", ["lender"], {"model": "edited"}, "points information_values metrics importance"),
    "additive tables": ("load_search", ["loans"], {"model": "additive"}, "shapes pairs params"),
    "monitoring by month": (
        *("monitor", ["lender", "lender_new.csv"], {"by": "applied:month"}),
        "passed readings periods columns moves score_shifts bands grades fairness",
    ),
    "recalibration": ("recalibrate", ["lender"], {"rate": 0.3}, "version slope shift decisions_changed"),
    "gates of lender": (
        *("promote", ["lender"], {"model": "pruned", "settings": {"gates.min_impact_ratio": 0.95}, **FORCED}),
        "self version back_test fairness",
    ),
    "gates of loans": ("promote", ["loans"], {"model": "baseline", **FORCED}, "self version"),
    **{f"gates of {name}": ("promote", [name], FORCED, "self") for name in ("cards", "grades", "losses", "book")},
}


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


def lenders_sample(rows, seed):
    """Half of the goods are left out, and the rest weigh 2. The present score is weak."""
    rng = np.random.default_rng(seed)
    frame, risk = applicants(2 * rows, rng)
    bad = risk + rng.logistic(size=len(frame)) > 0
    frame = frame.assign(
        account=[f"L{seed}-{row:04d}" for row in frame.index],
        amount=100 * rng.integers(10, 90, len(frame)),
        sex=rng.choice(["female", "male"], len(frame)),
        present_score=(600 - 10 * risk + rng.normal(0, 40, len(frame))).round(),
        weight=np.where(bad, 1, 2),
        default=np.where(bad, "yes", "no"),
    )
    return frame[bad | (rng.random(len(frame)) < 0.5)].head(rows).reset_index(drop=True)


def write_lenders_inputs(store):
    store.write("scale.csv", GRADES)
    store.write("reasons.csv", REASON_TEXTS)
    lenders_sample(600, seed=0).to_csv(store.path / "lender.csv", index=False)
    lenders_sample(250, seed=1).to_csv(store.path / "lender_later.csv", index=False)
    new = lenders_sample(360, seed=2).assign(applied=np.repeat(["2025-01-15", "2025-02-15", "2025-03-15"], 120))
    new.loc[240:, "income"] = np.nan  # a failed join in the last month, for monitoring to find
    new.loc[0, "home"] = "boat"
    new.to_csv(store.path / "lender_new.csv", index=False)


def write_inputs(store):
    write_lenders_inputs(store)
    store.write("conf/model/own_classifier.yaml", OWN_CLASSIFIER)
    for name in (*MODELS, "stopped"):
        table(name, 400, seed=0).to_csv(store.path / f"{name}.csv", index=False)
    for name in MODELS:
        new = table(name, 150, seed=1)
        new.loc[0, "home"] = "boat"  # a level that training never saw
        new.loc[1, ["income", "debt", "home"]] = None  # debt had no blanks in training
        new.to_csv(store.path / f"{name}_new.csv", index=False)


def run_command(name, *keys):
    folds = 4 if name == "lender" else 3  # with 3, 0.2.0 fails on a pruned trial of weighted rows
    return ["run", "data=file", f"data.path={name}.csv", *DATA_KEYS[name], f"folds={folds}", "executor=serial", *keys]


def search_command(name, label):
    if name == "lender":
        return run_command(name, *LENDER_KEYS[label])
    return run_command(name, f"model={label}", "search.trials=1", "tracking.models=best", *MODEL_KEYS.get(label, []))


def search_every_model(store):
    for name, models in MODELS.items():
        for model in models:
            print(f"searching {name} with {model}")
            store.call(*search_command(name, model))


def edit_bins(file):
    bins = yaml.safe_load(file.read_text(encoding="utf-8"))
    bins["columns"]["debt"]["cuts"] = [0.15, 0.3, 0.5]
    bins["columns"]["income"]["missing"] = "worst"
    bins["columns"]["home"] = {"groups": [["own", "family"], ["rent"]], "missing": {"with": "rent"}, "unseen": "worst"}
    file.write_text(yaml.safe_dump(bins, sort_keys=False), encoding="utf-8")


def search_for_the_lender(store):
    store.call(*search_command("lender", "scorecard"))
    store.call("bins", "lender", "-o", "bins.yaml")
    edit_bins(store.path / "bins.yaml")
    store.call(*search_command("lender", "edited"))
    store.call(*search_command("lender", "pruned"))
    pruned = ["creditlab.pruned" in run.data.tags for run in runs_of(store, "lender", "trial")]
    assert any(pruned), "no trial was pruned"
    [edited] = [run for run in runs_of(store, "lender", "search") if run.data.tags["creditlab.label"] == "edited"]
    store.call("run", "--repeat", edited.info.run_id, "executor=serial")
    assert len(runs_of(store, "lender", "repeat")) == 1


def make_policies(store, expected):
    """Four versions of lender, each scored while it is the champion. The rollback leaves version 3."""
    tables = ["--grades", "scale.csv", "--reason-texts", "reasons.csv"]
    changes = [
        ["promote", "lender", "--model", "scorecard", "--approve", "0.7"],
        ["promote", "lender", "--model", "edited", "--points", "520", *tables, "--force", "--reason", "reviewed"],
        ["recalibrate", "lender", "lender_new.csv", "--slope", "--reason", "a new level"],
        ["promote", "lender", "--model", "pruned", "--approve", "0.6", "--force", "--reason", "a drill"],
    ]
    for version, change in enumerate(changes, start=1):
        store.call(*change)
        scores = expected / f"lender_version_{version}.csv"
        store.call("predict", "lender", "lender_new.csv", "-o", scores, "--reasons", "2")
        assert pd.read_csv(scores)["prediction"].nunique() == 2, "the cut-off decides nothing"
    store.call("rollback", "lender", "--reason", "the drill is over")
    store.call("monitor", "lender", "lender_new.csv", "--by", "applied:month", status=3)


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

    # Not `python -m creditlab`, whose runs would name the package's folder as their program.
    program = [sys.executable, "-c", "import runpy; runpy.run_module('creditlab', run_name='__main__')"]
    with subprocess.Popen([*program, *command], cwd=store.path, stdout=subprocess.DEVNULL) as child:
        wait_for(lambda: finished_trials() >= TRIALS_BEFORE_THE_KILL)
        child.kill()
    [search] = runs_of(store, "stopped", "search")
    assert (child.returncode, search.info.status) == (-signal.SIGKILL, "RUNNING"), "the search ended before the kill"
    assert (store.path / ".creditlab" / "searches" / f"{search.info.run_id}.db").exists()


def finished_searches(store):
    """The command and the run of each search."""
    return [
        {"name": name, "label": label, "run": run.info.run_id, "command": search_command(name, label)}
        for name in NAMES
        for run in reversed(runs_of(store, name, "search"))
        for label in [run.data.tags["creditlab.label"]]
    ]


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


def plain(value):
    """As JSON holds it, with every digit. A data frame becomes a list of its rows."""
    if isinstance(value, pd.DataFrame):
        return plain(value.to_dict("records"))
    if isinstance(value, dict):
        return {str(key): plain(one) for key, one in value.items()}
    if isinstance(value, list | tuple):
        return [plain(one) for one in value]
    if pd.isna(value):
        return None
    return value.item() if isinstance(value, np.generic) else value


def ask(store, function, arguments, options, attributes):
    with store.inside():
        result = getattr(creditlab, function)(*arguments, **options)
        return {name: plain(result if name == "self" else getattr(result, name)) for name in attributes.split()}


def answer_questions(store, scratch):
    answers = {}
    for title, question in QUESTIONS.items():
        answers[title] = {"question": question, "answer": ask(Folder(shutil.copytree(store.path, scratch)), *question)}
        shutil.rmtree(scratch)
        scratch = scratch.with_name(f"{scratch.name}_")  # MLflow keeps a connection to each path that it has opened
    return answers


def record_answers(copy, expected):
    """Ask a copy of the store, since scoring with a model means promoting it."""
    for name in NAMES:
        copy.call("compare", name, "-o", expected / f"compare_{name}.csv")
    copy.call("cutoff", "lender", "-o", expected / "cutoff_lender.csv")

    # Each rollback goes one promotion further back, so this meets versions 3, 2 and 1.
    for version in (3, 2, 1):
        copy.call("predict", "loans", "loans_new.csv", "-o", expected / f"version_{version}.csv", "--reasons", "2")
        if version > 1:
            copy.call("rollback", "loans")

    models = []
    for name in MODELS:
        for run in reversed(runs_of(copy, name, "search")):
            model, run_id = run.data.tags["creditlab.label"], run.info.run_id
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
    parser.add_argument("archive", type=Path, help="the file to write, as in tests/released/format_2/store.tar.xz")
    destination = parser.parse_args().archive.resolve()
    sys.argv[0] = Path(__file__).name  # each run records its program
    os.environ.pop("MLFLOW_TRACKING_URI", None)
    os.environ |= {"LOGNAME": USER, "MLFLOW_DISABLE_TELEMETRY": "true", "OMP_NUM_THREADS": "1"}

    HOME.mkdir()  # fails if it exists, so that we never clear away someone's folder
    try:
        store, expected = Folder(HOME / "store"), HOME / "expected"
        expected.mkdir()
        write_inputs(store)
        elsewhere = Folder(shutil.copytree(store.path, HOME / "unbroken"))
        search_for_the_lender(store)
        make_policies(store, expected)
        search_every_model(store)
        make_history(store)
        copy = Folder(shutil.copytree(store.path, HOME / "copy"))
        questions = answer_questions(store, HOME / "asked")
        killed = run_command("stopped", *KILLED_KEYS)
        kill_a_search(store, killed)
        manifest = {
            "models": record_answers(copy, expected),
            "searches": finished_searches(store),
            "questions": questions,
            "killed": {"command": killed, "unbroken": unbroken_numbers(elsewhere, killed)},
        }
        (expected / "manifest.json").write_text(json.dumps(manifest, indent=1), encoding="utf-8")
        tidy(store)
        pack(store, expected, destination)
    finally:
        shutil.rmtree(HOME)


if __name__ == "__main__":
    main()
