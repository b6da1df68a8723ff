"""Checks for features that leak the target. They use the training rows only."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.special import bdtr

from ...metrics.classification import roc_auc
from ...scoring.columns import raw_names
from ..dataset import Dataset
from ..profile import correlations, rank_correlations, thin
from ..sources.builtin import SOURCES
from .finding import SEVERE, WARNING, Finding
from .to_date import carries_signal, is_to_date

_AUC = 0.95  # the best legitimate feature of the public credit data sets reaches 0.86
_CORRELATION = 0.98
_CHANCE = 1e-9
_MOST_PAIRS = 300
_AFTER_OUTCOME = re.compile(
    r"recover(y|ies)|(charged?|writ(e|ten))[\W_]?off|settlement"
    r"|(last|next)[\W_]?(pymnt|payment)|(default|closure|cancel\w*|churn)[\W_]?(date|reason)",
    re.IGNORECASE,
)


def leak(dataset: Dataset) -> Iterator[Finding]:
    """Find features that predict the target almost perfectly, alone or as a ratio to another feature."""
    rows = thin(len(dataset.train.y))
    coded = dataset.train.coded[rows]
    y = dataset.train.y[rows]
    columns = dataset.train.columns
    strata = dataset.task.strata(y)
    causes = {}
    for j, column in enumerate(columns):
        if strata is None:
            cause = _tracks_amount(_category_means(coded[:, j], y) if column.nominal else coded[:, j], y)
        else:
            cause = _reveals_classes(coded[:, j], column.nominal, strata, dataset.task.labels)
        if cause:
            causes[j] = cause
    if len(dataset.task.labels) == 2:
        unflagged = [j for j, column in enumerate(columns) if not column.nominal and j not in causes]
        for j, other, auc in _revealing_ratios(coded, unflagged, np.asarray(strata)):
            causes.setdefault(j, f"its ratio to '{columns[other].name}' has an AUC of {auc:.2f}")
    for j, cause in causes.items():
        message = (
            f"'{columns[j].name}' leaks the target: {cause}. "
            "Add it to data.drop, unless it is known at the time of the decision."
        )
        yield Finding(SEVERE, columns[j].name, message)


def after_outcome(dataset: Dataset) -> Iterator[Finding]:
    """Find features whose names suggest that they are recorded after the outcome, which `leak` can miss.

    Payments and balances to date are severe if they predict the target. They show that the file was extracted after
    the loans were made, so the other such features are then severe too, if they predict it.
    """
    builtin = dataset.table.data.builtin
    known = SOURCES[builtin].after_outcome if builtin else ()
    columns = dataset.train.columns
    to_date = {j for j in range(len(columns)) if is_to_date(dataset, j)}
    named = {j for j, column in enumerate(columns) if any(map(sounds_later, [column.name, *raw_names([column])]))}
    predictive = {j for j in to_date if carries_signal(dataset, j)}
    if predictive:
        predictive |= {j for j in named - to_date if carries_signal(dataset, j)}
    for j, column in enumerate(columns):
        if column.name in known:
            message = f"'{column.name}' is known only after the outcome. Add it to data.drop before you deploy a model."
            yield Finding(WARNING, column.name, message)
        elif j in predictive:
            what = "a payment or a balance to date" if j in to_date else "something recorded after the outcome"
            message = (
                f"'{column.name}' looks like {what}, and it predicts the target. "
                "Add it to data.drop, unless it is known at the time of the decision."
            )
            yield Finding(SEVERE, column.name, message)
        elif j in to_date or j in named:
            name = next(filter(sounds_later, raw_names([column])), column.name)
            what = "it" if name == column.input_name else f"'{column.name}'"
            message = (
                f"The name '{name}' suggests that it is recorded after the outcome. If so, add {what} to data.drop."
            )
            yield Finding(WARNING, column.name, message)


def sounds_later(name: str) -> bool:
    """Return whether a column's name suggests that it is recorded after the outcome."""
    return bool(_AFTER_OUTCOME.search(name))


def escalate_after_outcome(findings: list[Finding]) -> list[Finding]:
    """Make all `after_outcome` findings severe if a feature with such a name is a proven leak.

    The file was then extracted after the outcomes were known, so the other such features probably leak too.
    """
    proven = {finding.column for finding in findings if finding.code == "leak"}
    if not any(finding.code == "after_outcome" and finding.column in proven for finding in findings):
        return findings
    return [
        replace(finding, severity=SEVERE) if finding.code == "after_outcome" else finding
        for finding in findings
        if finding.code != "after_outcome" or finding.column not in proven
    ]


