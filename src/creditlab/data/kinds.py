"""What kind of thing each column holds."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from ..errors import UserError
from ..scoring.columns import Column
from ..scoring.values import level_key, read_number, tidy
from .dates import is_date
from .decimals import reads_as_number
from .limits import MAX_LEVELS, refuse_past

Role = Literal["target", "event time", "id", "group", "time"]
ColumnKind = Literal["number", "nominal", "constant", "identifier", "date", "free text", "dropped"] | Role

_BLANK_MARKS = ("", "?", "-", "--", "\N{EN DASH}", "\N{EM DASH}", ".")
_NULL_WORDS = ("na", "n/a", "n.a.", "nan", "null", "<na>", "\\n")
_SPREADSHEET_ERRORS = ("#n/a", "#null!", "#div/0!", "#value!", "#ref!", "#num!")
USUAL_MISSING = _BLANK_MARKS + _NULL_WORDS + _SPREADSHEET_ERRORS
# Among numbers these can only mean missing; among words they may be real levels.
MISSING_AMONG_NUMBERS = ("none", "missing", "unknown", "nil", "n/d", "nd")
USED: tuple[ColumnKind, ...] = ("number", "nominal")  # the kinds that models see

_SAMPLE = 2_000  # distinct values that a kind is judged on
_COMMONEST = 50  # distinct values that are always in the sample
_MOSTLY = 0.9
_ID_NAME = re.compile(
    r"(?:^|[^A-Za-z])(?i:id|key|uuid|index)$|^(?i:id)[^A-Za-z]|[a-z]I[Dd]$|^Unnamed: \d+$"
    r"|(?i:^(?:customer|client|account|loan|row|member)[ _]?(?:id|no|nr|number)$)"
)


@dataclass(frozen=True)
class Cells:
    """A column's distinct values, leaving out those that mean missing."""

    name: str
    rows: int
    filled: int  # rows that are not missing
    distinct: int
    sample: list[object]  # of the distinct values, commonest first
    counts: np.ndarray  # (sample,) the rows that hold each
    missing: list[str]  # the level keys that mean missing in this column
    declared_nominal: bool  # by the file or the frame

    def share(self, holds: Sequence[bool]) -> float:
        """The share of rows for which something holds, given one flag for each sampled value."""
        return float(self.counts @ np.array(holds, dtype=float) / max(self.counts.sum(), 1))


@dataclass(frozen=True)
class Kind:
    """What the column `name` holds."""

    name: str
    kind: ColumnKind
    reason: str = ""  # why it is left out


def survey(cells: pd.Series, missing: Collection[str], not_missing: Collection[str] = ()) -> Cells:
    """Summarise a column without reading every cell's text.

    1. Count the distinct values, and sample them.
    2. Settle which values mean missing: the usual ones and `missing`, less `not_missing`.
    3. Take those out of the sample and the counts. Values outside the sample count as filled and distinct.
    """
    try:
        counts = cells.value_counts()
    except TypeError:
        raise UserError(f"'{cells.name}' holds lists or objects. Leave it out with data.drop.") from None
    counts = counts[counts > 0]
    # The commonest values, then an even spread of the rest.
    spread = np.linspace(0, len(counts) - 1, min(len(counts), _SAMPLE)).astype(int)
    picked = counts.iloc[np.union1d(np.arange(min(len(counts), _COMMONEST)), spread)]
    values = np.asarray(picked.index, dtype=object).tolist()
    keys = [level_key(value) for value in values]
    missing_keys = _missing_keys(values, keys, missing) - set(map(level_key, not_missing))
    known = np.array([key not in missing_keys for key in keys], dtype=bool)
    unsampled = len(counts) - len(picked)
    return Cells(
        name=str(cells.name),
        rows=len(cells),
        filled=int(counts.sum() - picked.to_numpy()[~known].sum()),
        distinct=unsampled + len(set(keys) - missing_keys),
        sample=[value for value, kept in zip(values, known, strict=True) if kept],
        counts=picked.to_numpy()[known],
        missing=sorted(missing_keys),
        declared_nominal=isinstance(cells.dtype, pd.CategoricalDtype),
    )


