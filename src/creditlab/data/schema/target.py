"""Reading the target column: the task that it implies, and each row's outcome."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from operator import attrgetter
from typing import Any

import numpy as np
import pandas as pd

from ...config import Config, DataConfig
from ...errors import UserError, listing, require_choice, unknown
from ...scoring.columns import Column, find_column
from ...scoring.values import level_key
from ...tasks import TASKS, Binary, Multiclass, Regression, Survival, Task
from ..sources.limits import MAX_CLASSES, refuse_past
from .categories import learn_levels
from .column_stats import ColumnStats, holds_numbers, summarise_column
from .decimals import decimal_marks
from .learn_columns import hundred_percent
from .own_metrics import with_own_metrics

_CLEARLY_AN_AMOUNT = 20  # distinct whole numbers
_EVENT_WORDS = {"1", "yes", "y", "true"}


@dataclass(frozen=True)
class TargetReader:
    """Reads outcomes. It is stored with a search, so that later files are read in the same way."""

    column: Column
    classes: list[float]  # each label's class, NaN where it is left out; empty for an amount
    time: Column | None = None

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "TargetReader":
        return cls(Column(**stored["column"]), stored["classes"], Column(**stored["time"]) if stored["time"] else None)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @property
    def names(self) -> list[str]:
        return [self.column.name, self.time.name] if self.time else [self.column.name]

    def read(self, frame: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """Return the outcomes of the rows that have one, and the mask of those rows."""
        values, _ = self.column.read(frame[find_column(self.column.name, frame.columns)])
        if self.classes:
            # A missing value (-1) and an unseen label both pick the appended NaN.
            values = np.array([*self.classes, np.nan])[np.nan_to_num(values, nan=-1).astype(int)]
        if self.time:
            times, _ = self.time.read(frame[find_column(self.time.name, frame.columns)])
            values = np.column_stack([times, values])
        known = ~np.isnan(values.reshape(len(frame), -1)).any(axis=1)
        return values[known].astype(int if self.classes and not self.time else float), known


def learn_target(frame: pd.DataFrame, config: Config, marks: dict[str, str]) -> tuple[Task, TargetReader]:
    """Return the task and the reader of its outcomes.

    `config.data` must name the columns of `frame` exactly. `marks` has the decimal mark of each numeric column.
    """
    task, reader = _learn_target(frame, config, marks)
    return with_own_metrics(task, config), reader


def _learn_target(frame: pd.DataFrame, config: Config, marks: dict[str, str]) -> tuple[Task, TargetReader]:
    data = config.data
    stats = summarise_column(frame[data.target], data.missing_in(str(data.target)), data.not_missing)
    if stats.distinct < 2:
        raise UserError(
            f"The target '{stats.name}' has {'only one value' if stats.distinct else 'no values'}. "
            "Name another column with data.target."
        )
    name = data.task or _infer_task(stats, data)
    require_choice("data.task", name, TASKS)
    _refuse_unsuited_keys(TASKS[name], config)
    if name == Regression.name:
        return Regression(), TargetReader(_amount_column(frame, stats, marks), [])

    refuse_past(stats.distinct, MAX_CLASSES, f"classes in '{stats.name}'", "For an amount, set data.task=regression.")
    column = learn_levels(stats.name, frame[data.target], stats.missing)
    if name == Multiclass.name:
        labels, classes = _many_classes(column.levels, data)
        return Multiclass(_typed(labels, frame[data.target])), TargetReader(column, classes)
    codes = column.read(frame[data.target])[0]
    labels, classes = _two_classes(column, np.bincount(codes[~np.isnan(codes)].astype(int)), data)
    typed = _typed(labels, frame[data.target])
    if name == Binary.name:
        _refuse_lending_keys(data, labels[1])
        task = Binary(
            typed,
            threshold=config.threshold_rule,
            miss_cost=data.costs.false_negative,
            alarm_cost=data.costs.false_positive,
            base_rate=data.base_rate,
            positive_is_good=data.positive_is == "good",
        )
        return task, TargetReader(column, classes)

    if data.event_time is None:
        raise UserError(
            "A survival target needs data.event_time: the column with the time until the event or censoring."
        )
    time_stats = summarise_column(frame[data.event_time], data.missing_in(data.event_time))
    time_column = _amount_column(frame, time_stats, marks)
    reader = TargetReader(column, classes, time_column)
    times = reader.read(frame)[0][:, 0]
    if times.min() < 0:
        raise UserError(
            f"'{data.event_time}' has a negative time, {times.min():g}. Fix it, or list it in data.missing."
        )
    grid = np.unique(np.quantile(times, np.linspace(0.05, 0.9, 18), method="lower")).tolist()
    quartiles = np.unique(np.quantile(times, [0.25, 0.5, 0.75], method="lower")).tolist()
    return Survival(typed, grid, list(data.times) or quartiles), reader


def _infer_task(stats: ColumnStats, data: DataConfig) -> str:
    if data.event_time:
        return Survival.name
    if data.positive or data.negative or stats.distinct == 2:
        return Binary.name
    if not holds_numbers(stats) or data.merge_classes or data.drop_classes:
        return Multiclass.name
    if stats.distinct > _CLEARLY_AN_AMOUNT:
        return Regression.name
    raise UserError(
        f"The target '{stats.name}' holds {stats.distinct} different numbers, which may be classes or amounts. "
        "Set data.task=multiclass or data.task=regression, or name the positive class with data.positive."
    )


def _refuse_unsuited_keys(task: type[Task], config: Config) -> None:
    defaults = Config()
    for key in sorted({key for other in TASKS.values() for key in other.keys} - set(task.keys)):
        given = attrgetter(key)(config)
        default = attrgetter(key)(defaults)
        does_nothing = given == "native" or getattr(given, "method", None) == "none"
        if given != default and not does_nothing:
            suited = [other.name for other in TASKS.values() if key in other.keys]
            raise UserError(
                f"{key} does not apply to a {task.name} target, only to a {' or '.join(suited)} one. Remove it. "
                f"Keys for a {task.name} target: {listing(task.keys) or 'none'}."
            )


def _refuse_lending_keys(data: DataConfig, positive: str) -> None:
    """Refuse the keys that measure approvals, if the positive class is good and so nobody is approved or declined."""
    if data.positive_is != "good":
        return
    for given, needs, fix in (
        (data.exposure, "Profit needs", "remove data.exposure, data.loss_rate and data.margin"),
        (data.has_declined, "Declined applicants need", "remove data.rejects and data.declined"),
        (data.protected_cuts, "Impact ratios need", "move the columns of data.protected to data.drop"),
    ):
        if given:
            raise UserError(
                f"{needs} a bad positive class, but data.positive_is=good says that '{positive}' is good. "
                f"Name the bad outcome in data.positive and set data.positive_is=bad, or {fix}."
            )


def _amount_column(frame: pd.DataFrame, stats: ColumnStats, marks: dict[str, str]) -> Column:
    mark = marks.get(stats.name) or decimal_marks({stats.name: stats.sample}, None)[stats.name]
    column = Column(
        stats.name, nominal=False, missing=stats.missing, decimal=mark, hundred_percent=hundred_percent(stats, mark)
    )
    _, unreadable = column.read(frame[stats.name])
    if unreadable.any():
        raise UserError(
            f"'{stats.name}' must hold numbers, but has '{frame[stats.name][unreadable].iloc[0]}'. "
            "Fix it, or list it in data.missing."
        )
    return column


def _positions(key: str, given: Sequence[object], levels: list[str]) -> list[int]:
    keys = [level_key(level) for level in levels]
    for label in given:
        if level_key(label) not in keys:
            raise unknown(f"label in {key}", label, levels)
    return sorted({keys.index(level_key(label)) for label in given})


def _two_classes(column: Column, counts: np.ndarray, data: DataConfig) -> tuple[list[str], list[float]]:
    """Return the negative and the positive label, and each original label's class: 0, 1, or NaN if left out."""
    levels = column.levels
    positive = _positions("data.positive", data.positive, levels)
    negative = _positions("data.negative", data.negative, levels)
    if not positive and not negative:
        if len(levels) > 2:
            raise UserError(
                f"'{column.name}' has {len(levels)} classes: {listing(levels)}. "
                "Name the positive ones with data.positive."
            )
        events = [i for i, level in enumerate(levels) if data.event_time and level_key(level) in _EVENT_WORDS]
        rarer = 1 if counts[1] <= counts[0] else 0
        positive = events or [rarer]
    both = set(positive) & set(negative)
    if both:
        raise UserError(f"'{levels[both.pop()]}' is in both data.positive and data.negative. Remove it from one.")
    rest = [i for i in range(len(levels)) if i not in positive + negative]
    negative = negative or rest
    positive = positive or rest
    if not negative or not positive:
        raise UserError(
            f"Every label of '{column.name}' is in one class. Remove one from data.positive or data.negative."
        )
    labels = [" | ".join(levels[i] for i in side) for side in (negative, positive)]
    class_of = dict.fromkeys(negative, 0.0) | dict.fromkeys(positive, 1.0)
    return labels, [class_of.get(i, np.nan) for i in range(len(levels))]


def _many_classes(levels: list[str], data: DataConfig) -> tuple[list[str], list[float]]:
    """Return the labels after merging and dropping, and each original label's class, or NaN if left out."""
    names: list[str | None] = list(levels)
    for merged, members in data.merge_classes.items():
        for i in _positions("data.merge_classes", members if isinstance(members, list) else [members], levels):
            names[i] = str(find_column(str(merged), levels) or merged)
    for i in _positions("data.drop_classes", data.drop_classes, levels):
        names[i] = None
    labels = list(dict.fromkeys(name for name in names if name is not None))
    if len(labels) < 3:
        raise UserError(
            "Fewer than three classes are left. For two, use data.task=binary with data.positive and data.negative."
        )
    return labels, [np.nan if name is None else float(labels.index(name)) for name in names]


def _typed(labels: list[str], cells: pd.Series) -> list[Any]:
    """Return the labels as whole numbers or booleans if the data has them in that form."""
    keys = [level_key(label) for label in labels]
    if pd.api.types.is_bool_dtype(cells) and set(keys) <= {"true", "false"}:
        return [key == "true" for key in keys]
    return [int(key) for key in keys] if all(key.removeprefix("-").isdecimal() for key in keys) else labels