def _category_means(codes: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return the mean target of each row's category, from the other half of the rows so that it cannot overfit."""
    codes = np.nan_to_num(codes + 1).astype(int)  # a missing value becomes category 0
    half = np.random.default_rng(0).random(len(y)) < 0.5
    means = np.empty(len(y))
    for side in (half, ~half):
        sums = np.bincount(codes[~side], weights=y[~side], minlength=codes.max() + 1)
        counts = np.bincount(codes[~side], minlength=codes.max() + 1)
        means[side] = np.where(counts > 0, sums / np.maximum(counts, 1), y.mean())[codes[side]]
    return means


def _tracks_amount(values: np.ndarray, y: np.ndarray) -> str | None:
    """Describe how a feature follows a numeric target almost exactly, or return None."""
    known = ~np.isnan(values)
    pair = np.column_stack([values[known], y[known]])
    # Ranks catch a logarithm, a logit or any other rising or falling function of the target.
    for kind, measure in (("correlation", correlations), ("rank correlation", rank_correlations)):
        r = measure(pair)[0, 1]
        if abs(r) >= _CORRELATION:
            return f"its {kind} with the target is {r:.3f}"
    return None


def _auc(values: np.ndarray, y: np.ndarray) -> float:
    """Return the AUC in its better direction over the rows with a value, or 0.5 if there are too few of them."""
    known = ~np.isnan(values)
    if known.mean() < 0.5 or np.bincount(y[known], minlength=2).min() < 8:
        return 0.5
    return 0.5 + abs(float(roc_auc(y[known], values[known], np.ones((1, known.sum())))[0]) - 0.5)


def _reveals_classes(values: np.ndarray, nominal: bool, strata: np.ndarray, labels: list[object]) -> str | None:
    """Describe how one feature (rows,) reveals the class codes `strata` (rows,), or return None.

    With more than two classes, its mean AUC over them decides. With two, the first of these does:
    1. The rows where it is blank, or those where it is filled in, are of one class.
    2. It ranks the rows almost perfectly. Categories are ranked by their rate of positives.
    3. The rows at one end of that ranking are of one class.
    """
    if len(labels) > 2:
        return _ranks_every_class(values, nominal, strata, len(labels))
    if cause := _pure_blanks(np.isnan(values), strata, labels):
        return cause
    ranking = _category_means(values, strata) if nominal else values
    auc = _auc(ranking, strata)
    if auc >= _AUC:
        return f"on its own it has an AUC of {auc:.2f}"
    return _pure_end(ranking, strata, labels)


def _ranks_every_class(values: np.ndarray, nominal: bool, strata: np.ndarray, classes: int) -> str | None:
    """Describe how a feature predicts all classes, or return None. Predicting just one may be legitimate."""
    bins = values
    if not nominal:
        edges = np.unique(np.nanquantile(values, np.linspace(0, 1, 50)))
        bins = np.searchsorted(edges, values)
    indicators = ((strata == k).astype(int) for k in range(classes))
    auc = sum(_auc(_category_means(bins, indicator), indicator) for indicator in indicators) / classes
    return f"on its own it has a mean AUC of {auc:.2f}" if auc >= _AUC else None


def _pure_blanks(blank: np.ndarray, strata: np.ndarray, labels: list[object]) -> str | None:
    for k, label in enumerate(labels):
        member = strata == k
        for words, region in (("blank", blank), ("filled in", ~blank)):
            rows = _pure_rows(np.array([region.sum()]), np.array([member[region].sum()]), member, share=0.1)
            if rows:
                return f"all or nearly all of the {rows:,} training rows where it is {words} are '{label}'"
    return None


def _pure_end(ranking: np.ndarray, strata: np.ndarray, labels: list[object]) -> str | None:
    known = ~np.isnan(ranking)
    _, rank = np.unique(ranking[known], return_inverse=True)
    sizes = np.bincount(rank)
    for k, label in enumerate(labels):
        member = strata == k
        hits = np.bincount(rank, weights=member[known])
        # Legitimate features often isolate many rows of the common class, so it needs a larger share.
        share = 0.25 if member.mean() < 0.5 else 0.5
        for direction in (1, -1):
            rows = _pure_rows(sizes[::direction].cumsum(), hits[::direction].cumsum(), member, share)
            if rows:
                return f"some of its values pick out {rows:,} training rows, and all or nearly all are '{label}'"
    return None


def _pure_rows(sizes: np.ndarray, hits: np.ndarray, member: np.ndarray, share: float) -> int:
    """Return the size of the largest region that holds `share` of a class and significantly few other rows.

    `sizes` and `hits` (regions,) count each region's rows and those of the class; `member` (rows,) marks the class.
    """
    other_rate = 1 - member.mean()
    misses = sizes - hits
    large = hits >= share * member.sum()
    pure = misses <= 0.02 * other_rate * sizes
    significant = bdtr(misses, sizes, other_rate) < _CHANCE
    return int(sizes[large & pure & significant].max(initial=0))


def _revealing_ratios(coded: np.ndarray, numeric: list[int], y: np.ndarray) -> Iterator[tuple[int, int, float]]:
    """Yield (feature, other, AUC) for correlated amounts, such as repaid and lent, whose ratio leaks.

    The first of the pair is the one with the higher AUC on its own.
    """
    amounts = [j for j in numeric if (coded[:, j] > 0).mean() > 0.8]
    r = correlations(coded[:, amounts])
    first, second = np.triu_indices(len(amounts), 1)
    alone = {j: _auc(coded[:, j], y) for j in amounts}
    for pair in np.argsort(-r[first, second], kind="stable")[:_MOST_PAIRS]:
        if r[first[pair], second[pair]] < 0.4:
            return
        other, j = sorted((amounts[first[pair]], amounts[second[pair]]), key=alone.__getitem__)
        denominator = np.where(coded[:, other] > 0, coded[:, other], np.nan)
        auc = _auc(coded[:, j] / denominator, y)
        if auc >= _AUC:
            yield j, other, auc