def _missing_keys(values: list[object], keys: list[str], missing: Collection[str]) -> set[str]:
    """The level keys that mean missing in a column with these values."""
    codes = {*USUAL_MISSING, *map(level_key, missing)}
    if "+" in keys:
        codes.discard("-")  # beside a plus, a minus is a level
    others = [
        value for value, key in zip(values, keys, strict=True) if key not in codes and key not in MISSING_AMONG_NUMBERS
    ]
    if others and np.mean([reads_as_number(value) for value in others]) >= _MOSTLY:
        codes.update(MISSING_AMONG_NUMBERS)
    return codes


def holds_numbers(cells: Cells) -> bool:
    if cells.declared_nominal or not cells.sample:
        return False
    numbers = [reads_as_number(value) and not isinstance(value, bool) for value in cells.sample]
    if all(numbers):
        return True
    # Among a few codes, such as 0, 1, 2 and 3+, the one that is no number is a level and no slip.
    least_share = _MOSTLY if sum(numbers) > 10 else 0.99
    return cells.share(numbers) >= least_share


def infer_kind(cells: Cells, decimal: str | None) -> Kind:
    """`decimal` is the column's mark if it holds numbers."""
    if cells.filled == 0:
        return Kind(cells.name, "constant", "it is empty")
    if cells.distinct == 1 and cells.filled == cells.rows:
        return Kind(cells.name, "constant", "every row has the same value")
    if decimal:
        if _numbers_identify(cells, decimal):
            return Kind(cells.name, "identifier", "it numbers the rows or customers")
        return Kind(cells.name, "number")
    if cells.share([is_date(value) for value in cells.sample]) >= _MOSTLY:
        return Kind(cells.name, "date", "a raw date does not carry over to new rows")
    texts = [tidy(str(value)) for value in cells.sample]
    varied = cells.distinct / cells.filled
    sentences = np.mean([len(text) for text in texts]) > 50 and varied > 0.1
    named_as_id = bool(_ID_NAME.search(cells.name)) and varied > 0.1
    if cells.distinct > 20 and (varied > 0.5 or sentences or named_as_id):
        if np.mean([" " in text for text in texts]) > 0.3:
            return Kind(cells.name, "free text", "its texts hardly repeat")
        return Kind(cells.name, "identifier", "its values hardly repeat")
    return Kind(cells.name, "nominal")


def _numbers_identify(cells: Cells, decimal: str) -> bool:
    """Whether whole numbers are labels: varied under an id's name, or all different and a counter or long codes."""
    numbers = np.array([read_number(value, decimal) for value in cells.sample])
    varied = cells.distinct / cells.filled
    if cells.distinct < 10 or (numbers != np.rint(numbers)).any():
        return False
    if _ID_NAME.search(cells.name):
        return varied > (0.9 if cells.name.lower().endswith("index") else 0.1)
    counts_up = np.ptp(numbers) < 1.2 * cells.rows
    long_codes = numbers.min() >= 1e7 and len(str(int(numbers.min()))) == len(str(int(numbers.max())))
    return cells.distinct == cells.rows and bool(counts_up or long_codes)


def learn_levels(name: str, cells: pd.Series, missing: list[str]) -> Column:
    """A nominal column's levels, each under its commonest spelling."""
    counts = cells.value_counts()
    counts = counts[counts > 0]
    refuse_past(len(counts), MAX_LEVELS, f"levels in '{name}'", "Group them, or leave the column out with data.drop.")
    shown: dict[str, str] = {}
    for value, _ in sorted(counts.items(), key=lambda item: (-item[1], str(item[0]))):
        shown.setdefault(level_key(value), level_key(value) if isinstance(value, float) else tidy(str(value)))
    levels = [shown[key] for key in sorted(shown) if key not in missing]
    spellings = sorted({str(value) for value in counts.index} - set(levels))
    return Column(name, nominal=True, missing=missing, levels=levels, spellings=spellings)
