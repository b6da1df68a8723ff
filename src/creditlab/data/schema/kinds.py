"""What kind of thing each column holds."""

import datetime
import re
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ...errors import listing
from ...scoring.values import level_key, tidy
from .categories import learn_levels
from .column_stats import MOSTLY, USUAL_MISSING, ColumnStats, words_among_numbers
from .dates import is_compact_date, is_date

__all__ = ["USED", "USUAL_MISSING", "ColumnKind", "Kind", "Role", "infer_kind", "learn_levels"]

Role = Literal["target", "event time", "id", "group", "time", "weight", "benchmark", "protected", "loss rate", "margin"]
ColumnKind = Literal["number", "nominal", "constant", "identifier", "date", "free text", "dropped"] | Role
USED: tuple[ColumnKind, ...] = ("number", "nominal")  # the kinds that models see

_ID_NAME = re.compile(
    r"(?:^|[^A-Za-z])(?i:id|key|uuid|index)$|^(?i:id)[^A-Za-z]|[a-z]I[Dd]$|^Unnamed: \d+$"
    r"|(?i:^(?:customer|client|account|loan|row|member)[ _]?(?:id|no|nr|number)$)"
)
_LONG_CODE_NAME = re.compile(
    r"(?i)(?:^|[^a-z])(?:no|nr|num|ref|ssn|customer|client|account|acct|card|contract)$"
    r"|(?:number|code|phone|mobile|reference)$"
)
_DATES_EXPIRE = "raw dates do not generalise to new rows"


@dataclass(frozen=True)
class Kind:
    """What the column `name` holds."""

    name: str
    kind: ColumnKind
    reason: str = ""  # why it got this kind


def infer_kind(cells: ColumnStats, decimal: str | None) -> Kind:
    """`decimal` is the column's mark if it holds numbers."""
    if cells.filled == 0:
        return Kind(cells.name, "constant", "it is empty")
    if cells.distinct == 1 and cells.filled == cells.rows:
        return Kind(cells.name, "constant", "every row has the same value")
    return _kind_of_numbers(cells, decimal) if decimal else _kind_of_texts(cells)


def _kind_of_numbers(cells: ColumnStats, decimal: str) -> Kind:
    name = cells.name
    if isinstance(cells.numbers[0], datetime.timedelta):
        return Kind(name, "number", "durations, read as days")
    numbers = cells.read(decimal)
    numbers = numbers[~np.isnan(numbers)]
    if len(numbers) and (numbers == np.rint(numbers)).all():
        # By distinct values, so that one common amount, such as 200,005, makes no date.
        if (
            len(numbers) > 1
            and np.median(numbers) > 1e5
            and np.mean(list(map(is_compact_date, cells.numbers))) >= MOSTLY
        ):
            return Kind(name, "date", f"values such as {level_key(cells.numbers[0])} are dates, and {_DATES_EXPIRE}")
        if _numbers_identify(cells, numbers):
            return Kind(name, "identifier", "row or customer numbers")
        if code := _code_with_leading_zero(cells):
            if _hardly_repeats(cells):
                return Kind(name, "identifier", f"codes such as {code}, which rarely repeat")
            return Kind(name, "nominal", f"codes with leading zeros, such as {code}")
    if words := words_among_numbers(cells):
        return Kind(name, "number", f"numbers, with special values such as {listing(map(repr, words), 3)}")
    if cells.is_number.all():
        return Kind(name, "number", "every value is a number")
    return Kind(name, "number", "nearly every value is a number")


def _kind_of_texts(cells: ColumnStats) -> Kind:
    name = cells.name
    if cells.share([is_date(value) for value in cells.sample]) >= MOSTLY:
        return Kind(name, "date", _DATES_EXPIRE)
    texts = [tidy(str(value)) for value in cells.sample]
    varied = cells.distinct > 20 and cells.distinct > 0.1 * cells.filled
    sentences = np.mean([len(text) for text in texts]) > 50
    if _hardly_repeats(cells) or (varied and (sentences or _ID_NAME.search(name))):
        if np.mean([" " in text for text in texts]) > 0.3:
            return Kind(name, "free text", "text that rarely repeats")
        return Kind(name, "identifier", "values that rarely repeat")
    if cells.declared_nominal:
        return Kind(name, "nominal", "the data marks it as categorical")
    if cells.is_number.any():
        return Kind(name, "nominal", f"numbers mixed with text such as '{texts[cells.is_number.argmin()]}'")
    return Kind(name, "nominal", "text with few distinct values")


def _hardly_repeats(cells: ColumnStats) -> bool:
    return cells.distinct > 20 and cells.distinct > 0.5 * cells.filled


def _numbers_identify(cells: ColumnStats, numbers: np.ndarray) -> bool:
    """Whether whole numbers are labels: varied under an id's name, a counter, or long codes."""
    varied = cells.distinct / cells.filled
    if cells.distinct < 10:
        return False
    if _ID_NAME.search(cells.name):
        return varied > (0.9 if cells.name.lower().endswith("index") else 0.1)
    if cells.distinct == cells.rows and np.ptp(numbers) < 1.2 * cells.rows:
        return True
    digits = len(str(int(numbers.max())))
    if varied < MOSTLY or numbers.min() < max(1e7, 10.0 ** (digits - 1)):
        return False
    # Amounts in some currencies are as long, so length alone tells only from 12 digits.
    share_a_prefix = np.ptp(numbers) < 0.05 * numbers.min()
    return bool(digits >= 12 or share_a_prefix or _LONG_CODE_NAME.search(cells.name))


def _code_with_leading_zero(cells: ColumnStats) -> str | None:
    """An example, if the column holds such codes and not amounts that are padded to a fixed width."""
    texts = [str(value).strip() for value in cells.numbers]
    padded = [text for text in texts if len(text) > 1 and text.startswith("0")]
    if not padded or not all(text.isdigit() for text in texts):
        return None
    padded_amounts = len(padded[0]) > 5 and len(padded) >= MOSTLY * len(texts)
    a_slip = len(set(map(len, texts))) > 1 and len(padded) < 0.05 * len(texts)
    return None if padded_amounts or a_slip else padded[0]
