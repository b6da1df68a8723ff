"""Inferring a column's kind: number, category, identifier, date and so on."""

import datetime
import re
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ...errors import listing
from ...scoring.values import level_key, tidy
from .column_names import names_a_customer, names_an_amount
from .column_stats import MOSTLY, ColumnStats, words_among_numbers
from .dates import are_compact_dates, is_date

Role = Literal[
    "target",
    "event time",
    "entry time",
    "id",
    "group",
    "fold",
    "time",
    "weight",
    "benchmark",
    "protected",
    "loss rate",
    "margin",
]
ColumnKind = (
    Literal["number", "nominal", "constant", "identifier", "date", "free text", "dropped", "set by the decision"] | Role
)
USED: tuple[ColumnKind, ...] = ("number", "nominal")  # the kinds that models see

_ID_NAME = re.compile(
    r"(?:^|[^A-Za-z])(?i:id|key|uuid|index)$|^(?i:id)[^A-Za-z]|[a-z]I[Dd]$|^Unnamed: \d+$"
    r"|(?i:^(?:customer|client|account|loan|row|member)[ _]?(?:id|no|nr|number)$)"
)
_LONG_CODE_NAME = re.compile(
    r"(?i)(?:^|[^a-z])(?:no|nr|num|ref|ssn|customer|client|account|acct|card|contract)$"
    r"|(?:number|code|phone|mobile|reference)$"
)
_MOST_ROWS_EACH = 500  # of a customer, on average; a mortgage has 360 months
_WHY_NOT_DATES = "raw dates do not generalise to new rows"


@dataclass(frozen=True)
class Kind:
    """The kind of the column `name`, and the reason for it."""

    name: str
    kind: ColumnKind
    reason: str = ""


def infer_kind(stats: ColumnStats, decimal: str | None) -> Kind:
    """Infer a column's kind from its values. `decimal` is its decimal mark, or None if it is not numeric."""
    if stats.filled == 0:
        return Kind(stats.name, "constant", "it is empty")
    if stats.distinct == 1 and stats.filled == stats.rows:
        return Kind(stats.name, "constant", "every row has the same value")
    if identifies_customers(stats):
        return Kind(stats.name, "identifier", "row or customer numbers")
    return _kind_of_numbers(stats, decimal) if decimal else _kind_of_texts(stats)


def identifies_customers(stats: ColumnStats) -> bool:
    """Return whether a column is named as a customer's or a loan's identifier, and its values could be one."""
    numbers = stats.with_point[stats.is_number]
    if stats.distinct <= 20 or stats.filled > _MOST_ROWS_EACH * stats.distinct or (numbers % 1 > 0).any():
        return False
    return names_a_customer(stats.name, may_be_a_count=len(numbers) > 0 and bool((numbers < 1_000).all()))


def _kind_of_numbers(stats: ColumnStats, decimal: str) -> Kind:
    name = stats.name
    if isinstance(stats.numbers[0], datetime.timedelta):
        return Kind(name, "number", "durations, read as days")
    numbers = stats.read(decimal)
    numbers = numbers[~np.isnan(numbers)]
    if len(numbers) and (numbers == np.rint(numbers)).all():
        # By distinct values, so that one common amount, such as 200,005, is not taken for a date.
        if len(numbers) > 1 and np.median(numbers) > 1e4 and are_compact_dates(stats.numbers).mean() >= MOSTLY:
            return Kind(name, "date", f"values such as {level_key(stats.numbers[0])} are dates, and {_WHY_NOT_DATES}")
        if _numbers_identify(stats, numbers):
            return Kind(name, "identifier", "row or customer numbers")
        if code := _code_with_leading_zero(stats):
            if _rarely_repeats(stats):
                return Kind(name, "identifier", f"codes such as {code}, which rarely repeat")
            return Kind(name, "nominal", f"codes with leading zeros, such as {code}")
    if words := words_among_numbers(stats):
        return Kind(name, "number", f"numbers, with special values such as {listing(map(repr, words), 3)}")
    if stats.is_number.all():
        return Kind(name, "number", "every value is a number")
    return Kind(name, "number", "nearly every value is a number")


def _kind_of_texts(stats: ColumnStats) -> Kind:
    name = stats.name
    if stats.share([is_date(value) for value in stats.sample]) >= MOSTLY:
        return Kind(name, "date", _WHY_NOT_DATES)
    texts = [tidy(str(value)) for value in stats.sample]
    varied = stats.distinct > 20 and stats.distinct > 0.1 * stats.filled
    sentences = np.mean([len(text) for text in texts]) > 50
    if _rarely_repeats(stats) or (varied and (sentences or _ID_NAME.search(name))):
        if np.mean([" " in text for text in texts]) > 0.3:
            return Kind(name, "free text", "text that rarely repeats")
        return Kind(name, "identifier", "values that rarely repeat")
    if stats.declared_nominal:
        return Kind(name, "nominal", "the data marks it as categorical")
    if stats.is_number.any():
        return Kind(name, "nominal", f"numbers mixed with text such as '{texts[stats.is_number.argmin()]}'")
    return Kind(name, "nominal", "text with few distinct values")


def _rarely_repeats(stats: ColumnStats) -> bool:
    return stats.distinct > 20 and stats.distinct > 0.5 * stats.filled


def _numbers_identify(stats: ColumnStats, numbers: np.ndarray) -> bool:
    """Return whether whole numbers are identifiers: varied values under an id's name, a counter, or long codes."""
    varied = stats.distinct / stats.filled
    if stats.distinct < 10:
        return False
    if _ID_NAME.search(stats.name):
        return varied > (0.9 if stats.name.lower().endswith("index") else 0.1)
    if stats.distinct == stats.rows and np.ptp(numbers) < 1.2 * stats.rows:
        return True
    digits = len(str(int(numbers.max())))
    if varied < MOSTLY or numbers.min() < max(1e7, 10.0 ** (digits - 1)):
        return False
    # Amounts in some currencies are as long, so length alone decides only from 12 digits.
    share_a_prefix = np.ptp(numbers) < 0.05 * numbers.min()
    return bool(digits >= 12 or share_a_prefix or _LONG_CODE_NAME.search(stats.name))


def _code_with_leading_zero(stats: ColumnStats) -> str | None:
    """Return an example of a code with a leading zero, or None. Amounts padded to a fixed width are not codes."""
    texts = [str(value).strip() for value in stats.numbers]
    padded = [text for text in texts if len(text) > 1 and text.startswith("0")]
    if not padded or not all(text.isdigit() for text in texts) or names_an_amount(stats.name):
        return None
    if not any(map(int, padded)) and any(len(text) < len(padded[0]) for text in texts if text not in padded):
        return None  # 000 beside 6 and 25 is a way to write zero
    padded_amounts = len(padded[0]) > 5 and len(padded) >= MOSTLY * len(texts)
    is_typing_error = len(set(map(len, texts))) > 1 and len(padded) < 0.05 * len(texts)
    return None if padded_amounts or is_typing_error else padded[0]
