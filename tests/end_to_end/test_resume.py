"""Real processes, really killed."""

import functools
import os
import random
import resource
import shutil
import signal
import sqlite3
from contextlib import closing

import psutil
import pytest

from helpers import LOANS, Folder, wait_for

pytestmark = pytest.mark.slow

SVM = "model=svm", "search.trials=30"


CASES = {
    "tpe": (SVM, signal.SIGKILL),
    "grid": ((*SVM, "search=grid"), signal.SIGINT),
    "random": ((*SVM, "search=random"), signal.SIGTERM),
    "genetic": ((*SVM, "search=genetic"), signal.SIGKILL),
    "study": (("experiments=three",), signal.SIGKILL),
}


STUDY = "searches:\n  tree: {search.trials: 6}\n  knn: {search.trials: 6}\n  ensemble:\n"


def count(folder, query="SELECT COUNT(*) FROM runs"):
    with closing(sqlite3.connect(folder.path / "mlflow.db", timeout=30)) as database:
        return database.execute(query).fetchone()[0]


def gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def heed_ctrl_c():
    """A shell starts a background job with SIGINT ignored, and children inherit that."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def stop_when(folder, words, condition, how):
    with folder.start("run", *LOANS, "folds=3", *words, start_new_session=True, preexec_fn=heed_ctrl_c) as child:
        wait_for(condition)
        workers = psutil.Process(child.pid).children(recursive=True)
        # A terminal sends Ctrl-C to the whole group; kill -9 reaches the parent alone.
        (os.killpg if how == signal.SIGINT else os.kill)(child.pid, how)
        _, err = child.communicate(timeout=60)
    assert child.returncode == (-how if how == signal.SIGKILL else 130)
    assert how == signal.SIGKILL or "Traceback" not in err
    assert len(workers) >= 2
    wait_for(lambda: all(map(gone, workers)), 20)


@pytest.fixture(scope="module")
def unbroken_numbers(new_folder):
    @functools.cache
    def numbers(*words):
        folder = new_folder()
        folder.write("experiments/three.yaml", STUDY)
        folder.run(*words)
        return folder.numbers()

    return numbers


@pytest.mark.parametrize("name", CASES)
def test_a_stopped_search_ends_with_the_numbers_of_an_unbroken_one(new_folder, unbroken_numbers, name):
    words, how = CASES[name]
    broken = new_folder()
    broken.write("experiments/three.yaml", STUDY)
    at = random.Random(name).randint(2, 12)
    stop_when(broken, words, lambda: count(broken) >= at, how)
    assert broken.numbers() != unbroken_numbers(*words)
    broken.run(*words)
    assert broken.numbers() == unbroken_numbers(*words)
    assert all(broken.artifact(run, "model/model.npz").exists() for run in broken.runs())


def test_a_kill_while_choosing_columns(new_folder):
    unbroken, broken = new_folder(), new_folder()
    words = "model=knn", "search.trials=3"
    unbroken.run(*words)

    def a_step_is_saved():
        return any(b"step|" in path.read_bytes() for path in broken.path.glob(".creditlab/searches/*.db"))

    stop_when(broken, words, a_step_is_saved, signal.SIGKILL)
    broken.run(*words)
    assert broken.numbers() == unbroken.numbers()


def test_a_disk_that_takes_no_more(new_folder, unbroken_numbers):
    broken = new_folder()
    size = (broken.path / "mlflow.db").stat().st_size + 50_000
    done = broken.process(
        "run",
        *LOANS,
        "folds=3",
        *SVM,
        status=1,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)),
    )
    assert "the same command" in done.err
    assert "Traceback" not in done.err
    broken.run(*SVM)
    assert broken.numbers() == unbroken_numbers(*SVM)


def test_finished_extended_fresh_and_changed(new_folder):
    direct, folder = new_folder(), new_folder()
    direct.run("search.trials=14")
    folder.run("search.trials=7")
    [first], trials = folder.runs("search"), {run.info.run_id for run in folder.runs("trial")}
    assert "already finished" in folder.run("search.trials=7", "workers=1").out
    assert "from 7 finished trials" in folder.run("search.trials=14").out
    assert folder.numbers() == direct.numbers()
    [parent] = folder.runs("search")
    assert trials < {
        run.info.run_id for run in folder.runs("trial") if run.data.tags["mlflow.parentRunId"] == parent.info.run_id
    }
    assert folder.artifact(first, "model/model.npz").exists()

    folder.run("search.trials=2", "search.fresh=true")
    folder.run("search.trials=2", "balance=none")
    folder.write("loans.csv", (folder.path / "loans.csv").read_text().replace("rent", "own", 1))
    folder.run("search.trials=2")
    assert (len(folder.runs("search")), len(folder.runs("trial"))) == (4, 20)


@pytest.mark.parametrize(
    "words",
    [("model=svm", "space=svm_german", "search=grid"), ("model=elastic_net",)],
    ids=["costs solved together", "a path of penalties"],
)
def test_a_limit_that_falls_among_candidates_that_share_work_changes_none_of_them(new_folder, words):
    direct, folder = new_folder(), new_folder()
    direct.run(*words, "search.trials=8")
    folder.run(*words, "search.trials=3")
    folder.run(*words, "search.trials=8")
    assert folder.numbers() == direct.numbers()


def test_commands_at_once_in_a_new_folder(folder):
    (folder.path / "mlflow.db").unlink()
    children = [
        folder.start("run", *LOANS, "folds=3", "executor=serial", "search.trials=6", f"model={model}")
        for model in ("svm", "svm", "tree")
    ]
    outputs = [child.communicate(timeout=300) for child in children]
    assert [child.returncode for child in children] == [0, 0, 0], outputs
    assert (len(folder.runs("search")), len(folder.runs("trial"))) == (2, 12)


def test_a_moved_folder_still_loads_its_models(folder, tmp_path):
    import mlflow

    folder.run("model=tree", "search.trials=2")
    folder.call("promote", "loans")
    moved = Folder(shutil.move(folder.path, tmp_path / "somewhere é"))
    moved.run("model=baseline")
    assert not folder.path.exists()
    with moved.inside():
        mlflow.set_tracking_uri(moved.uri)
        try:
            assert len(mlflow.pyfunc.load_model("models:/loans@champion").predict(moved.csv("loans.csv"))) == 400
        finally:
            mlflow.set_tracking_uri(None)
