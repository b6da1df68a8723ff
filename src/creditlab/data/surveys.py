"""A column's values in brief, from which its kind is judged."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..errors import UserError
from ..scoring.columns import plain_values
from ..scoring.values import level_key, tidy
from .decimals import reads_as_number

_BLANK_MARKS = ("", "?", "-", "--", "\N{EN DASH}", "\N{EM DASH}", ".")
_NULL_WORDS = ("na", "n/a", "n.a.", "nan", "null", "<na>", "\\n")
_SPREADSHEET_ERRORS = ("#n/a", "#null!", "#div/0!", "#value!", "#ref!", "#num!")
USUAL_MISSING = _BLANK_MARKS + _NULL_WORDS + _SPREADSHEET_ERRORS
# Among numbers these can only mean missing; among words they may be real levels.
MISSING_AMONG_NUMBERS = ("none", "missing", "unknown", "nil", "n/d", "nd")
MOSTLY = 0.9
COMMON = 0.01  # of the rows

_SAMPLE = 2_000  # distinct values that a kind is judged on
_COMMONEST = 50  # distinct values that are always in the sample
_FEW_NUMBERS = 10  # up to so many different ones may be codes
_MOST_WORDS = 8
_LEAST_WORD_ROWS = 5
_MISSING_CODE = re.compile(r"\.[a-z_]|missing: .*")  # of SAS and Stata, and as SPSS's are read


@dataclass(frozen=True)
class Cells:
    """A column's distinct values, leaving out those that mean missing."""

    name: str
    rows: int
    filled: int  # rows that are not missing
    distinct: int
    sample: list[object]  # of the distinct values, commonest first
    counts: np.ndarray  # (sample,) the rows that each stands for
    is_number: np.ndarray  # (sample,)
    missing: list[str]  # the level keys that mean missing in this column
    declared_nominal: bool  # by the file or the frame

    def share(self, holds: Sequence[bool] | np.ndarray) -> float:
        """The share of filled rows for which something holds, given one flag for each sampled value."""
        return float(self.counts @ np.array(holds, dtype=float) / max(self.counts.sum(), 1))

    @property
    def numbers(self) -> list[object]:
        return [self.sample[i] for i in np.flatnonzero(self.is_number)]


def survey(cells: pd.Series, missing: Collection[str], not_missing: Collection[str] = ()) -> Cells:
    """Summarise a column without reading every cell's text.

    1. Count the distinct values. Take the commonest, and an even sample of the rest that stands for all their rows.
    2. Settle which values mean missing: the usual ones and `missing`, less `not_missing`.
    3. Take those out of the sample and the counts. Values outside the sample count as filled and distinct.
    """
    try:
        counts = cells.value_counts()
    except (TypeError, NotImplementedError):
        raise UserError(f"'{cells.name}' holds lists or objects. Leave it out with data.drop.") from None
    counts = counts[counts > 0]
    spread = np.linspace(0, len(counts) - 1, min(len(counts), _SAMPLE)).astype(int)
    picked = counts.iloc[np.union1d(np.arange(min(len(counts), _COMMONEST)), spread)]
    rows = picked.to_numpy(float, copy=True)
    if len(picked) < len(counts):
        rows[_COMMONEST:] *= counts.iloc[_COMMONEST:].sum() / rows[_COMMONEST:].sum()

    values = plain_values(picked.index)
    keys = [level_key(value) for value in values]
    is_number = np.array([reads_as_number(value) and not isinstance(value, bool) for value in values], dtype=bool)
    missing_keys = _missing_keys(keys, is_number, missing) - set(map(level_key, not_missing))
    known = np.array([key not in missing_keys for key in keys], dtype=bool)
    return Cells(
        name=str(cells.name),
        rows=len(cells),
        filled=int(counts.sum() - picked.to_numpy()[~known].sum()),
        distinct=len(counts) - len(picked) + len(set(keys) - missing_keys),
        sample=[values[i] for i in np.flatnonzero(known)],
        counts=rows[known],
        is_number=is_number[known],
        missing=sorted(missing_keys),
        declared_nominal=isinstance(cells.dtype, pd.CategoricalDtype),
    )


def _missing_keys(keys: list[str], is_number: np.ndarray, missing: Collection[str]) -> set[str]:
    """The level keys that mean missing in a column with these values."""
    codes = {*USUAL_MISSING, *map(level_key, missing)}
    if "+" in keys:
        codes.discard("-")  # beside a plus, a minus is a level
    others = is_number[[key not in codes and key not in MISSING_AMONG_NUMBERS for key in keys]]
    if len(others) and others.mean() >= MOSTLY:
        codes.update(MISSING_AMONG_NUMBERS)
    return codes


def words_among_numbers(cells: Cells) -> dict[str, float]:
    """The texts that say why there is no number, such as "No hit" or SAS's .A, each with its share of the rows."""
    rows: dict[str, float] = {}
    shown: dict[str, str] = {}
    for i in np.flatnonzero(~cells.is_number):
        key = level_key(cells.sample[i])
        shown.setdefault(key, tidy(str(cells.sample[i])))
        rows[key] = rows.get(key, 0) + cells.counts[i]
    words = [key for key in rows if _MISSING_CODE.fullmatch(key)]
    if cells.is_number.sum() > _FEW_NUMBERS:
        least = max(COMMON * cells.rows, _LEAST_WORD_ROWS)
        common = [key for key in rows if rows[key] >= least and key not in words and _is_phrase(key)]
        words += common if len(common) <= _MOST_WORDS else []
    return {shown[key]: rows[key] / cells.rows for key in sorted(words)}


def _is_phrase(key: str) -> bool:
    """A single letter or a text with digits is more likely one code among others."""
    return len(key) > 1 and not any(character.isdigit() for character in key)


def holds_numbers(cells: Cells) -> bool:
    if cells.declared_nominal or not cells.is_number.any():
        return False
    if cells.is_number.all():
        return True
    words = sum(words_among_numbers(cells).values()) * cells.rows / cells.counts.sum()
    # Among a few codes, such as 0, 1, 2 and 3+, the one that is no number is a level and no slip.
    least_share = MOSTLY if cells.is_number.sum() > _FEW_NUMBERS else 0.99
    return cells.share(cells.is_number) >= least_share * (1 - words)
