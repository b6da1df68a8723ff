"""The ways in which a column's numbers are written as text, such as $1,200 and 83.70%, learned from real cells."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from ...scoring.columns import Column
from ...scoring.values import OTHER_MARK, TRUTH_WORDS

# The same in every engine's regular expressions, so it has no backslash.
PLAIN_NUMBER = "^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?$"
_PARTS = re.compile(
    r"(?P<prefix>[^0-9]*?(?:kr\.)?)"
    r"(?P<digits>[-+]?[.,]?[0-9](?:[0-9.,]|[\s'\u2019][0-9])*(?:[eE][-+]?[0-9]+)?)"
    r"(?P<suffix>[^0-9]*)"
)
_SEPARATOR = re.compile(r"[\s'\u2019]")
_ONE_DIGIT = str.maketrans("23456789", "11111111")


@dataclass(frozen=True, order=True)
class Affixes:
    """The text before and after a number's digits, and what it does to the number."""

    prefix: str
    suffix: str
    negates: bool
    hundredths: bool  # 83.7% is 0.837


@dataclass(frozen=True)
class NumberForms:
    """What a query must read beyond plain numbers. With any of these, it also reads both marks and thousands."""

    affixes: list[Affixes] = field(default_factory=list)  # the longest first
    separators: list[str] = field(default_factory=list)  # of thousands, other than a point or a comma
    marks: list[str] = field(default_factory=list)  # the decimal marks; none if all numbers are plain
    words: dict[str, float] = field(default_factory=dict)  # true and false


def is_plain(text: str) -> bool:
    return bool(re.fullmatch(PLAIN_NUMBER, text.strip(" ")))


def shape_of(text: str) -> str:
    """Return what all texts of one form have in common."""
    return text.translate(_ONE_DIGIT)


def learn_forms(column: Column, texts: Iterable[str]) -> NumberForms:
    """Return the forms among `texts` that the model reads as numbers. The model itself says what each means."""
    shapes = {shape_of(text).strip(" ") for text in texts}
    dressed = [parts for shape in shapes if not is_plain(shape) and (parts := _parts(column, shape))]
    words = {word: float(value) for word, value in TRUTH_WORDS.items() if word in map(str.lower, shapes)}
    if not dressed and column.decimal == ".":
        return NumberForms(words=words)
    met = {(parts["prefix"].strip(" "), parts["suffix"].strip(" ")) for parts in dressed}
    # Some engines trim more kinds of space. A column with $5 may come to hold -$5, and kr.5 is not half of kr1.
    met |= {(prefix.lstrip(), suffix.rstrip()) for prefix, suffix in met}
    met |= {(start, suffix) for prefix, suffix in met if prefix for start in (f"-{prefix}", f"{prefix}.")}
    affixes = sorted(filter(None, (_affixes(column, *pair) for pair in met - {("", "")})))
    digits = [parts["digits"] for parts in dressed]
    other = OTHER_MARK[column.decimal]
    has_other = any(re.search(f"[^0-9+-][0-9]+[{other}][0-9]*([eE]|$)", text) for text in digits)
    return NumberForms(
        affixes=sorted(affixes, key=lambda one: -len(one.prefix + one.suffix)),
        separators=sorted(set(_SEPARATOR.findall("".join(digits)))),
        marks=[column.decimal, other] if has_other else [column.decimal],
        words=words,
    )


def can_be_learned(column: Column, text: str) -> bool:
    """Return whether a query reads `text` as a number, once `learn_forms` has met it."""
    text = text.strip(" ")
    return bool(is_plain(text) or text.lower() in TRUTH_WORDS or _parts(column, text))


def _parts(column: Column, text: str) -> re.Match[str] | None:
    """Split a text that the model reads as a number, if its digits alone decide which number."""
    parts = _PARTS.fullmatch(text)
    if not parts or np.isnan(_value(column, text)):
        return None
    return parts if _affixes(column, parts["prefix"], parts["suffix"]) else None


def _affixes(column: Column, prefix: str, suffix: str) -> Affixes | None:
    value = _value(column, f"{prefix}1234{column.decimal}5{suffix}")
    if abs(value) not in (1234.5, 12.345):
        return None
    return Affixes(prefix, suffix, negates=value < 0, hundredths=abs(value) == 12.345)


def _value(column: Column, text: str) -> float:
    return float(replace(column, missing=[], labels={}).read(pd.Series([text], dtype=object))[0][0])
