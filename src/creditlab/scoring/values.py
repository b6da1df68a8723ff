"""How one cell becomes a number or a category, in training and in scoring alike."""

import datetime
import math
import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import cast

import numpy as np
import pandas as pd

OTHER_MARK = {".": ",", ",": "."}
TRUTH_WORDS = {"true": "1", "false": "0"}
_DAY = datetime.timedelta(days=1)
_DURATION = re.compile(r"-?\d+ days?(?:,? \+?\d\d?:\d\d:[\d.]+)?|\d\d?:\d\d:[\d.]+|P-?\d+D(?:T[\d.HMS]+)?")
_CURRENCY = r"(?:[A-Z]{0,2}[$€£¥₹₩₽₺]|EUR|USD|GBP|BRL|CHF|CAD|AUD|PLN|SEK|NOK|DKK|zł|kr\.?)"
_DRESSING = re.compile(rf"^([-+]?)\s*{_CURRENCY}\s*|\s*(?:{_CURRENCY}|%)$")
_INVISIBLE = re.compile("[\0\N{ZERO WIDTH SPACE}\N{BYTE ORDER MARK}]")
_PLAIN_NUMBER = re.compile(r"([-+]?)0*([0-9]+)(?:\.([0-9]*?)0*)?")


def _number_pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    grouped = rf"[1-9][0-9]{{0,2}}(?:[{thousands}\s'\u2019][0-9]{{2,3}})*[{thousands}\s'\u2019][0-9]{{3}}"
    return re.compile(rf"([-+]?)({grouped}|[0-9]*)(?:[{decimal}]([0-9]*))?([eE][-+]?[0-9]+)?")


_NUMBER = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}


@dataclass(frozen=True)
class PercentCell:
    """A workbook's number that is shown as a percent. As text it is what the workbook shows."""

    fraction: float

    def __str__(self) -> str:
        return f"{100 * self.fraction:.15g}%"


def is_percent(value: object) -> bool:
    if isinstance(value, str):
        return "%" in value or "\N{FULLWIDTH PERCENT SIGN}" in value
    # A model's own copy of this package has another class of that name.
    return type(value).__name__ == PercentCell.__name__


def percent_positions(values: Sequence[object]) -> list[int]:
    """Return the positions of the percentages among `values`. Texts without any are ruled out in one search."""
    with suppress(TypeError):
        if not is_percent("".join(cast(Sequence[str], values))):
            return []
    return [position for position, value in enumerate(values) if is_percent(value)]


def as_fraction(percent: float) -> float:
    """Convert a percentage to a fraction. 71.7 gives exactly 0.717, which division alone does not."""
    return float(f"{percent / 100:.15g}")


def tidy(text: str) -> str:
    """Return `text` without stray spaces, and with accents in one spelling."""
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).split())


def name_key(name: object) -> str:
    """Return the form that all spellings of a column name have in common."""
    text = str(name)
    if text.isascii() and "\0" not in text:  # the same, five times as fast
        return " ".join(text.split()).lower()
    return tidy(unicodedata.normalize("NFKC", text)).casefold()


def level_key(value: object) -> str:
    """Return the form that all spellings of a category share: `Yes ` and `yes`; `1`, `01` and the float 1.0."""
    key = name_key(value)
    if number := _PLAIN_NUMBER.fullmatch(key):
        sign, whole, fraction = number.groups()
        return sign.strip("+") + whole + (f".{fraction}" if fraction else "")
    return key


def read_number(value: object, decimal: str) -> float:
    """Return the finite number that `value` spells with this decimal mark, or NaN. A duration counts in days."""
    if isinstance(value, str):
        try:
            number = float(value) if decimal == "." and "_" not in value else _read_dressed(value, decimal)
        except ValueError:
            number = _read_dressed(value, decimal)
    elif isinstance(value, float) or (type(value) is int and abs(value) < 2**63):
        number = float(value)
    elif isinstance(value, datetime.timedelta):
        number = value / _DAY
    elif isinstance(value, bool | np.bool_):
        number = float(value)
    else:
        # Decimals, singles and the like print with a point, whatever the training file used.
        return read_number(str(value), ".")
    return number if math.isfinite(number) else math.nan


def read_numbers(values: Sequence[object], decimal: str) -> np.ndarray:
    """Apply `read_number` to each value."""
    numbers = plain_numbers(values) if decimal == "." else None
    if numbers is None:
        return np.array([read_number(value, decimal) for value in values], dtype=float)
    return np.where(np.isinf(numbers), np.nan, numbers)


def plain_numbers(values: Sequence[object]) -> np.ndarray | None:
    """Convert texts that are all plainly written numbers, the usual case, in one step. Otherwise return None."""
    texts = cast(Sequence[str], values)
    try:
        return None if "_" in "".join(texts) else np.array(list(map(float, texts)))
    except (TypeError, ValueError):
        return None


def read_duration(text: str) -> float:
    """Return the days in a duration as Python, pandas or JSON writes it, or NaN."""
    return pd.to_timedelta(text, errors="coerce") / _DAY if _DURATION.fullmatch(text) else math.nan


def _read_dressed(text: str, decimal: str) -> float:
    if not text.isascii():
        text = tidy(unicodedata.normalize("NFKC", text)).replace("\N{MINUS SIGN}", "-")
    text = text.strip()
    if text[:1] == "(" and text[-1:] == ")":
        text = "-" + text[1:-1]
    elif text[-1:] == "-":
        text = "-" + text[:-1]
    parts = _NUMBER[decimal].fullmatch(text) or _NUMBER[decimal].fullmatch(_DRESSING.sub(r"\1", text))
    if not parts or not (parts[2] or parts[3]):
        return math.nan
    whole = parts[2] if parts[2].isdigit() else re.sub(r"\D", "", parts[2])
    return float(f"{parts[1]}{whole or 0}.{parts[3] or 0}{parts[4] or ''}")
