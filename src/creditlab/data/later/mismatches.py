"""Whole columns of new rows that are unlike the training rows, and the likely cause."""

import numpy as np
import pandas as pd

from ...errors import UserError
from ...scoring import StoredModel
from ...scoring.columns import Column, find_column
from ...scoring.flags import Flag, ParsedInput, TrainingRange
from ...scoring.values import OTHER_MARK, read_numbers

_COMMON = 0.1  # of the rows
_LEAST_COMMON_ROWS = 3
_SAMPLE = 5_000  # values of each column, by which its scale is judged
_LEAST_SAMPLE = 8
_OTHER_SCALE = 30  # times the training median
_JUDGED_TEXTS = 300  # of each column in each chunk


class FlagCounts:
    """The flags of all chunks that `model` has read."""

    def __init__(self, model: StoredModel) -> None:
        self._model = model
        self.rows = 0
        self.flagged_rows = 0
        self._counts = np.zeros((len(Flag), len(model.columns)), dtype=int)
        self._blanks = np.zeros(len(model.columns), dtype=int)
        self._values = {j: np.empty(0) for j in model.used if not model.columns[j].nominal}

    def add(self, read: ParsedInput) -> None:
        self.rows += len(read.flags)
        self.flagged_rows += int(read.flags.any(axis=1).sum())
        self._counts += [read.count(flag) for flag in Flag]
        self._blanks += np.isnan(read.coded).sum(axis=0)
        for j, kept in self._values.items():
            if len(kept) < _SAMPLE:
                values = read.coded[:: len(read.coded) // _SAMPLE + 1, j]
                self._values[j] = np.concatenate([kept, values[np.abs(values) > 0]])

    def flags(self) -> list[tuple[str, int]]:
        """Such as ("age: unreadable", 12), the commonest first."""
        found = [
            (f"{self._model.columns[j].name}: {Flag(flag).words}", int(self._counts[flag, j]))
            for flag, j in np.argwhere(self._counts).tolist()
            if flag != Flag.NONE
        ]
        return sorted(found, key=lambda item: -item[1])

    def mismatches(self) -> list[str]:
        """A sentence for each column whose trouble is no matter of a few rows."""
        found = ((self._model.columns[j].name, self._mismatch(j)) for j in self._model.used)
        return [f"'{name}' {trouble}" for name, trouble in found if trouble]

    def _mismatch(self, j: int) -> str | None:
        seen = self._model.seen[j] if self._model.seen else TrainingRange(blanks=1.0)
        if ratio := _scale_ratio(self._values.get(j, np.empty(0)), seen):
            return _other_scale(ratio, seen, self._values[j])
        flag = Flag(1 + int(self._counts[1:, j].argmax()))
        count = self._counts[flag, j]
        if count and count >= max(_COMMON * self.rows, min(_LEAST_COMMON_ROWS, self.rows)):
            return _common_flag(flag, f"{count:,} of {self.rows:,} rows", seen)
        if self.rows >= 20 and self._blanks[j] >= 0.9 * self.rows and seen.blanks < 0.4:
            return (
                f"is blank in {self._blanks[j]:,} of {self.rows:,} rows, against {seen.blanks:.0%} in training. "
                "Check that it was not lost in an export or a join."
            )
        return None


def _scale_ratio(values: np.ndarray, seen: TrainingRange) -> float | None:
    """The median size over that in training, if it is off by orders of magnitude. Each value may still be in range."""
    if len(values) < _LEAST_SAMPLE or not seen.sizes:
        return None
    lower, middle, upper = seen.sizes
    size = float(np.median(np.abs(values)))
    is_off = size < min(lower / 10, middle / _OTHER_SCALE) or size > max(upper * 10, middle * _OTHER_SCALE)
    return size / middle if is_off else None


def _other_scale(ratio: float, seen: TrainingRange, values: np.ndarray) -> str:
    distinct, counts = np.unique(values, return_counts=True)
    if counts.max() > 0.8 * len(values):
        return (
            f"is mostly {distinct[counts.argmax()]:.10g}, but in training it ranged from {seen.smallest:g} to "
            f"{seen.largest:g}. If that is a code for missing values, make it blank."
        )
    factor = max(ratio, 1 / ratio)
    cause = "percentages and fractions mixed up" if factor < 300 else "thousands, or the decimal mark (data.decimal)"
    return (
        f"is typically {factor:,.0f} times {'larger' if ratio > 1 else 'smaller'} than in training. "
        f"Check its unit. The usual cause is {cause}."
    )


def _common_flag(flag: Flag, share: str, seen: TrainingRange) -> str:
    if flag == Flag.UNEXPECTED_BLANK:
        return (
            f"is blank in {share}, but was never blank in training. Check that it was not lost in an export or a join."
        )
    if flag == Flag.OUT_OF_RANGE:
        return (
            f"is far outside its training range ({seen.smallest:g} to {seen.largest:g}) in {share}. "
            "Check its unit, and whether it holds a code for missing values."
        )
    if flag == Flag.UNSEEN_LEVEL:
        return f"has a category not seen in training in {share}. Check whether it is new, or only spelled differently."
    return f"is not a number in {share}. Check for new words for missing values, and for shifted columns."


def refuse_doubtful_marks(model: StoredModel, rows: pd.DataFrame) -> None:
    """A text such as 5,998 is read with the training file's decimal mark. Refuse rows that seem to use the other."""
    readings = {}
    for j in model.used:
        column = model.columns[j]
        cells = rows[find_column(column.input_name, rows.columns)]
        if not column.nominal and not pd.api.types.is_numeric_dtype(cells):
            texts = [
                value for value in cells.iloc[:: len(cells) // _JUDGED_TEXTS + 1].tolist() if isinstance(value, str)
            ]
            readings[j] = _BothWays(texts, column)
    shown_by_file = {one.shown_mark for one in readings.values()} - {None}
    for j, one in readings.items():
        column = model.columns[j]
        if not one.either.any() or one.shown_mark == column.decimal:
            continue
        other = OTHER_MARK[column.decimal]
        if one.shown_mark or shown_by_file == {other} or (model.seen and one.other_fits_better(model.seen[j])):
            first = one.either.argmax()
            raise UserError(
                f"In '{column.name}', '{one.texts[first].strip()}' would be read as {one.own[first]:g}, "
                f"as in training, but seems to mean {one.other[first]:g}. Name this file's decimal mark "
                f"with data.decimal={other} or data.decimal={column.decimal}"
            )


class _BothWays:
    """Texts as read with a column's own decimal mark, and with the other."""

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

    def other_fits_better(self, seen: TrainingRange) -> bool:
        """For most texts that both marks read. The two readings are 1,000 times apart."""
        if not seen.sizes:
            return False
        own, other = self.own[self.either], self.other[self.either]
        nearer = np.abs(np.log(np.abs(other) / seen.sizes[1])) < np.abs(np.log(np.abs(own) / seen.sizes[1]))
        if seen.whole:
            better = (other == np.rint(other)) & (own != np.rint(own)) & ~seen.out_of_range(other)
        else:
            large_but_known = (np.abs(own) > np.abs(other)) & (own >= seen.smallest) & (own <= seen.largest)
            better = nearer & ~large_but_known
        return bool((better | (nearer & seen.out_of_range(own))).mean() > 0.5)
