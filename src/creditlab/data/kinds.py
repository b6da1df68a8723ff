"""What kind of thing each column holds."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..errors import UserError
from ..scoring.columns import Column
from ..scoring.values import level_key, read_number, tidy
from .dates import is_date
from .decimals import reads_as_number
from .limits import MAX_LEVELS, refuse_past

USUAL_MISSING = (
    *("", "?", "-", "--", "\N{EN DASH}", "\N{EM DASH}", ".", "na", "n/a", "n.a.", "nan", "null", "<na>", "\\n"),
    *("#n/a", "#null!", "#div/0!", "#value!", "#ref!", "#num!"),
)
# Among numbers these can only mean missing; among words they may be real levels.
MISSING_AMONG_NUMBERS = ("none", "missing", "unknown", "nil", "n/d", "nd")
USED = ("number", "nominal")

_SAMPLE = 2_000  # distinct values that a kind is judged on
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
    filled: int
    distinct: int
    sample: list[object]
    counts: np.ndarray  # of the sampled values
    missing: list[str]
    declared_nominal: bool

    def share(self, holds: Sequence[bool]) -> float:
        return float(self.counts @ np.array(holds, dtype=float) / max(self.counts.sum(), 1))


@dataclass(frozen=True)
class Kind:
    name: str
    kind: str
    reason: str = ""  # why it is left out


def survey(cells: pd.Series, missing: Collection[str], not_missing: Collection[str] = ()) -> Cells:
    try:
        counts = cells.value_counts()
    except TypeError:
        raise UserError(f"'{cells.name}' holds lists or objects. Leave it out with data.drop.") from None
    counts = counts[counts > 0]
    # The commonest values, then an even spread of the rest.
    spread = np.linspace(0, len(counts) - 1, min(len(counts), _SAMPLE)).astype(int)
    picked = counts.iloc[np.union1d(np.arange(min(len(counts), 50)), spread)]
    values = np.asarray(picked.index, dtype=object).tolist()
    keys = [level_key(value) for value in values]
    codes = {*USUAL_MISSING, *map(level_key, missing)} - ({"-"} if "+" in keys else set())
    others = [
        value for value, key in zip(values, keys, strict=True) if key not in codes and key not in MISSING_AMONG_NUMBERS
    ]
    if others and np.mean([reads_as_number(value) for value in others]) >= _MOSTLY:
        codes |= set(MISSING_AMONG_NUMBERS)
    codes -= set(map(level_key, not_missing))
    known = np.array([key not in codes for key in keys], dtype=bool)
    return Cells(
        str(cells.name),
        len(cells),
        int(counts.sum() - picked.to_numpy()[~known].sum()),
        len(counts) - len(keys) + len({key for key in keys if key not in codes}),
        [value for value, kept in zip(values, known, strict=True) if kept],
        picked.to_numpy()[known],
        sorted(codes),
        isinstance(cells.dtype, pd.CategoricalDtype),
    )


def holds_numbers(cells: Cells) -> bool:
    if cells.declared_nominal or not cells.sample:
        return False
    numbers = [reads_as_number(value) and not isinstance(value, bool) for value in cells.sample]
    # Among a few codes, such as 0, 1, 2 and 3+, the odd one out is a level and no slip.
    return all(numbers) or (cells.share(numbers) >= _MOSTLY and (sum(numbers) > 10 or cells.share(numbers) >= 0.99))


def infer_kind(cells: Cells, decimal: str | None) -> Kind:
    """`decimal` is the column's mark if it holds numbers."""
    if cells.filled == 0:
        return Kind(cells.name, "constant", "it is empty")
    if cells.distinct == 1 and cells.filled == cells.rows:
        return Kind(cells.name, "constant", "every row has the same value")
    if decimal:
        return (
            Kind(cells.name, "identifier", "it numbers the rows or customers")
            if _numbers_identify(cells, decimal)
            else Kind(cells.name, "number")
        )
    if cells.share([is_date(value) for value in cells.sample]) >= _MOSTLY:
        return Kind(cells.name, "date", "a raw date does not carry over to new rows")
    texts = [tidy(str(value)) for value in cells.sample]
    varied = cells.distinct / cells.filled
    sentences = np.mean([len(text) for text in texts]) > 50 and varied > 0.1
    if cells.distinct > 20 and (varied > 0.5 or sentences or (_ID_NAME.search(cells.name) and varied > 0.1)):
        if np.mean([" " in text for text in texts]) > 0.3:
            return Kind(cells.name, "free text", "its texts hardly repeat")
        return Kind(cells.name, "identifier", "its values hardly repeat")
    return Kind(cells.name, "nominal")


def _numbers_identify(cells: Cells, decimal: str) -> bool:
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
    return Column(
        name, True, missing, levels=levels, spellings=sorted({str(value) for value in counts.index} - set(levels))
    )
