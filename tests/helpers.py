"""Data and shortcuts that many tests share."""

import contextlib
import copy
import functools
import io
import json
import logging
import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.error
import urllib.request
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from creditlab.cli import main
from creditlab.composition import Composer, parse_overrides
from creditlab.data.dataset import load_dataset
from creditlab.data.sources.builtin import load_builtin
from creditlab.execution.serial import SerialExecutor
from creditlab.search.checkpoint import Checkpoint
from creditlab.search.search import Search
from creditlab.search.setup import set_up
from creditlab.search.trials import Listener

ROOT = Path(__file__).parents[1]
REFERENCE = ROOT / "tests" / "reference"
LOANS = ("data=file", "data.path=loans.csv", "data.target=default")
COMPOSER = Composer()


def shared(name):
    """A public data file that is not part of the project. Lacking one is the only reason for which a test may skip."""
    folder = os.environ.get("CREDITLAB_DATA")
    if not folder or not (path := Path(folder) / name).exists():
        pytest.skip(f"{name} is not in the folder that CREDITLAB_DATA names")
    return path


def require_builtin(name):
    """Skip rather than download a built-in data set. German is in the package."""
    files = {"australian": "crx.data", "bank": "bank-full.csv", "titanic": "titanic3.csv"}
    if name != "german":
        shared(files[name])


@functools.cache
def r_reference():
    return json.loads((REFERENCE / "r_reference.json").read_text())


@functools.cache
def reference_split(name):
    """The data as the R and Weka answers saw it: every fifth row is a test row."""
    if name == "german":
        frame = load_builtin("german").set_axis([*(f"X{n}" for n in range(1, 21)), "y"], axis=1)
        y = frame.pop("y") == 2
    else:
        frame = pd.read_csv(shared("bank-full.csv"), sep=";")
        y = frame.pop("y") == "yes"
    test, y = np.arange(1, len(frame) + 1) % 5 == 0, y.to_numpy(int)
    return frame[~test], y[~test], frame[test], y[test]


def loans(rows=400, seed=0):
    """Made-up customers with numbers, levels and blanks, whose risk is known."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "income": rng.lognormal(10, 0.5, rows).round(2),
            "age": rng.integers(18, 75, rows).astype(float),
            "debt": rng.beta(2, 4, rows).round(4),
            "home": rng.choice(["own", "rent", "family"], rows, p=[0.45, 0.4, 0.15]),
            "region": rng.choice(["north", "south", "east", "west"], rows),
        }
    )
    risk = 7 * frame["debt"] - 1.2 * (np.log(frame["income"]) - 10) + 1.2 * (frame["home"] == "rent") - 4.1
    frame["default"] = np.where(rng.random(rows) < 1 / (1 + np.exp(-risk)), "yes", "no")
    frame.loc[rng.random(rows) < 0.08, "age"] = np.nan
    frame.loc[rng.random(rows) < 0.05, "region"] = None
    return frame


def for_task(task, rows=400):
    """`loans` with a target of this kind, and the keys that it needs."""
    frame, rng = loans(rows), np.random.default_rng(1)
    risk = 5 * frame["debt"] + (frame["home"] == "rent") + rng.normal(0, 0.4, rows)
    if task == "multiclass":
        frame["default"] = pd.qcut(risk, [0, 0.5, 0.8, 1], ["A", "B", "C"]).astype(str)
    elif task == "regression":
        frame["default"] = (100 * risk).round(2)
    elif task == "fraction":
        frame["default"] = ((risk - 1.2) / 3).clip(0, 1).round(4)
    elif task == "survival":
        event, exit_ = rng.exponential(150 * np.exp(-risk)), rng.uniform(5, 60, rows)
        frame = frame.assign(default=(event <= exit_) * 1, months=np.ceil(np.minimum(event, exit_)))
        return frame, ["data.event_time=months"]
    return frame, []


def noise(rows, columns, seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(rows, columns))).add_prefix("x")
    return frame.assign(default=rng.permutation(np.arange(rows) < 0.35 * rows) * 1)


@functools.cache
def _composed(words):
    return COMPOSER.config(parse_overrides(words))


def config_of(*words):
    """A configuration of the caller's own. Composing takes longer than many a small search, so it is done once."""
    return copy.deepcopy(_composed(words))


