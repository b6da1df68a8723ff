"""The check for customers who are in both the training rows and the test set, where a model can recognise them."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from ...display.formats import counted
from ..dataset import Dataset
from ..schema.column_stats import USUAL_MISSING
from ..table import customer_codes
from .finding import SEVERE, WARNING, Finding

_SEVERE_SHARE = 0.1  # of the test rows
_LEAST_CUSTOMERS = 30
_MOST_ROWS_EACH = 100
_OUTCOME_REPEATS = 0.5  # a correlation; a town or a branch shifts its people's risk by far less
_LEAST_PAIRS = 8  # that share an outcome other than the commonest
_CUSTOMER_NAME = re.compile(r"(?i)customer|client|account|borrower|member|applicant|person|debtor|user|loan|^id$")
_NAMING_KINDS = ("id", "identifier", "free text")


def shared_customers(dataset: Dataset) -> Iterator[Finding]:
    """Find customers who have rows on both sides of the split.

    A column identifies customers if it is `data.id`, if its name says so, or if equal values have the same outcome.
    """
    table = dataset.table
    if dataset.metadata.groups is not None:
        yield from _in_both_files(dataset, dataset.metadata.groups)
        return
    suspects = []
    for kind in table.kinds:
        codes = repeating_codes(dataset, kind.name, kind.kind)
        if codes is None:
            continue
        shared = np.isin(codes[dataset.test_rows], codes[dataset.train_rows])
        named = kind.kind == "id" or (kind.kind == "identifier" and bool(_CUSTOMER_NAME.search(kind.name)))
        if shared.any() and (named or _outcome_repeats(dataset, codes[dataset.train_rows])):
            suspects.append((not named, kind.kind == "number", kind.name, shared))
    if not suspects:
        return
    # A customer's income repeats as their number does, so only the most likely column is reported.
    *_, name, shared = min(suspects, key=lambda suspect: suspect[:2])
    # In a split by time this is realistic: a deployed model also sees known customers again.
    severe = shared.mean() >= _SEVERE_SHARE and table.times is None
    fix = f"Set data.group='{name}' (or a better customer column) to keep each customer's rows together."
    if table.in_test_file is not None:
        fix = "Remove these customers from one of the two files."
    message = (
        f"'{name}' seems to identify customers, and {shared.mean():.0%} of the test set "
        f"({counted(int(shared.sum()), 'row')}) has a customer who is also in the training rows. {fix}"
    )
    yield Finding(SEVERE if severe else WARNING, name, message)


def _in_both_files(dataset: Dataset, customers: np.ndarray) -> Iterator[Finding]:
    """Find customers of `data.group` on both sides of the split, which only `data.test` can cause."""
    shared = np.isin(customers[dataset.test_rows], customers[dataset.train_rows])
    if shared.any():
        name = str(dataset.table.data.group)
        message = (
            f"{shared.mean():.0%} of data.test ({counted(int(shared.sum()), 'row')}) has a '{name}' that is also in "
            "the training rows. Remove those rows to measure the model on new customers only."
        )
        yield Finding(WARNING, name, message)


def repeating_codes(dataset: Dataset, name: str, kind: str) -> np.ndarray | None:
    """Return a code for each row, or None if the column cannot identify customers who have several rows."""
    positions = {column.name: j for j, column in enumerate(dataset.train.columns)}
    if kind in _NAMING_KINDS:
        cells = dataset.table.frame[name]
        return None if cells.is_unique else customer_codes(cells, list(USUAL_MISSING))
    if name not in positions:
        return None
    values = np.full(len(dataset.table.y), np.nan)
    values[dataset.train_rows] = dataset.train.coded[:, positions[name]]
    values[dataset.test_rows] = dataset.test_coded[:, positions[name]]
    _, codes, counts = np.unique(values, return_inverse=True, return_counts=True, equal_nan=False)
    # A value that very many rows share, such as 0, identifies nobody.
    crowded = counts[codes] > _MOST_ROWS_EACH
    if (counts > 1).sum() < _LEAST_CUSTOMERS or crowded.mean() > 0.5:
        return None
    return np.where(crowded, len(counts) + np.arange(len(codes)), codes)


def _outcome_repeats(dataset: Dataset, codes: np.ndarray) -> bool:
    """Return whether training rows with the same code have more similar outcomes than rows with adjacent codes.

    A strong feature makes both kinds of pair similar. Only a customer's own rows stand out from their neighbours.
    """
    outcome = pd.Series(dataset.task.amounts(dataset.train.y)[:, -1]).rank(pct=True).to_numpy()
    order = np.lexsort((np.random.default_rng(0).random(len(codes)), codes))
    first, second = outcome[order[:-1]], outcome[order[1:]]
    same = codes[order[:-1]] == codes[order[1:]]
    unusual = (first != np.median(outcome)) & (second != np.median(outcome))
    if min(same.sum(), (~same).sum()) < _LEAST_CUSTOMERS - 1 or (unusual & same).sum() < _LEAST_PAIRS:
        return False
    squares = (first - second) ** 2
    within, between = squares[same].mean(), min(squares[~same].mean(), 2 * outcome.var())
    significant = between - within > 5 * squares[~same].std() / np.sqrt(same.sum())
    return bool(significant and between - within >= _OUTCOME_REPEATS * 2 * outcome.var())
