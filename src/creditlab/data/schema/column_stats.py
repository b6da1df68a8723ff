"""A summary of a column's values, from which its kind is inferred."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np
import pandas as pd

from ...errors import UserError
from ...scoring.columns import plain_values
from ...scoring.values import level_key, read_numbers, tidy
from .decimals import reads_as_number

_BLANK_MARKS = ("", "?", "-", "--", "\N{EN DASH}", "\N{EM DASH}", ".")
_NULL_WORDS = ("na", "n/a", "n.a.", "nan", "null", "<na>", "\\n")
_SPREADSHEET_ERRORS = ("#n/a", "#null!", "#div/0!", "#value!", "#ref!", "#num!")
USUAL_MISSING = _BLANK_MARKS + _NULL_WORDS + _SPREADSHEET_ERRORS
# Among numbers these can only mean missing; among words they may be real categories.
MISSING_AMONG_NUMBERS = ("none", "missing", "unknown", "nil", "n/d", "nd")
MOSTLY = 0.9
COMMON = 0.01  # of the rows

_SAMPLE = 2_000  # distinct values from which a kind is inferred
_COMMONEST = 50  # distinct values that are always in the sample
_KEYED = 200  # up to so many distinct values, two spellings of one number count once
_FEW_NUMBERS = 10  # up to so many different ones may be codes
_MOST_WORDS = 8
_LEAST_WORD_ROWS = 5
_MISSING_CODE = re.compile(r"\.[a-z_]|missing: .*")  # the missing codes of SAS, Stata and SPSS, as we read them


@dataclass(frozen=True)
class ColumnStats:
    """A column's distinct values, leaving out those that mean missing."""

    name: str
    rows: int
    filled: int  # rows that are not missing
    distinct: int
    sample: list[object]  # of the distinct values, commonest first
    counts: np.ndarray  # (sample,) the rows that each stands for
    is_number: np.ndarray  # (sample,) with either decimal mark
    with_point: np.ndarray  # (sample,) each as a number whose mark is the point, or NaN
    missing: list[str]  # the values that mean missing in this column, normalised by `level_key`
    declared_nominal: bool  # by the file or the frame

    def share(self, holds: Sequence[bool] | np.ndarray) -> float:
        """Return the share of filled rows for which a condition holds, given one flag for each sampled value."""
        return float(self.counts @ np.array(holds, dtype=float) / max(self.counts.sum(), 1))

    @cached_property
    def numbers(self) -> list[object]:
        """The sampled values that are numbers, as they are written."""
        return list(compress(self.sample, self.is_number.tolist()))

    def read(self, decimal: str) -> np.ndarray:
        """Return `numbers` as read with this decimal mark, and NaN where only the other mark can read one."""
        return self.with_point[self.is_number] if decimal == "." else read_numbers(self.numbers, decimal)


def summarise_column(cells: pd.Series, missing: Collection[str], not_missing: Collection[str] = ()) -> ColumnStats:
    """Summarise a column without reading every cell's text.

    1. Count the distinct values. Take the commonest, and an even sample of the rest that stands for all their rows.
    2. Decide which values mean missing: the usual ones and `missing`, less `not_missing`.
    3. Take those out of the sample and the counts. Values outside the sample count as filled and distinct.
    """
    try:
        counts = cells.value_counts()
    except (TypeError, NotImplementedError):
        raise UserError(f"'{cells.name}' holds lists or objects. Leave it out with data.drop.") from None
    all_rows = counts.to_numpy(int)
    distinct = int((all_rows > 0).sum())  # unused categories come last
    spread = np.linspace(0, distinct - 1, min(distinct, _SAMPLE)).astype(int)
    picked = np.arange(distinct) if distinct <= _SAMPLE else np.union1d(np.arange(_COMMONEST), spread)
    rows = all_rows[picked].astype(float)
    if len(picked) < distinct:
        rows[_COMMONEST:] *= all_rows[_COMMONEST:].sum() / rows[_COMMONEST:].sum()

    values = plain_values(counts.index if len(picked) == len(counts) else counts.index[picked])
    with_point = read_numbers(values, ".")
    is_number = ~np.isnan(with_point)
    is_number[~is_number] = [reads_as_number(value) for value in compress(values, ~is_number)]
    is_number[[i for i in np.flatnonzero((with_point == 0) | (with_point == 1)) if isinstance(values[i], bool)]] = False
    # Among many numbers, a key is worth its cost only for one that may be a code for missing.
    keyed = np.isnan(with_point) | np.isin(with_point, read_numbers(list(missing), ".")) | (distinct <= _KEYED)
    keys = [level_key(value) if wanted else value for value, wanted in zip(values, keyed.tolist(), strict=True)]
    missing_keys = _missing_keys(keys, is_number, missing) - set(map(level_key, not_missing))
    known = np.array([key not in missing_keys for key in keys], dtype=bool)
    return ColumnStats(
        name=str(cells.name),
        rows=len(cells),
        filled=int(all_rows.sum() - all_rows[picked][~known].sum()),
        distinct=distinct - len(picked) + len(set(keys) - missing_keys),
        sample=list(compress(values, known.tolist())),
        counts=rows[known],
        is_number=is_number[known],
        with_point=with_point[known],
        missing=sorted(missing_keys),
        declared_nominal=isinstance(cells.dtype, pd.CategoricalDtype),
    )


def _missing_keys(keys: list[object], is_number: np.ndarray, missing: Collection[str]) -> set[str]:
    """Return the normalised values that mean missing in a column with these values."""
    codes = {*USUAL_MISSING, *map(level_key, missing)}
    if "+" in keys:
        codes.discard("-")  # beside a plus, a minus is a category
    not_others = {*codes, *MISSING_AMONG_NUMBERS}
    others = is_number[[key not in not_others for key in keys]]
    if len(others) and others.mean() >= MOSTLY:
        codes.update(MISSING_AMONG_NUMBERS)
    return codes


def words_among_numbers(stats: ColumnStats) -> dict[str, float]:
    """Return the special values of a numeric column, such as "No hit" or SAS's .A, with their shares of the rows."""
    rows: dict[str, float] = {}
    shown: dict[str, str] = {}
    for i in np.flatnonzero(~stats.is_number):
        key = level_key(stats.sample[i])
        shown.setdefault(key, tidy(str(stats.sample[i])))
        rows[key] = rows.get(key, 0) + stats.counts[i]
    words = [key for key in rows if _MISSING_CODE.fullmatch(key)]
    if stats.is_number.sum() > _FEW_NUMBERS:
        least = max(COMMON * stats.rows, _LEAST_WORD_ROWS)
        common = [key for key in rows if rows[key] >= least and key not in words and _is_phrase(key)]
        words += common if len(common) <= _MOST_WORDS else []
    return {shown[key]: rows[key] / stats.rows for key in sorted(words)}


def _is_phrase(key: str) -> bool:
    """Return whether a text is a word or phrase. A single letter, or a text with digits, is more likely a code."""
    return len(key) > 1 and not any(character.isdigit() for character in key)


def holds_numbers(stats: ColumnStats) -> bool:
    """Return whether a column is numeric, apart from special values and a few errors."""
    if stats.declared_nominal or not stats.is_number.any():
        return False
    if stats.is_number.all():
        return True
    words = sum(words_among_numbers(stats).values()) * stats.rows / stats.counts.sum()
    # Among a few codes, such as 0, 1, 2 and 3+, the one that is not a number is a category, not an error.
    least_share = MOSTLY if stats.is_number.sum() > _FEW_NUMBERS else 0.99
    return stats.share(stats.is_number) >= least_share * (1 - words)
