"""Finding whole columns of new rows that differ from the training rows, and the likely cause."""

import numpy as np
import pandas as pd

from ...errors import UserError
from ...scoring import StoredModel
from ...scoring.columns import Column, find_column
from ...scoring.derived import DerivedColumn
from ...scoring.flags import LATE_TIME, Flag, ParsedInput, TrainingRange
from ...scoring.values import OTHER_MARK, read_numbers

_COMMON = 0.1  # of the rows
_LEAST_COMMON_ROWS = 3
_SAMPLE = 5_000  # values of each column, by which its scale is judged
_LEAST_SAMPLE = 8
_OTHER_SCALE = 30  # times the training median
_JUDGED_TEXTS = 300  # of each column in each chunk


class FlagCounts:
    """Counts the input flags over all chunks of rows that `model` has read."""

    def __init__(self, model: StoredModel) -> None:
        self._model = model
        self.rows = 0
        self.flagged_rows = 0
        self._counts = np.zeros((len(Flag), len(model.columns)), dtype=int)
        self._late_rows = 0
        self._blanks = np.zeros(len(model.columns), dtype=int)
        self._values = {j: np.empty(0) for j in model.used if not model.columns[j].nominal}

    def add(self, read: ParsedInput) -> None:
        self.rows += len(read.flags)
        self.flagged_rows += int(read.is_flagged.sum())
        self._counts += [read.count(flag) for flag in Flag]
        self._late_rows += int(np.sum(read.is_late))
        self._blanks += np.isnan(read.coded).sum(axis=0)
        for j, kept in self._values.items():
            if len(kept) < _SAMPLE:
                values = read.coded[:: len(read.coded) // _SAMPLE + 1, j]
                self._values[j] = np.concatenate([kept, values[np.abs(values) > 0]])

    def flags(self) -> list[tuple[str, int]]:
        """Return each flag with its number of rows, such as ("age: unreadable", 12), the most common first."""
        found = [
            (f"{self._model.columns[j].name}: {Flag(flag).words}", int(self._counts[flag, j]))
            for flag, j in np.argwhere(self._counts).tolist()
            if flag != Flag.NONE
        ]
        found += [(LATE_TIME, self._late_rows)] if self._late_rows else []
        return sorted(found, key=lambda item: -item[1])

    def mismatches(self) -> list[str]:
        """Return a message for each column whose problem affects more than a few rows."""
        found = ((self._model.columns[j].name, self._mismatch(j)) for j in self._model.used)
        return [f"'{name}' {problem}" for name, problem in found if problem]

    def _mismatch(self, j: int) -> str | None:
        trained = self._model.seen[j] if self._model.seen else TrainingRange(blanks=1.0)
        if ratio := _scale_ratio(self._values.get(j, np.empty(0)), trained):
            return _other_scale(ratio, trained, self._values[j])
        flag = Flag(1 + int(self._counts[1:, j].argmax()))
        count = self._counts[flag, j]
        if count and count >= max(_COMMON * self.rows, min(_LEAST_COMMON_ROWS, self.rows)):
            share, column = f"{count:,} of {self.rows:,} rows", self._model.columns[j]
            if flag == Flag.UNREADABLE and isinstance(column, DerivedColumn):
                return _unreadable_inputs(column, share)
            return _common_flag(flag, share, trained)
        if self.rows >= 20 and self._blanks[j] >= 0.9 * self.rows and trained.blanks < 0.4:
            return (
                f"is blank in {self._blanks[j]:,} of {self.rows:,} rows, against {trained.blanks:.0%} in training. "
                "Check that it was not lost in an export or a join."
            )
        return None


def _scale_ratio(values: np.ndarray, trained: TrainingRange) -> float | None:
    """Return the ratio of the median size to that in training if they differ by orders of magnitude, or None."""
    if len(values) < _LEAST_SAMPLE or not trained.sizes:
        return None
    lower, middle, upper = trained.sizes
    size = float(np.median(np.abs(values)))
    is_off = size < min(lower / 10, middle / _OTHER_SCALE) or size > max(upper * 10, middle * _OTHER_SCALE)
    return size / middle if is_off else None


def _other_scale(ratio: float, trained: TrainingRange, values: np.ndarray) -> str:
    distinct, counts = np.unique(values, return_counts=True)
    if counts.max() > 0.8 * len(values):
        return (
            f"is mostly {distinct[counts.argmax()]:.10g}, but in training it ranged from {trained.smallest:g} to "
            f"{trained.largest:g}. If that is a code for missing values, make it blank."
        )
    factor = max(ratio, 1 / ratio)
    cause = "percentages and fractions mixed up" if factor < 300 else "thousands, or the decimal mark (data.decimal)"
    return (
        f"is typically {factor:,.0f} times {'larger' if ratio > 1 else 'smaller'} than in training. "
        f"Check its unit. The usual cause is {cause}."
    )


def _unreadable_inputs(column: DerivedColumn, share: str) -> str:
    forms = [
        f"'{one.name}' holds {one.date_format.in_words if one.date_format else 'numbers'}"
        for one in column.sources
        if one.value_type != "text"
    ]
    return f"cannot read an input of its formula in {share}. Check that {' and that '.join(forms)}."


def _common_flag(flag: Flag, share: str, trained: TrainingRange) -> str:
    if flag == Flag.UNEXPECTED_BLANK:
        return (
            f"is blank in {share}, but was never blank in training. Check that it was not lost in an export or a join."
        )
    if flag == Flag.OUT_OF_RANGE:
        far = "" if trained.high == trained.largest else "far "
        return (
            f"is {far}outside its training range ({trained.smallest:g} to {trained.largest:g}) in {share}. "
            "Check its unit, and whether it holds a code for missing values."
        )
    if flag == Flag.UNSEEN_LEVEL:
        return f"has a category not seen in training in {share}. Check whether it is new, or only spelled differently."
    return f"is not a number in {share}. Check for new words for missing values, and for shifted columns."


def refuse_doubtful_marks(model: StoredModel, rows: pd.DataFrame) -> None:
    """Refuse rows that seem to use another decimal mark than the training file, which would misread 5,998."""
    readings = {}
    seen = {column.name: trained for column, trained in zip(model.columns, model.seen, strict=False)}
    numbers = {column.name: column for column in model.inputs}
    for column in model.inputs:
        cells = rows[find_column(column.name, rows.columns)]
        if not column.nominal and not pd.api.types.is_numeric_dtype(cells):
            texts = [
                value for value in cells.iloc[:: len(cells) // _JUDGED_TEXTS + 1].tolist() if isinstance(value, str)
            ]
            readings[column.name] = _BothMarks(texts, column)
    shown_by_file = {one.shown_mark for one in readings.values()} - {None}
    for name, one in readings.items():
        column = numbers[name]
        if not one.either.any() or one.shown_mark == column.decimal:
            continue
        other = OTHER_MARK[column.decimal]
        if one.shown_mark or shown_by_file == {other} or (name in seen and one.other_fits_better(seen[name])):
            first = one.either.argmax()
            raise UserError(
                f"In '{column.name}', '{one.texts[first].strip()}' would be read as {one.own[first]:g}, "
                f"as in training, but seems to mean {one.other[first]:g}. Name this file's decimal mark "
                f"with data.decimal={other} or data.decimal={column.decimal}"
            )


class _BothMarks:
    """Texts as read with a column's own decimal mark, and with the other mark."""

    def __init__(self, texts: list[str], column: Column) -> None:
        self.texts = texts
        self.own = read_numbers(texts, column.decimal)
        self.other = read_numbers(texts, OTHER_MARK[column.decimal])
        self.either = np.abs(self.own - self.other) > 0
        only_own = int((~np.isnan(self.own) & np.isnan(self.other)).sum())
        only_other = int((np.isnan(self.own) & ~np.isnan(self.other)).sum())
        self.shown_mark = None
        if only_own or only_other:
            self.shown_mark = column.decimal if only_own > only_other else OTHER_MARK[column.decimal]

    def other_fits_better(self, trained: TrainingRange) -> bool:
        """Return whether the other mark fits the training range better for most texts that both marks can read."""
        if not trained.sizes:
            return False
        own, other = self.own[self.either], self.other[self.either]
        nearer = np.abs(np.log(np.abs(other) / trained.sizes[1])) < np.abs(np.log(np.abs(own) / trained.sizes[1]))
        if trained.whole:
            better = (other == np.rint(other)) & (own != np.rint(own)) & ~trained.out_of_range(other)
        else:
            large_but_known = (np.abs(own) > np.abs(other)) & (own >= trained.smallest) & (own <= trained.largest)
            better = nearer & ~large_but_known
        return bool((better | (nearer & trained.out_of_range(own))).mean() > 0.5)
