"""`creditlab expected-loss` on the simulated lender.

The parts are `accuracy`, against the loss that then occurs, and `scale`, on a million loans.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

import creditlab
from creditlab.data.example.lifetimes import (
    Portfolio,
    future_unemployment,
    past_unemployment,
    recorded_tables,
    scenario_table,
)

from .common import CREDITLAB, empty_folder, process, show

_BOOKS, _LOANS, _FUTURES = 10, 20_000, 20
_QUICK = {"folds": 3, "executor": "serial", "search.trials": 1, "tracking.models": "best"}
_KEYS = {"data.event_time": "months_on_book", "data.competing": ["prepaid"], "data.id": "loan_id"}
_COLUMNS = {"exposure": "balance", "age": "months_on_book", "term": "months_left", "rate": "rate"}


def train(rng: np.random.Generator, default_rate: float | None = None) -> Portfolio:
    """Promote the models `lives` and `lost`, and return the loans that are still open."""
    portfolio = Portfolio.draw(rng, _LOANS, default_rate)
    history = portfolio.follow(rng, past_unemployment())
    tables = recorded_tables(history)
    creditlab.run(tables["loan_months"], "status", model="hazard", name="lives", settings=_QUICK | _KEYS)
    creditlab.run(tables["defaults"], "lgd", model="two_stage", name="lost", settings=_QUICK)
    for name in ("lives", "lost"):
        creditlab.promote(name, force=True, reason="every book counts, whatever its gates say")
    return portfolio.open_after(history)


def _ratios(seed: int, default_rate: float | None) -> Iterator[dict[str, object]]:
    rng = np.random.default_rng(seed)
    running = train(rng, default_rate)
    for stage, months in ((1, 12), (2, 60)):
        options = {"stage": stage, "amortise": True, "scenarios": scenario_table(), **_COLUMNS}
        expected = creditlab.expected_loss(running.book(), pd="lives", lgd="lost", **options).by_scenario
        for name in ("base", "downturn"):
            totals = [running.losses(rng, future_unemployment(name)[:months]).sum() for _ in range(_FUTURES)]
            ratio = expected.set_index("scenario").loc[name, "expected_loss"] / np.mean(totals)
            spread = np.std(totals, ddof=1) / np.mean(totals)
            yield {"rate": default_rate or 0.05, "months": months, "scenario": name, "ratio": ratio, "spread": spread}


def accuracy() -> None:
    rows = []
    for default_rate in (None, 0.01):
        for seed in range(_BOOKS):
            with empty_folder():
                rows += _ratios(seed, default_rate)
    table = pd.DataFrame(rows).groupby(["rate", "months", "scenario"], sort=False)
    summary = {"expected / occurred": ("ratio", "mean"), "its standard error": ("ratio", "sem")}
    show(
        table.agg(**summary, lowest=("ratio", "min"), highest=("ratio", "max"), spread=("spread", "mean")).reset_index()
    )


def scale() -> None:
    with empty_folder():
        book = train(np.random.default_rng(0)).book().assign(months_left=60, unemployment=5.0)
        scenario_table().to_csv("scenarios.csv", index=False)
        flags = [word for key, name in _COLUMNS.items() for word in (f"--{key}", name)]
        flags += ["--stage", "2", "--amortise", "--scenarios", "scenarios.csv", "--segment", "purpose"]
        rows = []
        for loans in (250_000, 1_000_000):
            book.sample(loans, replace=True, random_state=0).to_csv("book.csv", index=False)
            plain = process(*CREDITLAB, "predict", "lives", "book.csv", "--times", 60, "-o", "scored.parquet")
            for lgd in ("0.45", "lost"):
                words = "book.csv", "--pd", "lives", "--lgd", lgd, *flags, "-o", "losses.parquet"
                ours = process(*CREDITLAB, "expected-loss", *words, memory=True)
                figures = {"seconds": ours.seconds, "predict": plain.seconds, "ratio": ours.seconds / plain.seconds}
                rows.append({"loans": loans, "lgd": lgd, **figures, "MB": ours.megabytes})
        show(rows)


def main(*parts: str) -> None:
    for part in parts or ("accuracy", "scale"):
        {"accuracy": accuracy, "scale": scale}[part]()
