"""Columns that give the answer away. Only training rows are looked at."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.special import bdtr

from ...metrics.classification import roc_auc
from ..builtin import SOURCES
from ..dataset import Dataset
from ..profile import correlations, thin
from .finding import SEVERE, WARNING, Finding

_AUC = 0.95  # the best honest column of the public credit data sets reaches 0.86
_CORRELATION = 0.98
_CHANCE = 1e-9
_MOST_PAIRS = 300
_AFTER_OUTCOME = re.compile(
    r"recover(y|ies)|(charged?|writ(e|ten))[\W_]?off|settlement|out[\W_]?prncp|total[\W_]?(rec[\W_]|pymnt)"
    r"|(last|next)[\W_]?(pymnt|payment)|(default|closure|cancel\w*|churn)[\W_]?(date|reason)",
    re.IGNORECASE,
)


def leak(dataset: Dataset) -> Iterator[Finding]:
    rows = thin(len(dataset.train.y))
    coded, y, columns = dataset.train.coded[rows], dataset.train.y[rows], dataset.train.columns
    strata = dataset.task.strata(y)
    causes = {}
    for j, column in enumerate(columns):
        if strata is None:
            cause = _tracks_amount(_level_means(coded[:, j], y) if column.nominal else coded[:, j], y)
        else:
            cause = _reveals_classes(coded[:, j], column.nominal, strata, dataset.task.labels)
        if cause:
            causes[j] = cause
    if len(dataset.task.labels) == 2:
        innocent = [j for j, column in enumerate(columns) if not column.nominal and j not in causes]
        for j, other, auc in _revealing_ratios(coded, innocent, np.asarray(strata)):
            causes.setdefault(j, f"its ratio to '{columns[other].name}' alone has AUC {auc:.2f}")
    for j, cause in causes.items():
        message = (
            f"'{columns[j].name}' gives the answer away: {cause}. "
            "Unless it is known when you decide, add it to data.drop."
        )
        yield Finding(SEVERE, columns[j].name, message)


def after_outcome(dataset: Dataset) -> Iterator[Finding]:
    """A column can be filled in after the outcome and still pass every test alone, so names are read too."""
    known = SOURCES[builtin].after_outcome if (builtin := dataset.table.data.builtin) else ()
    for column in dataset.train.columns:
        if column.name in known:
            message = (
                f"'{column.name}' is known only after the outcome. Add it to data.drop for a model that will be used."
            )
            yield Finding(WARNING, column.name, message)
        elif _AFTER_OUTCOME.search(column.name):
            message = (
                f"'{column.name}' is named like something recorded after the outcome. If it is, add it to data.drop."
            )
            yield Finding(WARNING, column.name, message)


def escalated(findings: list[Finding]) -> list[Finding]:
    """Once one column with such a name proves to leak, the file was taken after the outcome, and all are severe."""
    proven = {finding.column for finding in findings if finding.code == "leak"}
    if not any(_AFTER_OUTCOME.search(name) for name in proven):
        return findings
    return [
        replace(finding, severity=SEVERE) if finding.code == "after_outcome" else finding
        for finding in findings
        if finding.code != "after_outcome" or finding.column not in proven
    ]


def _level_means(codes: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The mean target of each row's level, from the other half of the rows, so that many levels prove nothing."""
    codes, half = np.nan_to_num(codes + 1).astype(int), np.random.default_rng(0).random(len(y)) < 0.5
    means = np.empty(len(y))
    for side in (half, ~half):
        sums, counts = (np.bincount(codes[~side], values, codes.max() + 1) for values in (y[~side], None))
        means[side] = np.where(counts > 0, sums / np.maximum(counts, 1), y.mean())[codes[side]]
    return means


def _tracks_amount(values: np.ndarray, y: np.ndarray) -> str | None:
    r = correlations(np.column_stack([values, y]))[0, 1]
    return f"its correlation with the target is {r:.3f}" if abs(r) >= _CORRELATION else None


def _auc(values: np.ndarray, y: np.ndarray) -> float:
    """In whichever direction is higher, over the rows with a value; 0.5 where too few have one to tell."""
    known = ~np.isnan(values)
    if known.mean() < 0.5 or np.bincount(y[known], minlength=2).min() < 8:
        return 0.5
    return 0.5 + abs(float(roc_auc(y[known], values[known], np.ones((1, known.sum())))[0]) - 0.5)


def _reveals_classes(values: np.ndarray, nominal: bool, strata: np.ndarray, labels: list[object]) -> str | None:
    if len(labels) > 2:
        # One class may honestly follow from one column; all of them do not.
        levels = (
            values if nominal else np.searchsorted(np.unique(np.nanquantile(values, np.linspace(0, 1, 50))), values)
        )
        auc = sum(_auc(_level_means(levels, strata == k), (strata == k) * 1) for k in range(len(labels))) / len(labels)
        return f"alone it has a mean AUC of {auc:.2f}" if auc >= _AUC else None
    blank = np.isnan(values)
    ranking = _level_means(values, strata) if nominal else values
    for k, label in enumerate(labels):
        for words, region in (("blank", blank), ("filled in", ~blank)):
            if rows := _pure_rows(np.array([region.sum()]), np.array([(strata[region] == k).sum()]), strata == k, 0.1):
                return f"the {rows:,} training rows where it is {words} are all, or nearly all, '{label}'"
    if (auc := _auc(ranking, strata)) >= _AUC:
        return f"alone it has AUC {auc:.2f}"
    known = ~np.isnan(ranking)
    group = np.unique(ranking[known], return_inverse=True)[1]
    for k, label in enumerate(labels):
        sizes, hits = np.bincount(group), np.bincount(group, strata[known] == k)
        # Honest columns often clear many rows of the common class, so more is asked there.
        share = 0.25 if (strata == k).mean() < 0.5 else 0.5
        for direction in (1, -1):
            if rows := _pure_rows(sizes[::direction].cumsum(), hits[::direction].cumsum(), strata == k, share):
                return f"its values single out {rows:,} training rows that are all, or nearly all, '{label}'"
    return None


def _pure_rows(sizes: np.ndarray, hits: np.ndarray, member: np.ndarray, share: float) -> int:
    """The size of the largest region that holds `share` of a class and next to no other rows, beyond chance."""
    others, misses = 1 - member.mean(), sizes - hits
    pure = (hits >= share * member.sum()) & (misses <= 0.02 * others * sizes) & (bdtr(misses, sizes, others) < _CHANCE)
    return int(sizes[pure].max(initial=0))


def _revealing_ratios(coded: np.ndarray, numeric: list[int], y: np.ndarray) -> Iterator[tuple[int, int, float]]:
    """Pairs such as repaid and lent, which move together. The one that says more of the target alone is named."""
    amounts = [j for j in numeric if (coded[:, j] > 0).mean() > 0.8]
    r, (first, second) = correlations(coded[:, amounts]), np.triu_indices(len(amounts), 1)
    alone = {j: _auc(coded[:, j], y) for j in amounts}
    for pair in np.argsort(-r[first, second], kind="stable")[:_MOST_PAIRS]:
        if r[first[pair], second[pair]] < 0.4:
            return
        other, j = sorted((amounts[first[pair]], amounts[second[pair]]), key=alone.__getitem__)
        if (auc := _auc(coded[:, j] / np.where(coded[:, other] > 0, coded[:, other], np.nan), y)) >= _AUC:
            yield j, other, auc
