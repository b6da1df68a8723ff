"""Columns that are too many, too alike, or not what they seem."""

import re
from collections.abc import Iterator
from itertools import combinations

import numpy as np
import pandas as pd

from ..dataset import Dataset
from ..profile import correlations, thin
from .finding import WARNING, Finding

_ROWS_PER_COLUMN = 10
_ALIKE = 0.98


def few_positives(dataset: Dataset) -> Iterator[Finding]:
    if (strata := dataset.structure.strata) is None:
        return
    counts, columns = np.bincount(strata), len(dataset.train.columns)
    if counts.min() < _ROWS_PER_COLUMN * columns:
        message = (
            f"{counts.min():,} training rows of '{dataset.task.labels[counts.argmin()]}' are few for "
            f"{columns} columns; "
            f"a common rule asks {_ROWS_PER_COLUMN} for each. Expect wide intervals, and prefer fewer columns."
        )
        yield Finding(WARNING, "", message)


def missing_code(dataset: Dataset) -> Iterator[Finding]:
    for column, values in zip(dataset.train.columns, dataset.train.coded.T, strict=True):
        distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
        if column.nominal or len(distinct) < 4:
            continue
        for end, rest in ((0, distinct[1:]), (-1, distinct[:-1])):
            code, text = distinct[end], f"{distinct[end]:.0f}"
            if code != int(code) or not re.fullmatch(r"-?9+[89]|-[1-9]", text):
                continue
            alone_below_zero = code < 0 <= rest[0] and (code != -1 or len(rest) > 15)
            far_out = abs(code) > 1.5 * np.abs(rest).max() or (len(text) > 4 and counts[end] > 2)
            if alone_below_zero or (far_out and abs(code) > 9):
                message = (
                    f"'{column.name}' holds {text} in {counts[end]:,} training rows, apart from its other values "
                    f"({rest[0]:g} to {rest[-1]:g}). If that is a code for missing, add it to data.missing."
                )
                yield Finding(WARNING, column.name, message)


def near_duplicate_columns(dataset: Dataset) -> Iterator[Finding]:
    coded, columns = dataset.train.coded[thin(len(dataset.train.y), 20_000)], dataset.train.columns
    numeric = [j for j, column in enumerate(columns) if not column.nominal]
    r = correlations(coded[:, numeric])
    twins = {
        numeric[b]: (numeric[a], f"correlation {r[a, b]:.3f}")
        for a, b in np.argwhere(np.triu(np.abs(r) >= _ALIKE, 1))[::-1]
    }
    levels = {
        j: pd.factorize(coded[:2_000, j], use_na_sentinel=False)[0]
        for j, c in enumerate(columns)
        if 1 < len(c.levels) <= 200
    }
    for a, b in combinations(levels, 2):
        size = levels[a].max() + 1
        if size == levels[b].max() + 1 and b not in twins:
            table = np.bincount(levels[a] * size + levels[b], minlength=size**2).reshape(size, size)
            # Measured against guessing the commonest level, so that two lopsided columns are not called alike.
            if table.sum() - table.max(axis=1).sum() < (1 - _ALIKE) * (table.sum() - table.sum(axis=0).max()):
                twins[b] = a, "their levels match"
    for b, (a, evidence) in sorted(twins.items()):
        message = (
            f"'{columns[b].name}' nearly repeats '{columns[a].name}' ({evidence}). One of them could go in data.drop."
        )
        yield Finding(WARNING, columns[b].name, message)


def unreadable_values(dataset: Dataset) -> Iterator[Finding]:
    for column, values in zip(dataset.train.columns, dataset.train.coded.T, strict=True):
        if column.nominal:
            continue
        cells = dataset.table.frame[column.name]
        # Only cells that gave no number, or are not in training, need a second look.
        suspects = cells.iloc[np.sort(np.concatenate([dataset.train_rows[np.isnan(values)], dataset.test_rows]))]
        if len(unreadable := suspects[column.read(suspects)[1]]):
            message = (
                f"{len(unreadable):,} cell(s) of '{column.name}' are no numbers and count as missing, such as "
                f"'{unreadable.iloc[0]}' in "
                f"data row {unreadable.index[0] + 1}. "
                "Mend them, list them in data.missing, or name the column in data.nominal."
            )
            yield Finding(WARNING, column.name, message)
