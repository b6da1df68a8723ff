"""Formulas that would make features of the columns that models cannot use as they are. None is applied unasked."""

import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from ..errors import UserError
from ..scoring.columns import find_column, raw_names, read_columns
from ..scoring.derived import DerivedColumn
from ..scoring.formulas import day_count
from .checks.leaks import after_outcome, leak, sounds_later
from .checks.protected import protected_attribute
from .dataset import Dataset
from .formulas.inputs import learn_input
from .formulas.syntax import as_name
from .formulas.table_formulas import TableFormulas
from .information_value import information_value
from .profile import thin
from .schema.column_names import name_words
from .schema.column_stats import COMMON, MOSTLY, ColumnStats
from .schema.learn_columns import summarise_columns

# In order of how surely a date with such a name is that of the decision.
_DECISION_NAMES = (
    r"\b(?:appl(?:y|ied|ication)|app|decision|decided|as of|request(?:ed)?|submi(?:tted|ssion))\b",
    r"\b(?:creat(?:ed|ion)|snapshot|observ(?:ed|ation))",
    r"\b(?:approv(?:ed|al)|issued?|originat(?:ed|ion)|disburs|funded|booked)|^(?:loan )?date$",
)
_OF_SOMETHING_ELSE = re.compile(r"\b(?:first|last|prev|previous|earliest|card|passport|licen[cs]e|customer|account)")
_NEARLY_ALL = 0.98
_MOST_DATES = 20
_LONG_AGO = 365  # days; from this median on, a difference is given in months
_NUMBER_AND_UNIT = re.compile(r"\W*\d[\d.,]*\W*([^\W\d]{2,})\W*")


@dataclass(frozen=True)
class Proposal:
    """A key that is ready to paste into a command."""

    key: str
    value: str
    information_value: float | None = None

    @property
    def setting(self) -> str:
        return shlex.quote(f"{self.key}={self.value}")


def propose(dataset: Dataset) -> list[Proposal]:
    """Return formulas that pass the checks for leaks, the most informative first, and then a key for time order."""
    table, data = dataset.table, dataset.table.data
    kinds = {kind.name: kind.kind for kind in table.kinds if kind.name not in data.derive}
    days = _dates(dataset, [name for name, kind in kinds.items() if kind in ("date", "time") and name in table.frame])
    decision = data.time if data.time in days else _decision_date(days)
    texts = [name for name, kind in kinds.items() if kind in ("nominal", "identifier", "free text")]
    stats = summarise_columns(table.frame.iloc[dataset.train_rows], texts, data)
    formulas = dict(_differences(days, decision))
    formulas |= {f"{name}_number": f"number({as_name(name)})" for name in texts if _has_unit(stats[name])}
    formulas |= {
        f"has_{name}": f"{as_name(name)} is not null"
        for name in texts
        if kinds[name] != "nominal" and COMMON <= stats[name].filled / stats[name].rows <= 1 - COMMON
    }
    proposals = sorted(_checked(dataset, formulas), key=lambda one: -(one.information_value or 0))
    if decision and not (data.time or data.fold) and _gives_an_order(days[decision]):
        proposals.append(Proposal("data.time", decision))
    return proposals


def _dates(dataset: Dataset, names: list[str]) -> dict[str, np.ndarray]:
    """Read each column that formulas can take as dates, and whose name does not place it after the outcome."""
    frame, data, days = dataset.table.frame, dataset.table.data, {}
    for name, stats in summarise_columns(frame, names[:_MOST_DATES], data).items():
        with suppress(UserError):  # its format is not clear
            reader = learn_input(stats, "." if stats.is_number.any() else None, data)
            if reader.date_format and not sounds_later(name):
                days[name] = reader.read(frame[name].iloc[thin(len(frame))])[0]
    return days


def _decision_date(days: dict[str, np.ndarray]) -> str | None:
    phrases = {name: " ".join(name_words(name)) for name in days}
    for pattern in _DECISION_NAMES:
        for name, phrase in phrases.items():
            if re.search(pattern, phrase) and not _OF_SOMETHING_ELSE.search(phrase):
                return name
    return None


def _gives_an_order(days: np.ndarray) -> bool:
    return not np.isnan(days).any() and len(np.unique(days)) > 3


def _differences(days: dict[str, np.ndarray], decision: str | None) -> Iterator[tuple[str, str]]:
    """Yield the time from each earlier date to the decision. A later date was not known then, and is never used."""
    if decision is None:
        return
    for name, own in days.items():
        ages = day_count(days[decision]) - day_count(own)
        ages = ages[~np.isnan(ages)]
        if name != decision and len(ages) and (ages >= 0).mean() >= _NEARLY_ALL and np.median(ages) > 0:
            unit = "months" if np.median(ages) >= _LONG_AGO else "days"
            yield f"{unit}_since_{name}", f"{unit}_between({as_name(name)}, {as_name(decision)})"


def _has_unit(stats: ColumnStats) -> bool:
    """Return whether a column holds numbers with one unit, such as 36 months. Months and years are on two scales."""
    found = [_NUMBER_AND_UNIT.fullmatch(str(value)) for value in stats.sample]
    units = {match[1].casefold().removesuffix("s") for match in found if match}
    return stats.distinct > 1 and len(units) == 1 and stats.share(list(map(bool, found))) >= MOSTLY


def _checked(dataset: Dataset, formulas: dict[str, str]) -> Iterator[Proposal]:
    """Yield the formulas that are new, that vary, and in which the checks find no leak and nothing protected."""
    table, train = dataset.table, dataset.train
    named = {re.sub(r"\W+", "_", name).strip("_"): text for name, text in formulas.items()}
    new = {name: text for name, text in named.items() if find_column(name, table.frame.columns) is None}
    columns = TableFormulas(table.frame, table.data, {}, {}).derive(new)
    in_use = [set(raw_names([one])) for one in train.columns if isinstance(one, DerivedColumn)]
    columns = [column for column in columns if set(raw_names([column])) not in in_use]
    if not columns:
        return
    coded, _ = read_columns(columns, table.frame.iloc[dataset.train_rows])
    alone = replace(dataset, train=replace(train, coded=coded, columns=list(columns), ordered=frozenset()))
    doubtful = {finding.column for check in (leak, after_outcome, protected_attribute) for finding in check(alone)}
    rows = thin(len(train.y))
    has_classes = dataset.task.outcome.classes == 2 and len(np.unique(train.y[rows])) == 2
    weights = dataset.train_metadata.take(rows).weight
    for column, values in zip(columns, coded.T, strict=True):
        if column.name not in doubtful and len(np.unique(values)) > 1:
            value = information_value(values[rows], False, train.y[rows], weights) if has_classes else None
            yield Proposal(f"data.derive.{column.name}", column.formula, value)
