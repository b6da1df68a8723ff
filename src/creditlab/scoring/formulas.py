"""Evaluating a formula's tree with NumPy. `export/sql/formula_writer.py` writes the same operations as SQL.

A tree is a list: the name of an operation, and then its operands. A leaf is `["column", NAME]`, `["number", 1.5]`,
`["text", "rent"]`, `["date", 20240131]` or `["blank", TYPE]`. Numbers, dates and conditions (1 or 0) are arrays of
floats, with NaN for a blank. Texts are arrays of objects, with None.
"""

import math
import re
from collections.abc import Callable, Iterator, Mapping
from functools import reduce
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from .values import OTHER_MARK, level_key

Tree: TypeAlias = list[Any]
LEAVES = ("column", "number", "text", "date", "blank")
DIGITS = "[0-9]+[.]?[0-9]*"  # the same in every engine's regular expressions
_DIGITS = re.compile(DIGITS)


def nodes(tree: Tree) -> Iterator[Tree]:
    """Yield a tree and all the trees within it."""
    yield tree
    if tree[0] not in LEAVES:
        for operand in tree[1:]:
            yield from nodes(operand)


def columns_in(tree: Tree) -> list[str]:
    return list(dict.fromkeys(node[1] for node in nodes(tree) if node[0] == "column"))


def evaluate(tree: Tree, columns: Mapping[str, np.ndarray], rows: int) -> np.ndarray:
    """Return the formula's value in each row. A result that is too large for a float is blank."""
    with np.errstate(all="ignore"):
        values = np.broadcast_to(_value(tree, columns), rows)
    return values.copy() if values.dtype == object else np.where(np.isfinite(values), values + 0.0, np.nan)


def _value(tree: Tree, columns: Mapping[str, np.ndarray]) -> np.ndarray:
    operation, *operands = tree
    if operation == "column":
        return columns[operands[0]]
    if operation == "blank":
        return np.array([None], dtype=object) if operands[0] == "text" else np.array([np.nan])
    if operation in LEAVES:
        return np.array(operands, dtype=object if operation == "text" else float)
    return _OPERATIONS[operation](*(_value(operand, columns) for operand in operands))


def _each(function: Callable[[str], Any], texts: np.ndarray, blank: Any) -> np.ndarray:
    """Apply a function once to each distinct text."""
    positions, distinct = pd.factorize(texts)
    return np.array([*map(function, distinct), blank], dtype=object if blank is None else float)[positions]


def _comparison(holds: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> Callable[..., np.ndarray]:
    return lambda left, right: np.where(pd.isna(left) | pd.isna(right), np.nan, holds(left, right))


def _among(value: np.ndarray, *listed: np.ndarray) -> np.ndarray:
    return np.where(np.isnan(value), np.nan, np.isin(value, np.concatenate(listed)))


def _text_among(texts: np.ndarray, *listed: np.ndarray) -> np.ndarray:
    keys = {level_key(text[0]) for text in listed}
    return _each(lambda text: level_key(text) in keys, texts, np.nan)


def _same_text(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    return _comparison(np.equal)(_each(level_key, left, None), _each(level_key, right, None))


def _all(*conditions: np.ndarray) -> np.ndarray:
    """Return SQL's AND: false if any is false, and otherwise blank if any is blank."""
    stacked = np.array(np.broadcast_arrays(*conditions))
    return np.where((stacked == 0).any(axis=0), 0.0, stacked.min(axis=0))


def _case(*operands: np.ndarray) -> np.ndarray:
    *pairs, result = operands
    for condition, value in reversed(list(zip(pairs[::2], pairs[1::2], strict=True))):
        result = np.where(condition == 1, value, result)
    return result


def _rounded(value: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Round halves away from zero, by steps that give the same result in every engine."""
    scale = 10.0 ** abs(int(places[0]))
    if places[0] < 0:
        return np.sign(value) * np.floor(np.abs(value) / scale + 0.5) * scale
    return np.sign(value) * np.floor(np.abs(value) * scale + 0.5) / scale


def first_number(text: str, decimal: str) -> float:
    """Return the number that starts at a text's first digit. It is negative if the text starts with a minus."""
    found = _DIGITS.search(text.replace(OTHER_MARK[decimal], "").replace(decimal, "."))
    if not found:
        return math.nan
    return -float(found[0]) if text.startswith("-") else float(found[0])


def _month_count(date: np.ndarray) -> np.ndarray:
    return (date // 10_000 - 1970) * 12 + date // 100 % 100 - 1


def _first_day(months: np.ndarray) -> np.ndarray:
    return np.nan_to_num(months).astype(np.int64).astype("M8[M]").astype("M8[D]").astype(np.int64)


def day_count(date: np.ndarray) -> np.ndarray:
    """Return the days since 1 January 1970."""
    return _first_day(_month_count(date)) + date % 100 - 1


def _months_between(start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """Count whole months. The last day of a month completes one, so from 31 January to 28 February is 1."""
    first, last = np.minimum(start, end), np.maximum(start, end)
    ends_its_month = day_count(last) + 1 == _first_day(_month_count(last) + 1)
    is_short = (last % 100 < first % 100) & ~ends_its_month
    return np.sign(end - start) * (_month_count(last) - _month_count(first) - is_short)


_OPERATIONS: dict[str, Callable[..., np.ndarray]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": lambda above, below: np.where(below == 0, np.nan, above / below),
    "negative": np.negative,
    "=": _comparison(np.equal),
    "<": _comparison(np.less),
    "<=": _comparison(np.less_equal),
    ">": _comparison(np.greater),
    ">=": _comparison(np.greater_equal),
    "in": _among,
    "text_in": _text_among,
    "same_text": _same_text,
    "is_blank": lambda value: pd.isna(value).astype(float),
    "and": _all,
    "or": lambda *conditions: 1 - _all(*(1 - one for one in conditions)),
    "not": lambda condition: 1 - condition,
    "case": _case,
    "coalesce": lambda *values: reduce(lambda first, other: np.where(pd.isna(first), other, first), values),
    "least": lambda *values: reduce(np.minimum, values),
    "greatest": lambda *values: reduce(np.maximum, values),
    "abs": np.abs,
    "ln": lambda value: np.where(value > 0, np.log(value), np.nan),
    "floor": np.floor,
    "round": _rounded,
    "days_between": lambda start, end: day_count(end) - day_count(start),
    "months_between": _months_between,
    "years_between": lambda start, end: np.trunc(_months_between(start, end) / 12),
    "month": lambda date: date // 100 % 100,
    "first_number": lambda texts, decimal: _each(lambda text: first_number(text, decimal[0]), texts, np.nan),
    "length": lambda texts: _each(len, texts, np.nan),
}
