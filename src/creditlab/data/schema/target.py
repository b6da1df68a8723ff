"""Reading the target column: the task that it implies, and each row's outcome."""

from dataclasses import dataclass, replace
from operator import attrgetter
from typing import Any

import numpy as np
import pandas as pd

from ...config import Config, DataConfig
from ...errors import UserError, listing, require_choice
from ...prepare.sample import CENSORED, COMPETING, DEFAULTED
from ...scoring.columns import Column, find_column
from ...scoring.values import level_key
from ...tasks import TASKS, Binary, Fraction, Multiclass, Regression, Survival, Task
from ..sources.limits import MAX_CLASSES, refuse_past
from .categories import learn_levels
from .column_stats import ColumnStats, holds_numbers, summarise_column
from .decimals import decimal_marks
from .exits import exit_codes
from .label_words import label_positions
from .learn_columns import hundred_percent
from .own_metrics import with_own_metrics
from .period_rows import loan_of_period_rows

_CLEARLY_AN_AMOUNT = 20  # distinct whole numbers
_A_YEAR = 12.0  # periods


@dataclass(frozen=True)
class TargetReader:
    """Reads outcomes. It is stored with a search, so that later files are read in the same way."""

    column: Column
    classes: list[float]  # each label's class, NaN where it is left out; empty for an amount
    time: Column | None = None
    entry: Column | None = None  # the age from which a row was observed
    loan: str | None = None  # the column that names the loan, in a table with a row for each loan and period

    @property
    def columns(self) -> list[Column]:
        return [column for column in (self.column, self.time, self.entry) if column]

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def read(self, frame: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """Return the outcomes of the rows that have one, and the mask of those rows."""
        values, _ = self.column.read(frame[find_column(self.column.name, frame.columns)])
        if self.classes:
            # A missing value (-1) and an unseen label both pick the appended NaN.
            values = np.array([*self.classes, np.nan])[np.nan_to_num(values, nan=-1).astype(int)]
        if self.time:
            values = np.column_stack([self._time_observed(frame), values])
        known = ~np.isnan(values.reshape(len(frame), -1)).any(axis=1)
        return values[known].astype(int if self.classes and not self.time else float), known

    def _time_observed(self, frame: pd.DataFrame) -> np.ndarray:
        end, *start = (one.read(frame[find_column(one.name, frame.columns)])[0] for one in self.columns[1:])
        if self.loan:
            return np.where(np.isnan(end), np.nan, 1.0)
        if start and (is_early := end < start[0]).any():
            raise UserError(
                f"A row ends at {end[is_early][0]:g} in '{self.names[1]}', before it starts at "
                f"{start[0][is_early][0]:g} in '{self.names[2]}'. Both must be the loan's age."
            )
        return end - start[0] if start else end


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
    name = data.task or _infer_task(frame, stats, data, marks)
    require_choice("data.task", name, TASKS)
    _refuse_unsuited_keys(TASKS[name], config)
    if name == Fraction.name:
        column = _fraction_column(stats, marks)
        if (wrong := _outside_bounds(frame, column)) is not None:
            raise UserError(
                f"'{stats.name}' has '{wrong}', but a fraction must be a number from 0 to 1. Divide a percentage by "
                "100 and limit the values to that range, or set data.task=regression."
            )
        return Fraction(), TargetReader(column, [])
    if name == Regression.name:
        return Regression(), TargetReader(_amount_column(frame, stats, marks), [])

    refuse_past(stats.distinct, MAX_CLASSES, f"classes in '{stats.name}'", "For an amount, set data.task=regression.")
    column = learn_levels(stats.name, frame[data.target], stats.missing)
    if name == Multiclass.name:
        labels, classes = _many_classes(column.levels, data)
        return Multiclass(_typed(labels, frame[data.target])), TargetReader(column, classes)
    codes = column.read(frame[data.target])[0]
    counts = np.bincount(codes[~np.isnan(codes)].astype(int))
    if name == Binary.name:
        labels, classes = _two_classes(column, counts, data)
        _refuse_lending_keys(data, labels[1])
        task = Binary(
            _typed(labels, frame[data.target]),
            threshold=config.threshold_rule,
            miss_cost=data.costs.false_negative,
            alarm_cost=data.costs.false_positive,
            base_rate=data.base_rate,
            positive_is_good=data.positive_is == "good",
        )
        return task, TargetReader(column, classes)
    return _learn_survival(frame, column, counts, data, marks)


def _learn_survival(
    frame: pd.DataFrame, column: Column, counts: np.ndarray, data: DataConfig, marks: dict[str, str]
) -> tuple[Survival, TargetReader]:
    if data.event_time is None:
        raise UserError(
            "A survival target needs data.event_time: the column with the time until the event or censoring."
        )
    time = _time_column(frame, data.event_time, data, marks)
    entry = _time_column(frame, data.entry_time, data, marks) if data.entry_time else None
    loan = None if entry else loan_of_period_rows(frame, time, data)
    exits = exit_codes(column, counts, data)
    reader = TargetReader(column, list(map(float, exits)), time, entry, loan)

    def label(*codes: int) -> str:
        return " | ".join(level for level, code in zip(column.levels, exits, strict=True) if code in codes)

    times = reader.read(frame)[0][:, 0]
    if not len(times):
        raise UserError(f"No row has a value in all of {listing(reader.names)}. Check these columns.")
    quartiles = np.unique(np.quantile(times, [0.25, 0.5, 0.75], method="lower")).tolist()
    task = Survival(
        _typed([label(CENSORED, COMPETING), label(DEFAULTED)], frame[data.target]),
        grid=np.unique(np.quantile(times, np.linspace(0.05, 0.9, 18), method="lower")).tolist(),
        times=list(data.times) or ([_A_YEAR] if loan else quartiles),
        competing=label(COMPETING),
        censored=label(CENSORED) if data.competing else "",
        age=time.name if loan else data.entry_time,
        period_rows=loan is not None,
    )
    return task, reader


def _time_column(frame: pd.DataFrame, name: str, data: DataConfig, marks: dict[str, str]) -> Column:
    column = _amount_column(frame, summarise_column(frame[name], data.missing_in(name)), marks)
    times = column.read(frame[name])[0]
    if (times < 0).any():
        raise UserError(f"'{name}' has a negative time, {np.nanmin(times):g}. Fix it, or list it in data.missing.")
    return column


def _infer_task(frame: pd.DataFrame, stats: ColumnStats, data: DataConfig, marks: dict[str, str]) -> str:
    if data.event_time:
        return Survival.name
    if data.positive or data.negative or stats.distinct == 2:
        return Binary.name
    if not holds_numbers(stats) or data.merge_classes or data.drop_classes:
        return Multiclass.name
    if _outside_bounds(frame, _fraction_column(stats, marks)) is None:
        return Fraction.name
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


def _number_column(stats: ColumnStats, marks: dict[str, str]) -> Column:
    mark = marks.get(stats.name) or decimal_marks({stats.name: stats.sample}, None)[stats.name]
    percent = hundred_percent(stats, mark)
    return Column(stats.name, nominal=False, missing=stats.missing, decimal=mark, hundred_percent=percent)


def _fraction_column(stats: ColumnStats, marks: dict[str, str]) -> Column:
    return replace(_number_column(stats, marks), hundred_percent=1.0)


def _outside_bounds(frame: pd.DataFrame, column: Column) -> object | None:
    """Return the first cell that is neither blank nor a number from 0 to 1, or None."""
    values, unreadable = column.read(frame[column.name])
    return next(iter(frame[column.name][unreadable | (values < 0) | (values > 1)]), None)


def _amount_column(frame: pd.DataFrame, stats: ColumnStats, marks: dict[str, str]) -> Column:
    column = _number_column(stats, marks)
    _, unreadable = column.read(frame[stats.name])
    if unreadable.any():
        raise UserError(
            f"'{stats.name}' must hold numbers, but has '{frame[stats.name][unreadable].iloc[0]}'. "
            "Fix it, or list it in data.missing."
        )
    return column


def _two_classes(column: Column, counts: np.ndarray, data: DataConfig) -> tuple[list[str], list[float]]:
    """Return the negative and the positive label, and each original label's class: 0, 1, or NaN if left out."""
    levels = column.levels
    positive = label_positions("data.positive", data.positive, levels)
    negative = label_positions("data.negative", data.negative, levels)
    if not positive and not negative:
        if len(levels) > 2:
            raise UserError(
                f"'{column.name}' has {len(levels)} classes: {listing(levels)}. "
                "Name the positive ones with data.positive."
            )
        positive = [1 if counts[1] <= counts[0] else 0]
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
        for i in label_positions("data.merge_classes", members if isinstance(members, list) else [members], levels):
            names[i] = str(find_column(str(merged), levels) or merged)
    for i in label_positions("data.drop_classes", data.drop_classes, levels):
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
