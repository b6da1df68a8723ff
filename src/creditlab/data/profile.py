"""A summary of the data. Statistics that involve the target use the training rows only."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from ..errors import UserError, listing
from ..metrics.stability import Distribution, stability_index
from ..scoring.values import level_key
from .dataset import Dataset
from .information_value import information_value
from .schema.dates import read_dates
from .schema.kinds import USED, Kind

_MOST_ROWS = 100_000
_PAIRS = 10
_MOST_DATES = 20_000  # distinct values of a column; reading more is slow
_MOST_NAMED = 5
_LEAST_SHARED_ROWS = 20


@dataclass(frozen=True)
class Profile:
    """The size, class balance and columns of a data set, as a search stores them."""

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
    moves: list[dict[str, Any]]  # each feature's PSI from the training rows to the test set, largest first
    recipe: str = ""  # the text of the recipe that built the sample
    exclusions: list[str] = field(default_factory=list)  # the labels of `data.exclude`
    waterfall: list[dict[str, Any]] = field(default_factory=list)  # the fields of each `WaterfallStep`


def thin(rows: int, most: int = _MOST_ROWS) -> slice:
    """Return a slice of at most `most` evenly spaced rows, which is enough for a descriptive statistic."""
    return slice(None, None, math.ceil(rows / most))


def correlations(values: np.ndarray) -> np.ndarray:
    """Return Pearson's r (columns, columns) of `values` (rows, columns), over the rows where both are known.

    1. Centre each column, to limit rounding error, and set missing values to 0 so that they drop out of every sum.
    2. Matrix products then give each pair's count, sums, sums of squares and sum of products.
    3. Correct these to the pair's own means, and divide. A pair with few rows or no spread gets 0.
    """
    known = (~np.isnan(values)).astype(float)
    filled = np.nan_to_num(values).clip(-1e60, 1e60)  # so that fourth powers stay finite
    means = filled.sum(axis=0) / np.maximum(known.sum(axis=0), 1)
    centred = (filled - means) * known
    rows = np.maximum(known.T @ known, 1)
    sums = centred.T @ known  # [i, j]: of column i, over the rows where j is known too
    squares = (centred**2).T @ known - sums**2 / rows
    products = centred.T @ centred - sums * sums.T / rows
    scale = np.sqrt(np.maximum(squares * squares.T, 0))
    usable = (rows >= _LEAST_SHARED_ROWS) & (scale > 1e-12)
    return np.divide(products, scale, out=np.zeros(scale.shape), where=usable).clip(-1, 1)


def rank_correlations(values: np.ndarray) -> np.ndarray:
    """Return `correlations` of each column's ranks."""
    return correlations(pd.DataFrame(values).rank().to_numpy())


def make_profile(dataset: Dataset) -> Profile:
    table = dataset.table
    task = dataset.task
    strata = task.strata(table.y)
    counts = {} if strata is None else dict(zip(map(str, task.labels), np.bincount(strata).tolist(), strict=True))
    return Profile(
        name=table.name,
        rows=len(table.y),
        train_rows=len(dataset.train_rows),
        test_rows=len(dataset.test_rows),
        target=table.target.column.name,
        balance=_balance(dataset),
        class_counts=counts,
        columns=_column_entries(dataset),
        correlations=_strongest_pairs(dataset),
        notes=table.notes + _spelling_notes(dataset),
        moves=_moves(dataset),
        recipe=table.provenance.recipe,
        exclusions=list(table.data.exclude),
        waterfall=table.provenance.waterfall,
    )


def _balance(dataset: Dataset) -> str:
    task, weight = dataset.task, dataset.train.weight
    counts = task.describe(dataset.table.y)
    return counts if weight is None else f"{counts}; {task.describe_population(dataset.train.y, weight)}"


def _moves(dataset: Dataset) -> list[dict[str, Any]]:
    """Return each feature's PSI from the training rows to the test set, unless the test set is a random sample."""
    if not dataset.has_test_set or (dataset.table.in_test_file is None and dataset.table.times is None):
        return []
    moves: list[dict[str, Any]] = []
    for column, trained, tested in zip(dataset.train.columns, dataset.train.coded.T, dataset.test_coded.T, strict=True):
        before = Distribution.learn(trained, len(column.levels) if column.nominal else None, dataset.train.weight)
        psi, by_chance = stability_index(
            np.array(before.counts), before.count(tested, dataset.test_metadata.weight), 0.05
        )
        moves.append({"column": column.name, "psi": psi, "by_chance": by_chance})
    return sorted(moves, key=lambda move: -move["psi"])


