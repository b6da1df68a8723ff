"""A Dask cluster, and an MLflow server on PostgreSQL, all real and all on loopback. `make test-team` runs these."""

import sys
from contextlib import ExitStack, contextmanager

import pytest

from helpers import LOANS, free_port, wait_for
from servers import PASSWORD, mlflow_server, postgres, started  # noqa: F401

pytestmark = pytest.mark.team


SEARCH = "run", *LOANS, "folds=3", "model=svm", "search.trials=45"


@pytest.fixture(scope="module")
def local_numbers(new_folder):
    folder = new_folder()
    folder.call(*SEARCH, "executor=serial")
    return folder.numbers()


@contextmanager
def cluster(workers, python=(sys.executable,)):
    from distributed import Client

    port, dask = free_port(), ("-m", "dask")
    address = f"tcp://127.0.0.1:{port}"
    with ExitStack() as stack:
        stack.enter_context(
            started(
                sys.executable,
                *dask,
                "scheduler",
                "--host",
                "127.0.0.1",
                "--port",
                port,
                "--no-dashboard",
                "--dashboard-address",
                "127.0.0.1:0",
                port=port,
            )
        )
        options = (
            "--host",
            "127.0.0.1",
            "--nthreads",
            1,
            "--no-nanny",
            "--no-dashboard",
            "--dashboard-address",
            "127.0.0.1:0",
        )
        processes = [
            stack.enter_context(started(*python, *(dask if len(python) == 1 else ()), "worker", address, *options))
            for _ in range(workers)
        ]
        with Client(address) as client:
            wait_for(lambda: len(client.nthreads()) == workers)
        yield ("executor=dask", f"executor.address={address}"), processes


@pytest.mark.parametrize("kill", [False, True])
def test_a_cluster_gives_the_local_numbers(folder, local_numbers, kill):
    with cluster(2) as (words, workers), folder.start(*SEARCH, *words) as child:
        if kill:
            wait_for(lambda: list(folder.path.glob("mlruns/*/*/artifacts/roc.png")))
            workers[0].kill()
            assert len(list(folder.path.glob("mlruns/*/*/artifacts/roc.png"))) < 20
        out, err = child.communicate(timeout=300)
    assert (child.returncode, err) == (0, ""), out
    assert folder.numbers() == local_numbers


def test_workers_that_lack_the_users_files_and_hydra_give_the_local_numbers(new_folder):
    here, there = new_folder(), new_folder()
    for folder in (here, there):
        folder.write(
            "mymodels.py", "from sklearn.linear_model import LogisticRegression as Base\nclass Mine(Base): pass"
        )
        folder.write("mymetrics.py", "def gap(y, p, w): return abs(y - p) @ w / w.sum()")
        folder.write("conf/model/mine.yaml", "estimator: {_target_: mymodels.Mine}\nspace: {C: [0.01, 1]}")
        folder.write("conf/metric/gap.yaml", "function: mymetrics.gap\ndirection: minimize")
    # Features are selected on the workers, so they run the metric too.
    search = (
        "run",
        *LOANS,
        "folds=3",
        "model=mine",
        "objective=gap",
        "selection.enabled=true",
        "selection.inner_folds=2",
    )
    here.call(*search, "executor=serial")
    no_hydra = "import sys; sys.modules.update(hydra=None, omegaconf=None); from dask.__main__ import main; main()"
    with cluster(1, (sys.executable, "-c", no_hydra)) as (words, _):
        there.call(*search, *words)
    assert there.numbers() == here.numbers()


def test_a_cluster_that_cannot_do_the_work_says_so(folder):
    assert (
        "No Dask scheduler answers"
        in folder.call(*SEARCH, "executor=dask", f"executor.address=tcp://127.0.0.1:{free_port()}", status=2).err
    )
    without = (
        sys.executable,
        "-c",
        "import sys; sys.modules['creditlab'] = None; from dask.__main__ import main; main()",
    )
    with cluster(1, without) as (words, _):
        assert "has no creditlab" in folder.call(*SEARCH, *words, status=2).err
    assert folder.runs() == []


def test_the_whole_flow_on_a_shared_server_that_goes_down(folder, postgres, tmp_path, local_numbers):  # noqa: F811
    port, artifacts = free_port(), tmp_path / "artifacts"
    folder.env = {"MLFLOW_TRACKING_URI": f"http://team:{PASSWORD}@127.0.0.1:{port}", "NO_PROXY": "127.0.0.1"}
    with mlflow_server(postgres, tmp_path, port):
        child = folder.start(*SEARCH)
        wait_for(lambda: len(list(artifacts.glob("*/*/artifacts/roc.png"))) >= 5)
    printed = list(child.communicate(timeout=300))
    assert child.returncode == 1
    assert "the same command" in printed[1]

    with mlflow_server(postgres, tmp_path, port):
        steps = [
            SEARCH,
            ("compare", "loans", "-o", "report.html"),
            ("promote", "loans"),
            ("predict", "loans", "loans.csv", "-o", "out.csv"),
            ("history", "loans"),
            ("ui",),
        ]
        printed += [text for words in steps for done in [folder.process(*words)] for text in (done.out, done.err)]
        assert "finished trial" in printed[2]  # of the trials that were being written, only one may have finished
        assert folder.numbers() == local_numbers
        printed += [repr(run.data) for run in folder.runs()]
    assert len(folder.csv("out.csv")) == 400
    stored = [path.read_bytes() for path in [folder.path / "report.html", *artifacts.rglob("*")] if path.is_file()]
    assert not any(PASSWORD in text for text in printed)
    assert not any(PASSWORD.encode() in content for content in stored)


def test_a_database_that_is_down_keeps_its_password(folder):
    folder.env = {"MLFLOW_TRACKING_URI": f"postgresql+psycopg2://team:{PASSWORD}@127.0.0.1:{free_port()}/postgres"}
    done = folder.process("history", "loans", status=1)
    assert "team:***@" in done.err
    assert PASSWORD not in done.out + done.err
