"""The check for customers who are in both the training rows and the test set, where a model can recognise them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...display.formats import counted
from ...errors import listing
from ..dataset import Dataset
from ..schema.column_names import name_words, names_a_customer, names_an_amount
from ..schema.column_stats import summarise_column
from ..schema.kinds import USED, Kind, identifies_customers
from ..table import customer_codes
from .customer_patterns import LEAST_CUSTOMERS, agreement, outcome_likeness, pairs_with_one_code, unrelated_features
from .finding import SEVERE, WARNING, Finding

_SEVERE_SHARE = 0.1  # of the test rows
_MOST_ROWS_EACH = 100
_LEAST_REPEATS = 10
_NEARLY_ALWAYS = 0.8
# Correlations of the outcome. A town or a branch shifts its people's risk by far less than either.
_ALIKE = 0.5
_ALIKE_WITH_FIXED_FEATURES = 0.2
_NAMING_KINDS = ("id", "identifier", "free text")
_ABOUT_A_CUSTOMER = re.compile(r"(?i)customer|client|account|borrower|member|applicant|person|debtor|user|loan|^id$")
# Many customers share these.
_SOMETHING_ELSE = re.compile(
    r"officer|manager|agent|broker|dealer|merchant|seller|servicer|branch|employer|occupation|title|product|purpose"
    r"|type|grade|zip|zipcode|postcode|postal|city|town|county|district|region|state"
)


@dataclass(frozen=True)
class _Suspect:
    """A column whose repeated values mark a customer's rows."""

    name: str  # empty if no column identifies the customer, and only the repeated features show it
    shared: np.ndarray  # (held-out rows,) whether the row's customer is also in the training rows
    repeated: tuple[str, ...] = ()  # those features


def shared_customers(dataset: Dataset) -> Iterator[Finding]:
    """Find customers who have rows on both sides of the split, by a column's name or else by its pattern."""
    table = dataset.table
    if dataset.metadata.groups is not None and dataset.structure.is_panel:
        yield from _overlapping_windows(dataset, dataset.metadata.groups)
        return
    if dataset.metadata.groups is not None:
        yield from _in_both_files(dataset, dataset.metadata.groups)
        return
    suspects = list(_by_name(dataset))
    # A few repeated loan numbers must not hide many repeated customers.
    if not any(suspect.shared.mean() >= _SEVERE_SHARE for suspect in suspects):
        suspects += sorted(_by_pattern(dataset), key=lambda suspect: (not suspect.name, -suspect.shared.mean()))
    if not suspects:
        return
    suspect = next((one for one in suspects if one.shared.mean() >= _SEVERE_SHARE), suspects[0])
    name, shared = suspect.name, suspect.shared
    if name:
        evidence = f"'{name}' seems to identify customers"
        fix = f"Set data.group='{name}' (or a better customer column) to keep each customer's rows together."
    else:
        repeated = listing((f"'{feature}'" for feature in suspect.repeated), 4)
        evidence = f"Customers seem to have several rows, since {repeated} and the outcome repeat together"
        fix = "Name a customer column in data.group, adding one if need be, to keep each customer's rows together."
    if table.in_test_file is not None:
        fix = "Remove these customers from one of the two files."
    message = (
        f"{evidence}, and {shared.mean():.0%} of {dataset.checked_name} ({counted(int(shared.sum()), 'row')}) "
        f"has a customer who is also in the training rows. {fix}"
    )
    # In a split by time this is realistic: a deployed model also sees known customers again.
    yield Finding(SEVERE if shared.mean() >= _SEVERE_SHARE and table.times is None else WARNING, name, message)


def _in_both_files(dataset: Dataset, customers: np.ndarray) -> Iterator[Finding]:
    """Find customers of `data.group` on both sides of the split, which only `data.test` can cause."""
    shared = _shared(dataset, customers)
    if shared.any():
        name = str(dataset.table.data.group)
        message = (
            f"{shared.mean():.0%} of data.test ({counted(int(shared.sum()), 'row')}) has a '{name}' that is also in "
            "the training rows. Remove those rows to measure the model on new customers only."
        )
        yield Finding(WARNING, name, message)