def _column_entries(dataset: Dataset) -> list[dict[str, Any]]:
    """Describe each column: its kind and the reason, and a feature's missing share, range and information value."""
    train = dataset.train
    position = {column.name: j for j, column in enumerate(train.columns)}
    rows = thin(len(train.y))
    two_classes = dataset.task.outcome.classes == 2 and len(np.unique(train.y[rows])) == 2
    entries = []
    for kind in _kinds_with_words(dataset):
        entry: dict[str, Any] = {
            "column": kind.name,
            "kind": kind.kind,
            "missing": None,
            "values": "",
            "information_value": None,
            "why": kind.reason,
            "left_out_because": "" if kind.kind in USED else kind.reason,
        }
        if kind.name in position:
            j = position[kind.name]
            values = train.coded[:, j]
            entry["missing"] = float(np.isnan(np.concatenate([values, dataset.test_coded[:, j]])).mean())
            entry["values"] = _range_in_words(values[~np.isnan(values)], train.columns[j].levels)
            if two_classes:
                entry["information_value"] = information_value(
                    values[rows],
                    train.columns[j].nominal,
                    train.y[rows],
                    weights=dataset.train_metadata.take(rows).weight,
                )
        elif kind.kind in ("date", "time") and kind.name in dataset.table.frame:
            entry["values"], entry["test_values"] = _periods_in_words(dataset, kind.name)
        entries.append(entry)
    return entries


def _periods_in_words(dataset: Dataset, name: str) -> tuple[str, str]:
    """Return the first and last date of the training set and of the test set, or nothing if they cannot be read."""
    table = dataset.table
    if table.times is not None and name == table.data.time:
        times, are_dates = table.times.values, table.times.are_dates
    elif table.frame[name].nunique() > _MOST_DATES:
        return "", ""
    else:
        try:
            times, are_dates = read_dates(table.frame[name], table.data.day_first), True
        except UserError:  # the day or the month may be first
            return "", ""

    def period(rows: np.ndarray) -> str:
        known = times[rows][~np.isnan(times[rows])]
        ends = (known.min(), known.max()) if len(known) else ()
        return " to ".join(
            f"{np.datetime64(int(end), 's').astype('M8[D]')}" if are_dates else f"{end:.15g}" for end in ends
        )

    return period(dataset.train_rows), period(dataset.test_rows)


def _kinds_with_words(dataset: Dataset) -> Iterator[Kind]:
    word_columns = {column.words_of: column.name for column in dataset.train.columns}
    for kind in dataset.table.kinds:
        yield kind
        if kind.name in word_columns:
            yield Kind(word_columns[kind.name], "nominal", f"the special values of '{kind.name}', as categories")


def _range_in_words(known: np.ndarray, levels: list[str]) -> str:
    if levels:
        return "1 category" if len(levels) == 1 else f"{len(levels):,} categories"
    return f"{known.min():g} to {known.max():g}" if len(known) else ""


def _strongest_pairs(dataset: Dataset) -> list[dict[str, Any]]:
    """Return the most correlated pairs among the numeric features and the target, if that is one number."""
    train = dataset.train
    rows = thin(len(train.y))
    numeric = [j for j, column in enumerate(train.columns) if not column.nominal]
    names = [train.columns[j].name for j in numeric]
    values = train.coded[rows][:, numeric]
    amounts = dataset.task.amounts(train.y[rows])
    if amounts.shape[1] == 1:
        names.append(dataset.table.target.column.name)
        values = np.hstack([values, amounts])
    first, second = np.triu_indices(len(names), 1)
    r = correlations(values)[first, second]
    strongest = np.argsort(-np.abs(r), kind="stable")[:_PAIRS]
    return [{"first": names[first[i]], "second": names[second[i]], "r": float(r[i])} for i in strongest]


def _spelling_notes(dataset: Dataset) -> list[str]:
    """Return one note that names the features in which several spellings were merged into one category."""
    names = []
    for column in dataset.train.columns:
        variants = {text.strip() for text in column.spellings} - set(column.levels)
        if any(level_key(text) not in column.missing for text in variants):
            names.append(f"'{column.name}'")
    if not names:
        return []
    return [f"Merged categories that differ only in case, spaces or zeros, in {listing(names, _MOST_NAMED)}."]
