"""One record in Python and over REST, and a minute under load through a promotion and a rollback.

Each side and its baseline take turns, and are measured in CPU time, so that a busy machine treats them alike.
"""

import json
import os
import socket
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import pandas as pd
import psutil
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import creditlab
from creditlab.data.sources.builtin import load_builtin

from .common import CREDITLAB, empty_folder, show

_NAME = "german"
_QUICK = {"folds": 3, "search.trials": 1, "executor": "serial"}
_TURNS = 5
_LOAD_SECONDS = 60


def main(*parts: str) -> None:
    rows = load_builtin("german")
    with empty_folder():
        for family in ("scorecard", "logistic"):
            creditlab.run(rows, rows.columns[-1], name=_NAME, model=family, settings=_QUICK)
        creditlab.promote(_NAME, model="scorecard", force=True, reason="for timing")
        for part in parts or _PARTS:
            _PARTS[part](rows)


def _in_python(rows: pd.DataFrame) -> None:
    inputs = rows.iloc[:, :-1]
    prepare = make_column_transformer(
        (StandardScaler(), make_column_selector(dtype_include="number")),
        remainder=OneHotEncoder(handle_unknown="ignore"),
    )
    pipeline = make_pipeline(prepare, LogisticRegression()).fit(inputs, rows.iloc[:, -1])
    model = creditlab.load_champion(_NAME)
    records = inputs.head(100).to_dict("records")
    frames = [inputs[row : row + 1] for row in range(100)]
    ours = theirs = 0.0
    for _ in range(_TURNS):
        started = time.thread_time()
        for record in records:
            model.score(record, reasons=3)
        between = time.thread_time()
        for frame in frames:
            pipeline.predict_proba(frame)
        ours += between - started
        theirs += time.thread_time() - between
    calls = _TURNS * len(records)
    show([{"score, ms": 1e3 * ours / calls, "scikit-learn, ms": 1e3 * theirs / calls, "ratio": theirs / ours}])


def _over_rest(rows: pd.DataFrame) -> None:
    bodies = [_body(rows[row : row + 1]) for row in range(20)]
    mlflows = sys.executable, "-m", "mlflow", "models", "serve", "-m", f"models:/{_NAME}@champion"
    with _server(*CREDITLAB, "serve", _NAME) as ours, _server(*mlflows, "--env-manager", "local") as theirs:
        totals: dict[str, Counter[str]] = {"creditlab serve": Counter(), "mlflow models serve": Counter()}
        for turn in range(1 + _TURNS):
            for total, (server, port) in zip(totals.values(), (ours, theirs), strict=True):
                before = _cpu_seconds(server)
                found = _load(port, bodies, connections=4, seconds=2)
                if found["broken"] or any(status != 200 for _, status, _, _ in found["replies"]):
                    raise SystemExit(f"A request failed: {found}")
                if turn > 0:  # the first warms up
                    total.update(requests=found["requests"], seconds=found["seconds"])
                    total.update(cpu=_cpu_seconds(server) - before)
    table = pd.DataFrame.from_dict(totals, orient="index")
    rates = pd.DataFrame(
        {"requests a second": table["requests"] / table["seconds"], "a CPU second": table["requests"] / table["cpu"]}
    )
    rates.loc["ratio"] = rates.iloc[0] / rates.iloc[1]
    show(rates.reset_index(names="server"))


def _under_load(rows: pd.DataFrame) -> None:
    """Every reply must hold the numbers of `predict` for the version that it names."""
    batches = [rows[row : row + 1] for row in range(49)] + [rows[50:55]]

    def expected() -> list[Any]:
        model = creditlab.load_champion(_NAME)
        return [model.predict(batch, reasons=3) for batch in batches]

    by_version = {1: expected()}
    with _server(*CREDITLAB, "serve", _NAME) as (_, port), ThreadPoolExecutor() as pool:
        running = pool.submit(_load, port, list(map(_body, batches)), connections=20, seconds=_LOAD_SECONDS)
        time.sleep(_LOAD_SECONDS / 4)
        creditlab.promote(_NAME, model="logistic", force=True, reason="for timing")
        promoted = time.time()
        by_version[2] = expected()
        time.sleep(_LOAD_SECONDS / 4)
        creditlab.rollback(_NAME)
        rolled_back = time.time()
        found = running.result()
    counts = Counter(errors=len(found["broken"]), mixed=0)
    for which, status, content, times in found["replies"]:
        if status != 200:
            counts["errors"] += times
            continue
        reply = json.loads(content)
        is_right = _agree(pd.DataFrame(reply["predictions"]), by_version[reply["model_version"]][which])
        counts[f"version {reply['model_version']}" if is_right else "mixed"] += times
    times = {
        "p50, ms": 1e3 * found["p50"],
        "p99, ms": 1e3 * found["p99"],
        "promotion, s": found["first_seen"]["2"] - promoted,
        "rollback, s": found["last_seen"]["2"] - rolled_back,
    }
    show([{"requests": found["requests"], **counts, **times}])


def _agree(served: pd.DataFrame, expected: pd.DataFrame) -> bool:
    with suppress(AssertionError):
        pd.testing.assert_frame_equal(served, expected.reset_index(drop=True), check_dtype=False, rtol=1e-12, atol=0)
        return True
    return False


def _body(rows: pd.DataFrame) -> str:
    return json.dumps({"dataframe_records": rows.iloc[:, :-1].to_dict("records"), "params": {"reasons": 3}})


def _load(port: int, bodies: list[str], connections: int, seconds: float) -> Any:
    orders = json.dumps({"port": port, "bodies": bodies, "connections": connections, "seconds": seconds})
    client = sys.executable, Path(__file__).with_name("load_client.py")
    return json.loads(subprocess.check_output(client, input=orders.encode()))


@contextmanager
def _server(*command: str) -> Iterator[tuple[psutil.Process, int]]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    environment = os.environ | {
        "MLFLOW_DISABLE_TELEMETRY": "true",
        "MLFLOW_TRACKING_URI": "sqlite:///mlflow.db",
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    }
    words = [*command, "--host", "127.0.0.1", "--port", str(port)]
    server = psutil.Popen(words, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        while not _is_listening(port):
            if server.poll() is not None:
                raise SystemExit(f"This did not start: {' '.join(words)}")
            time.sleep(0.2)
        yield server, port
    finally:
        with suppress(psutil.NoSuchProcess):
            family = [*server.children(recursive=True), server]
            for process in family:
                process.terminate()
            psutil.wait_procs(family, timeout=30)


def _is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def _cpu_seconds(server: psutil.Process) -> float:
    return sum(sum(process.cpu_times()[:2]) for process in (server, *server.children(recursive=True)))


_PARTS = {"record": _in_python, "rest": _over_rest, "load": _under_load}
