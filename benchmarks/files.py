"""Reading and preparing at two sizes, and scoring a million rows."""

import sys

from .common import CREDITLAB, empty_folder, grown_bank, process, show

# Imports are left out of both figures, or they would hide how the work itself grows.
_READ_AND_PREPARE = """
import time
import imblearn.over_sampling
from creditlab.config import Config, DataConfig
from creditlab.prepare.fold import prepare_sample
from creditlab.prepare.recipe import Recipe
from creditlab.lifecycle.examine import examine
import psutil
config = Config(DataConfig(path="rows.csv", target="y"))
before, started = psutil.Process().memory_info().rss, time.perf_counter()
prepare_sample(examine(config).dataset.train, Recipe(balance=config.balance))
print(time.perf_counter() - started, before / 2**20)
"""


def main() -> None:
    rows = []
    with empty_folder():
        for size in (150_000, 1_500_000):
            grown_bank(size).to_csv("rows.csv", index=False)
            done = process(sys.executable, "-c", _READ_AND_PREPARE, memory=True)
            seconds, imports = map(float, done.output.split()[-2:])
            rows.append(
                {"work": "read, check and prepare", "rows": size, "seconds": seconds, "MB": done.megabytes - imports}
            )
        grown_bank(1_000_000).to_csv("rows.csv", index=False)
        process(*CREDITLAB, "run", "data=bank", "model=scorecard")
        process(*CREDITLAB, "promote", "bank")
        done = process(*CREDITLAB, "predict", "bank", "rows.csv", "-o", "scored.csv", memory=True)
        rows.append(
            {"work": "predict, the whole process", "rows": 1_000_000, "seconds": done.seconds, "MB": done.megabytes}
        )
    show(rows)