def _overlapping_windows(dataset: Dataset, customers: np.ndarray) -> Iterator[Finding]:
    """Find a panel whose gap is too short: a customer's default then labels rows on both sides of the split."""
    table, split = dataset.table, dataset.checked_split
    if len(dataset.task.labels) != 2 or table.times is None:
        return
    classes = np.asarray(dataset.task.strata(table.y))
    is_rare = classes == np.bincount(classes).argmin()
    rows = pd.DataFrame({"customer": customers, "time": table.times.values, "rare": is_rare})
    last = rows.iloc[split.train].sort_values("time").groupby("customer")["rare"].last()
    first = rows.iloc[split.valid].sort_values("time").groupby("customer")["rare"].first()
    again = first[first.index.isin(last.index[last])]
    if len(again) >= _LEAST_REPEATS and again.mean() >= _NEARLY_ALWAYS:
        name, label = str(table.data.group), dataset.task.labels[classes[is_rare][0]]
        message = (
            f"Of the {len(again):,} values of '{name}' that are '{label}' at the end of training and that return in "
            f"{dataset.checked_name}, {again.mean():.0%} are '{label}' there too. One outcome seems to label rows on "
            "both sides. Raise data.time_gap to the length of the outcome window, and leave out rows after a default."
        )
        yield Finding(SEVERE, name, message)


def _shared(dataset: Dataset, codes: np.ndarray) -> np.ndarray:
    split = dataset.checked_split
    return np.isin(codes[split.valid], codes[split.train])


def _by_name(dataset: Dataset) -> Iterator[_Suspect]:
    """Yield the columns that are named as a customer's, those that join the most rows first."""
    named = {
        kind.name: _identifier_codes(dataset, kind.name) for kind in dataset.table.kinds if _is_named(dataset, kind)
    }
    suspects = [_Suspect(name, _shared(dataset, codes)) for name, codes in named.items() if codes is not None]
    yield from sorted((one for one in suspects if one.shared.any()), key=lambda one: -one.shared.mean())


def _is_named(dataset: Dataset, kind: Kind) -> bool:
    name, data = kind.name, dataset.table.data
    if kind.kind == "identifier":
        return names_a_customer(name) or bool(
            _ABOUT_A_CUSTOMER.search(name) and not names_an_amount(name) and not _names_something_else(name)
        )
    # Dropping a customer's number leaves their rows on both sides, and so does making it a feature.
    if kind.kind in (*USED, "free text", "dropped") and names_a_customer(name):
        cells = dataset.table.frame[name]
        is_plain = all(map(pd.api.types.is_scalar, cells.dropna().head(1)))  # a dropped column may hold lists
        return is_plain and identifies_customers(summarise_column(cells, data.missing_in(name)))
    return kind.kind == "id"


def _names_something_else(name: str) -> bool:
    return any(map(_SOMETHING_ELSE.fullmatch, name_words(name)))


def _by_pattern(dataset: Dataset) -> Iterator[_Suspect]:
    """Yield the columns whose equal values have alike outcomes. Weaker likeness counts if other features repeat too.

    A quantity is never taken for the customer: loans with equal payments have equal terms and often equal outcomes.
    """
    train = dataset.train
    outcomes = pd.DataFrame(dataset.task.amounts(train.y)).rank(pct=True).to_numpy()
    positions = {column.name: j for j, column in enumerate(train.columns)}
    for kind in dataset.table.kinds:
        codes = None if _names_something_else(kind.name) else repeating_codes(dataset, kind.name, kind.kind)
        if codes is None or not (shared := _shared(dataset, codes)).any():
            continue
        own, codes = positions.get(kind.name), codes[dataset.train_rows]
        first, second = pairs_with_one_code(codes)
        likeness = outcome_likeness(outcomes, first, second, None if own is None else codes)
        if likeness < _ALIKE_WITH_FIXED_FEATURES / 2:
            continue
        agreeing = agreement(train.coded, first, second)
        is_quantity = kind.kind == "number" and not _are_code_numbers(train.coded[:, own])
        if not (is_quantity or names_an_amount(kind.name)):
            has_fixed_features = sum(j != own for j in np.flatnonzero(agreeing >= 0.9)) >= 2
            if likeness >= (_ALIKE_WITH_FIXED_FEATURES if has_fixed_features else _ALIKE):
                yield _Suspect(kind.name, shared)
        elif own is not None and (repeated := _repeated_quantities(dataset, own, agreeing)):
            yield from _by_features(dataset, repeated, outcomes)


