"""Do the gates and monitoring catch planted faults, and leave sound models alone?"""

import warnings
from collections.abc import Callable, Mapping
from functools import partial
from itertools import chain
from typing import Any

import joblib
import pandas as pd

from ..common import show
from .booked_loans import monitored_files
from .drills import noise_fraction_promoted, noise_leader, noise_promoted, sound_book, worse_challenger
from .validation import validated_book

RATES = (0.01, 0.05, 0.3)
SEEDS_BY_ROWS = {1_000: 40, 10_000: 30, 50_000: 20}


def _quietly(drill: Callable[..., Mapping[str, Any]], seed: int) -> Mapping[str, Any]:
    with warnings.catch_warnings(action="ignore"):
        return drill(seed=seed)


def _repeat(drill: Callable[..., Mapping[str, Any]], seeds: int) -> pd.DataFrame:
    return pd.DataFrame(joblib.Parallel(-1)(joblib.delayed(_quietly)(drill, seed) for seed in range(seeds)))


def _counts(results: pd.DataFrame) -> dict[str, str]:
    return {name: f"{int(values.sum())}/{values.count()}" for name, values in results.items()}


def _show_cells(cells: dict[str, dict[str, str]]) -> None:
    show(pd.DataFrame(cells).reset_index(names=""))


def books() -> None:
    for rate in RATES:
        _show_cells(
            {
                f"{rate:.0%}, {rows:,}": _counts(_repeat(partial(sound_book, rate, rows), seeds))
                for rows, seeds in SEEDS_BY_ROWS.items()
            }
        )


def weighted() -> None:
    """Run the drills on samples that keep one good customer in ten, from a population with a default rate of 3%."""
    drills = {rows: partial(sound_book, 0.03, rows, goods_one_in=10) for rows in (4_000, 20_000)}
    _show_cells({f"3%, {rows:,}": _counts(_repeat(drill, 40)) for rows, drill in drills.items()})
    _challengers([(0.03, False), (0.03, True)], goods_one_in=10)


def challengers() -> None:
    _challengers([(rate, banded) for rate in (0.05, 0.3) for banded in (False, True)])


def _challengers(cells: list[tuple[float, bool]], goods_one_in: int = 1) -> None:
    rows = []
    for rate, banded in cells:
        results = _repeat(partial(worse_challenger, rate, banded, goods_one_in=goods_one_in), 20)
        rows.append(
            {"rate": rate, "banded": banded, "true gap": results["true gap"].mean(), **_counts(results[["refused"]])}
        )
    show(rows)


def noise() -> None:
    show({"positives": n, **_counts(_repeat(partial(noise_promoted, n), 100))} for n in (5, 13, 20, 50, 500))
    show(
        {"rows": rows, "any loss": share, **_counts(_repeat(partial(noise_fraction_promoted, rows, share), 200))}
        for rows, share in ((100, 0.5), (500, 0.5), (1_500, 0.5), (1_500, 0.02))
    )


def booked() -> None:
    """Monitor five files of booked loans for each of 20 models."""
    cells = {}
    for rate, defaults in ((0.15, 1_000), (0.15, 4_000), (0.01, 2_000)):
        files = joblib.Parallel(-1)(joblib.delayed(monitored_files)(rate, defaults, seed, 5) for seed in range(20))
        cells[f"{rate:.0%}, {defaults:,}"] = _counts(pd.DataFrame(chain.from_iterable(files)))
    _show_cells(cells)


def validate() -> None:
    drills = {f"{rate:.0%}": partial(validated_book, rate, 100) for rate in (0.01, 0.05, 0.15)}
    _show_cells({rate: _counts(_repeat(drill, 200)) for rate, drill in drills.items()})


def leader() -> None:
    show(_repeat(noise_leader, 96).agg(["mean", "sem"]).reset_index(names=""))


def main(*parts: str) -> None:
    for part in (books, challengers, noise, leader, weighted, booked, validate):
        if not parts or part.__name__ in parts:
            print(f"\n{part.__name__}", flush=True)
            part()
