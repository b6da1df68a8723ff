"""Reading and preparing at two sizes, and scoring a million rows.

With CREDITLAB_BASELINE set to the `src` folder of an earlier release, that release makes the model and scores too.
"""

import os
import sys
from pathlib import Path

import psutil

from .common import CREDITLAB, empty_folder, grown_bank, process, show

# Imports are left out of both figures, or they would hide how the work itself grows.
_READ_AND_PREPARE = """
import time
import imblearn.over_sampling
from creditlab.config import Config, DataConfig
from creditlab.prepare.fold import prepare_sample
from creditlab.prepare.recipe import Recipe
from creditlab.verbs.common.profiling import profile_dataset
import psutil
config = Config(DataConfig(path="rows.csv", target="y"))
before, started = psutil.Process().memory_info().rss, time.perf_counter()
prepare_sample(profile_dataset(config).dataset.train, Recipe(balance=config.balance))
print(time.perf_counter() - started, before / 2**20)
"""


_BASELINE = Path(os.environ["CREDITLAB_BASELINE"]).resolve() if "CREDITLAB_BASELINE" in os.environ else None
# The command, from the source folder that is its first argument.
_FROM_SOURCE = "import sys; sys.path.insert(0, sys.argv.pop(1)); from creditlab.cli import main; main()"


def main(*parts: str) -> None:
    for part in parts or _PARTS:
        with empty_folder():
            _PARTS[part]()


def _read_and_prepare() -> None:
    rows = []
    for size in (150_000, 1_500_000):
        grown_bank(size).to_csv("rows.csv", index=False)
        done = process(sys.executable, "-c", _READ_AND_PREPARE, memory=True)
        seconds, imports = map(float, done.output.split()[-2:])
        rows.append(
            {"work": "read, check and prepare", "rows": size, "seconds": seconds, "MB": done.megabytes - imports}
        )
    show(rows)


def _predict() -> None:
    commands = {"ours": CREDITLAB}
    if _BASELINE:
        commands["baseline"] = (sys.executable, "-c", _FROM_SOURCE, str(_BASELINE))
    maker = commands.get("baseline", CREDITLAB)
    process(*maker, "run", "data=bank", "model=scorecard", "folds=3", "search.trials=1", "executor=serial")
    process(*maker, "promote", "bank", "--force", "--reason", "for timing")
    grown_bank(1_000_000).to_csv("rows.csv", index=False)
    compare_predict(commands)


def compare_predict(commands: dict[str, tuple[str, ...]]) -> None:
    """Whole processes, on `rows.csv`. The ratio is of CPU time, which others' load changes least."""
    rows = []
    for name, command in commands.items():
        before = _cpu_seconds_of_children()
        done = process(*command, "predict", "bank", "rows.csv", "-o", f"{name}.csv", memory=True)
        cpu = _cpu_seconds_of_children() - before
        rows.append({"predict": name, "seconds": done.seconds, "CPU seconds": cpu, "MB": done.megabytes})
    show([row | {"ratio to ours": row["CPU seconds"] / rows[0]["CPU seconds"]} for row in rows])


def _cpu_seconds_of_children() -> float:
    times = psutil.Process().cpu_times()
    return times.children_user + times.children_system


_PARTS = {"read": _read_and_prepare, "predict": _predict}