def dataset_of(frame, *words):
    return load_dataset(config_of("data=file", "data.target=default", *words), frame)


def setup_of(frame, *words):
    config = config_of(*(["data=file", "data.target=default"] if frame is not None else []), *words)
    return set_up(config, load_dataset(config, frame))


def search(frame, *words, executor=None):
    """A whole search with no tracking."""
    with executor or SerialExecutor() as running, contextlib.closing(Checkpoint()) as checkpoint:
        return Search(setup_of(frame, *words), running, checkpoint, Listener()).run()


@contextlib.contextmanager
def logging_restored():
    """The command takes its process's logging for its own, which must not reach the next test."""
    root, ours = logging.getLogger(), logging.getLogger("creditlab")
    handlers = list(root.handlers)
    level = ours.level
    try:
        yield
    finally:
        root.handlers = handlers
        ours.setLevel(level)
        logging.captureWarnings(False)


@dataclass
class Done:
    status: int
    out: str
    err: str

    @property
    def result(self):
        """The fields of the result, for a command that had `--json`."""
        return json.loads(self.out)["result"]


@dataclass
class Folder:
    path: Path
    env: dict = field(default_factory=dict)

    def copy_to(self, path):
        return Folder(shutil.copytree(self.path, path))

    def start(self, *words, **options):
        command = [sys.executable, "-m", "creditlab", *map(str, words)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen(command, cwd=self.path, env=os.environ | self.env, **pipes | options)

    def process(self, *words, status=0, **options):
        """The command in a process of its own."""
        child = self.start(*words, **options)
        out, err = child.communicate(timeout=600)
        assert child.returncode == status, out + err
        return Done(child.returncode, out, err)

    def call(self, *words, status=0):
        """The command in this process, which saves its imports."""
        out, err = io.StringIO(), io.StringIO()
        ended = 0
        with self.inside(), logging_restored(), contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
            try:
                main([str(word) for word in words])
            except SystemExit as stop:
                ended = stop.code
        assert ended == status, out.getvalue() + err.getvalue()
        return Done(ended, out.getvalue(), err.getvalue())

    def json(self, *words, status=0):
        """The object that the command prints with `--json`."""
        return json.loads(self.call(*words, "--json", status=status).out)

    def run(self, *words, status=0):
        """A small, quick search of `loans.csv`."""
        return self.call("run", *LOANS, "folds=3", "executor=serial", *words, status=status)

    @contextlib.contextmanager
    def inside(self):
        with contextlib.chdir(self.path), pytest.MonkeyPatch.context() as patch:
            for name, value in self.env.items():
                patch.setenv(name, value)
            yield

    @property
    def uri(self):
        return self.env.get("MLFLOW_TRACKING_URI", f"sqlite:///{self.path / 'mlflow.db'}")

    @property
    def client(self):
        from mlflow import MlflowClient

        return MlflowClient(self.uri, self.uri)

    def runs(self, role=None):
        experiments = [experiment.experiment_id for experiment in self.client.search_experiments()]
        return self.client.search_runs(experiments, f"tags.`creditlab.role` = '{role}'" if role else "")

    def artifact(self, run, name):
        return Path(urllib.request.url2pathname(run.info.artifact_uri.removeprefix("file://"))) / name

    def numbers(self):
        """Every figure that configuration, data and seed are meant to fix."""
        return sorted(
            (
                run.data.tags["creditlab.role"],
                run.data.tags["creditlab.model"],
                int(run.data.tags.get("creditlab.trial", -1)),
                run.info.run_name,
                run.info.status,
                sorted((name, value) for name, value in run.data.metrics.items() if "seconds" not in name),
            )
            for run in self.runs()
            if run.data.tags["creditlab.role"] != "superseded"
        )

    def write(self, name, text):
        (path := self.path / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    def csv(self, name):
        return pd.read_csv(self.path / name)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.03)
    return found


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def post(port, body):
    request = urllib.request.Request(
        f"http://127.0.0.1:{port}/invocations", json.dumps(body).encode(), {"Content-Type": "application/json"}
    )
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as reply:
            return reply.status, json.load(reply)
    except urllib.error.HTTPError as reply:
        return reply.code, json.load(reply)
