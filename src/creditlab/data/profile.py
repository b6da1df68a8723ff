"""A first look at the data. Figures that involve the target come from training rows only."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..scoring.values import level_key
from .dataset import Dataset

_MOST_ROWS = 100_000
_PAIRS = 10


@dataclass(frozen=True)
class Profile:
    name: str
    rows: int
    train_rows: int
    test_rows: int
    target: str
    balance: str
    class_counts: dict[str, int]
    columns: list[dict[str, Any]]
    correlations: list[dict[str, Any]]
    notes: list[str]


def thin(rows: int, most: int = _MOST_ROWS) -> slice:
    """Evenly spaced rows, enough for a figure that is only looked at."""
    return slice(None, None, -(-rows // most))


def correlations(values: np.ndarray) -> np.ndarray:
    """Pearson's r between columns, each pair over the rows where both are known."""
    known = (~np.isnan(values)).astype(float)
    filled = np.nan_to_num(values)
    centred = (filled - filled.sum(axis=0) / np.maximum(known.sum(axis=0), 1)) * known
    rows, sums = np.maximum(known.T @ known, 1), centred.T @ known
    spread = (centred**2).T @ known - sums**2 / rows
    scale = np.sqrt(np.maximum(spread * spread.T, 0))
    usable = (rows >= 20) & (scale > 1e-12)
    return np.divide(centred.T @ centred - sums * sums.T / rows, scale, out=np.zeros(scale.shape), where=usable).clip(
        -1, 1
    )


def make_profile(dataset: Dataset) -> Profile:
    table, train, task = dataset.table, dataset.train, dataset.task
    position = {column.name: j for j, column in enumerate(train.columns)}
    columns = []
    for kind in table.kinds:
        entry: dict[str, Any] = {
            "column": kind.name,
            "kind": kind.kind,
            "missing": None,
            "values": "",
            "left_out_because": kind.reason,
        }
        if (j := position.get(kind.name)) is not None:
            known, levels = train.coded[~np.isnan(train.coded[:, j]), j], train.columns[j].levels
            span = f"{len(levels)} levels" if levels else f"{known.min():g} to {known.max():g}" if len(known) else ""
            blank = len(train.y) - len(known) + np.isnan(dataset.test_coded[:, j]).sum()
            entry |= {"missing": float(blank / (len(train.y) + len(dataset.test_rows))), "values": span}
        columns.append(entry)

    numeric = [j for j, column in enumerate(train.columns) if not column.nominal]
    names, values = [train.columns[j].name for j in numeric], train.coded[thin(len(train.y))][:, numeric]
    if (amounts := task.amounts(train.y[thin(len(train.y))])).shape[1] == 1:
        names, values = [*names, table.target.column.name], np.hstack([values, amounts])
    r, (first, second) = correlations(values), np.triu_indices(len(names), 1)
    strongest = np.argsort(-np.abs(r[first, second]), kind="stable")[:_PAIRS]
    pairs = [
        {"first": names[first[i]], "second": names[second[i]], "r": float(r[first[i], second[i]])} for i in strongest
    ]

    strata = task.strata(table.y)
    counts = {} if strata is None else dict(zip(map(str, task.labels), np.bincount(strata).tolist(), strict=True))
    merged = [
        f"In '{column.name}', spellings that differ only in case, spaces or zeros are one level."
        for column in train.columns
        if any(
            level_key(text) not in column.missing for text in {t.strip() for t in column.spellings} - {*column.levels}
        )
    ]
    sizes = len(table.y), len(dataset.train_rows), len(dataset.test_rows)
    return Profile(
        table.name,
        *sizes,
        table.target.column.name,
        task.describe(table.y),
        counts,
        columns,
        pairs,
        table.notes + merged,
    )
