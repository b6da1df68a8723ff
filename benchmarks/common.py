"""Running, timing and printing."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import chdir, closing, contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import psutil

from creditlab.composition import Composer, parse_overrides
from creditlab.config import Config
from creditlab.data.dataset import load_dataset
from creditlab.data.sources.builtin import load_builtin
from creditlab.execution import Executor
from creditlab.search.checkpoint import Checkpoint
from creditlab.search.search import Search
from creditlab.search.setup import Setup, set_up
from creditlab.search.trials import Listener

CREDITLAB = sys.executable, "-m", "creditlab"
COMPOSER = Composer()


@dataclass(frozen=True)
class Measured:
    seconds: float
    cpu_seconds: float  # with the children that it waited for
    megabytes: float  # the peak over the process and its children, counting shared pages once
    status: int
    output: str


@contextmanager
def empty_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        yield Path(folder)


def _cpu_of_children() -> float:
    times = os.times()
    return times.children_user + times.children_system


def process(*command: object, allowed: tuple[int, ...] = (0,), memory: bool = False) -> Measured:
    with tempfile.TemporaryFile("w+") as output:
        started = time.perf_counter()
        cpu_before = _cpu_of_children()
        peak = 0
        child = psutil.Popen([str(word) for word in command], stdout=output, stderr=subprocess.STDOUT)
        while memory and child.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(one.memory_full_info().pss for one in (child, *child.children(recursive=True))))
            time.sleep(0.5)
        child.communicate()
        seconds = time.perf_counter() - started
        output.seek(0)
        measured = Measured(seconds, _cpu_of_children() - cpu_before, peak / 2**20, child.returncode, output.read())
    if measured.status not in allowed:
        raise SystemExit(measured.output)
    return measured


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    started = time.perf_counter()
    result = work()
    return time.perf_counter() - started, result


@cache
def config_of(*words: str) -> Config:
    return COMPOSER.config(parse_overrides(words))


def setup_of(*words: str, frame: pd.DataFrame | None = None) -> Setup:
    config = config_of(*words)
    return set_up(config, load_dataset(config, frame))


def test_metrics(setup: Setup, executor: Executor) -> dict[str, float]:
    """A whole search with no tracking, and its winner on the test rows."""
    with closing(Checkpoint()) as checkpoint:
        found, dataset = Search(setup, executor, checkpoint, Listener()).run(), setup.dataset
    executor.release()
    predictions = dataset.task.predictions(found.winner.cv.output, found.pipeline.score(dataset.test_coded))
    return dataset.task.evaluate(dataset.y_test, predictions, metadata=dataset.test_metadata)


def reference(name: str) -> pd.DataFrame:
    if "CREDITLAB_DATA" not in os.environ:
        raise SystemExit(f"Set CREDITLAB_DATA to a data folder that has ../reference/{name} beside it.")
    return pd.read_csv(Path(os.environ["CREDITLAB_DATA"]) / ".." / "reference" / name)


def grown_bank(rows: int) -> pd.DataFrame:
    """Bank rows drawn with replacement and jittered, so that hardly any repeat. For timing only."""
    rng = np.random.default_rng(0)
    frame = load_builtin("bank").sample(rows, replace=True, random_state=0, ignore_index=True)
    for name in ("age", "duration", "balance"):
        frame[name] = (frame[name] * rng.lognormal(0, 0.1, rows)).round(2 if name == "balance" else 0)
    return frame


def show(rows: Any) -> None:
    print(pd.DataFrame(rows).to_string(index=False, float_format="{:.3f}".format, na_rep=""), flush=True)