def _by_features(dataset: Dataset, features: list[int], outcomes: np.ndarray) -> Iterator[_Suspect]:
    """Yield a suspect without a column if the rows that are equal in all these features have alike outcomes."""
    values = pd.DataFrame(np.column_stack([_all_values(dataset, j) for j in features]))
    combined = values.groupby(list(values), dropna=False).ngroup().to_numpy()
    codes = _set_apart(combined, values.isna().any(axis=1).to_numpy())
    likeness = outcome_likeness(outcomes, *pairs_with_one_code(codes[dataset.train_rows]), None)
    if likeness >= _ALIKE_WITH_FIXED_FEATURES:
        yield _Suspect("", _shared(dataset, codes), tuple(dataset.train.columns[j].name for j in features))


def _are_code_numbers(values: np.ndarray) -> bool:
    """Return whether numbers look issued and not measured: a counter, or long ones of one length that are not round."""
    distinct = np.unique(values[~np.isnan(values)])
    if distinct[0] < 0 or (distinct != np.rint(distinct)).any():
        return False
    if np.ptp(distinct) < 1.05 * len(distinct):
        return True
    one_length = len(f"{distinct[0]:.0f}") == len(f"{distinct[-1]:.0f}")
    return bool(distinct[0] >= 1e5 and one_length and (distinct % 10 == 0).mean() < 0.5)


def _repeated_quantities(dataset: Dataset, own: int, agreeing: np.ndarray) -> list[int]:
    """Return the unrelated numeric features that repeat with the feature `own`, if they are enough to mark a customer.

    Two may repeat because one is computed from the other. A few among many may describe a place or a month.
    """
    columns = dataset.train.columns
    varied = [j for j, column in enumerate(columns) if not column.nominal and not np.isnan(agreeing[j])]
    fixed = [own, *(j for j in varied if j != own and agreeing[j] >= 0.5)]
    unrelated = unrelated_features(dataset.train.coded, fixed)
    return unrelated if len(unrelated) >= 3 and len(fixed) >= len(varied) / 4 else []


def repeating_codes(dataset: Dataset, name: str, kind: str) -> np.ndarray | None:
    """Return a code for each row, or None if the column cannot identify customers who have several rows."""
    positions = {column.name: j for j, column in enumerate(dataset.train.columns)}
    if kind in _NAMING_KINDS:
        return _identifier_codes(dataset, name)
    if name not in positions:
        return None
    values = _all_values(dataset, positions[name])
    _, codes, counts = np.unique(values, return_inverse=True, return_counts=True, equal_nan=False)
    crowded = counts[codes] > _MOST_ROWS_EACH
    if (counts > 1).sum() < LEAST_CUSTOMERS or crowded.mean() > 0.5:
        return None
    return _set_apart(codes, crowded)


def _all_values(dataset: Dataset, j: int) -> np.ndarray:
    values = np.full(len(dataset.table.y), np.nan)
    values[dataset.train_rows] = dataset.train.coded[:, j]
    values[dataset.test_rows] = dataset.test_coded[:, j]
    return values


def _identifier_codes(dataset: Dataset, name: str) -> np.ndarray | None:
    cells, data = dataset.table.frame[name], dataset.table.data
    if cells.is_unique:
        return None
    customers = customer_codes(cells, summarise_column(cells, data.missing_in(name)).missing)
    _, codes, counts = np.unique(customers, return_inverse=True, return_counts=True)
    return _set_apart(codes, counts[codes] > max(_MOST_ROWS_EACH, 0.05 * len(codes), 10 * np.median(counts)))


def _set_apart(codes: np.ndarray, crowded: np.ndarray) -> np.ndarray:
    """Give each `crowded` row a code of its own. A value that very many rows share, such as 0, identifies nobody."""
    return np.where(crowded, len(codes) + np.arange(len(codes)), codes)
