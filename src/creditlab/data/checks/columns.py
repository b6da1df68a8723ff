"""Checks for too many features, near-duplicate features, and unreadable values."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
import pandas as pd

from ...display.formats import counted
from ...scoring.columns import Column
from ...scoring.derived import DerivedColumn
from ...scoring.values import tidy
from ..dataset import Dataset
from ..profile import correlations, thin
from .advice import missing_setting
from .finding import WARNING, Finding

_ROWS_PER_COLUMN = 10
_ALIKE = 0.98
_Duplicates = dict[
    int, tuple[int, str]
]  # by a column's position: the first column that it duplicates, and the evidence


def few_positives(dataset: Dataset) -> Iterator[Finding]:
    """Find a smallest class that has too few training rows for the number of features."""
    strata = dataset.structure.strata
    if strata is None:
        return
    counts = np.bincount(strata)
    columns = len(dataset.train.columns)
    if counts.min() < _ROWS_PER_COLUMN * columns:
        message = (
            f"There are only {counts.min():,} training rows of '{dataset.task.labels[counts.argmin()]}' for "
            f"{counted(columns, 'feature')}; a common rule is {_ROWS_PER_COLUMN} per feature. "
            "Expect wide confidence intervals, and use fewer features if you can."
        )
        yield Finding(WARNING, "", message)


def near_duplicate_columns(dataset: Dataset) -> Iterator[Finding]:
    """Find features that hold almost the same information as an earlier feature."""
    columns = dataset.train.columns
    coded = dataset.train.coded[thin(len(dataset.train.y), 20_000)]
    duplicates = _correlated_numbers(coded, columns) | _matching_categories(coded[:2_000], columns)
    for later, (earlier, evidence) in sorted(duplicates.items()):
        name = columns[later].name
        message = f"'{name}' nearly duplicates '{columns[earlier].name}' ({evidence}). You can add one to data.drop."
        yield Finding(WARNING, name, message)


def _correlated_numbers(coded: np.ndarray, columns: list[Column]) -> _Duplicates:
    numeric = [j for j, column in enumerate(columns) if not column.nominal]
    r = correlations(coded[:, numeric])
    duplicates: _Duplicates = {}
    for a, b in np.argwhere(np.triu(np.abs(r) >= _ALIKE, 1)):
        duplicates.setdefault(numeric[b], (numeric[a], f"correlation {r[a, b]:.3f}"))
    return duplicates


def _matching_categories(coded: np.ndarray, columns: list[Column]) -> _Duplicates:
    codes = {
        j: pd.factorize(coded[:, j], use_na_sentinel=False)[0]
        for j, column in enumerate(columns)
        if 1 < len(column.levels) <= 200
    }
    duplicates: _Duplicates = {}
    for a, b in combinations(codes, 2):
        size = codes[a].max() + 1
        if size != codes[b].max() + 1 or b in duplicates:
            continue
        crosstab = np.bincount(codes[a] * size + codes[b], minlength=size**2).reshape(size, size)
        errors_given_a = crosstab.sum() - crosstab.max(axis=1).sum()
        # Measured against guessing the most common category, so that two unbalanced columns do not match.
        errors_guessing = crosstab.sum() - crosstab.sum(axis=0).max()
        if errors_given_a < (1 - _ALIKE) * errors_guessing:
            duplicates[b] = a, "their categories match"
    return duplicates


def unreadable_values(dataset: Dataset) -> Iterator[Finding]:
    """Find text in numeric features that is read as missing without being a known missing value."""
    for column, values in zip(dataset.train.columns, dataset.train.coded.T, strict=True):
        if isinstance(column, DerivedColumn):
            yield from _unreadable_inputs(dataset, column)
        if column.nominal or isinstance(column, DerivedColumn):
            continue
        cells = dataset.table.frame[column.name]
        # Only cells that gave no number, or are not in training, need a second look.
        suspects = cells.iloc[np.sort(np.concatenate([dataset.train_rows[np.isnan(values)], dataset.test_rows]))]
        _, is_unreadable = column.read(suspects)
        unreadable = suspects[is_unreadable]
        if len(unreadable):
            setting = missing_setting(dataset.table.data, column.name, [tidy(str(unreadable.iloc[0]))])
            message = (
                f"'{column.name}' has {counted(len(unreadable), 'non-numeric value')}, read as missing; the first is "
                f"'{unreadable.iloc[0]}', in data row {unreadable.index[0] + 1}. "
                f"Fix such values, list them as in {setting}, or add the column to data.nominal."
            )
            yield Finding(WARNING, column.name, message)


def _unreadable_inputs(dataset: Dataset, column: DerivedColumn) -> Iterator[Finding]:
    for source in column.sources:
        cells = dataset.table.frame[source.name]
        if source.value_type != "text" and len(unreadable := cells[source.read(cells)[1]]):
            setting = missing_setting(dataset.table.data, source.name, [tidy(str(unreadable.iloc[0]))])
            message = (
                f"'{column.name}' takes {counted(len(unreadable), 'value')} of '{source.name}' as missing, because it "
                f"needs a {source.value_type}; the first is '{unreadable.iloc[0]}', in data row "
                f"{unreadable.index[0] + 1}. Fix such values, or list them as in {setting}."
            )
            yield Finding(WARNING, column.name, message)
