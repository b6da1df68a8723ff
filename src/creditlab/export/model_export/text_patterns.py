"""Tests of how a text is written, for engines with regular expressions and for those without."""

import string
from collections.abc import Callable, Sequence
from itertools import product

from sqlglot import exp

from ...scoring.values import OTHER_MARK
from ..sql.dialects import Dialect
from ..sql.expressions import Expression, among, concatenated, constant, joined, replaced
from .number_forms import PLAIN_NUMBER

_DIGITS_AS_ZERO = dict.fromkeys(string.digits[1:], "0")
_RUN = "01"  # what is left of a run of digits, once each digit is written 01 and each 10 is removed
_UNSIGNED = {"-": "", "+": ""}


def is_number(text: Expression, dialect: Dialect) -> Expression:
    """Test for a number that every engine's CAST reads as the model does."""
    if dialect.is_number:
        return exp.Var(this=dialect.is_number.format(dialect.write(text.copy())))
    if dialect.has_regex:
        return _matches(text, PLAIN_NUMBER)
    digits = [_RUN, f"{_RUN}.", f"{_RUN}.{_RUN}", f".{_RUN}"]
    return _has_outline(exp.Lower(this=text.copy()), digits, ["", f"e{_RUN}", f"e-{_RUN}"])


def is_decimal(text: Expression, dialect: Dialect) -> Expression:
    """Test for a text that `level_key` takes for a number, such as 01 or 1.50."""
    if dialect.has_regex:
        return _matches(text, "^[-+]?[0-9]+([.][0-9]*)?$")
    return _has_outline(text.copy(), [_RUN, f"{_RUN}.", f"{_RUN}.{_RUN}"], [""])


def has_thousands(
    text: Expression, mark: str, separators: Sequence[str], dialect: Dialect, define: Callable[[Expression], Expression]
) -> Expression:
    """Test whether a number with this decimal mark has its thousands separated as `read_number` requires.

    `define` gives a name to a working value.
    """
    between = OTHER_MARK[mark]
    marked = replaced(text.copy(), dict.fromkeys(separators, between))
    if dialect.has_regex:
        groups = f"([{between}][0-9]{{2,3}})*[{between}][0-9]{{3}}"
        return _matches(marked, f"^[-+]?[1-9][0-9]{{0,2}}{groups}([{mark}][0-9]*)?([eE][-+]?[0-9]+)?$")
    unsigned = define(replaced(exp.Lower(this=marked), {**_UNSIGNED, "e": mark}))
    shape = define(concatenated(replaced(unsigned.copy(), _DIGITS_AS_ZERO), mark))
    wrong = [f"%0000%{between}%", f"%{between}0{between}%", f"%{between * 2}%", f"%{mark}%{between}%", f"{between}%"]
    refused = [_like(unsigned, "0%"), *(_like(shape, pattern) for pattern in wrong)]
    return joined(exp.And, [_like(shape, f"%0{between}000{mark}%"), *(exp.Not(this=test) for test in refused)])


def _has_outline(text: Expression, digits: Sequence[str], endings: Sequence[str]) -> Expression:
    outline = replaced(text, {**_DIGITS_AS_ZERO, "0": _RUN, "10": "", "+": "-"})
    return among(outline, map("".join, product(["", "-"], digits, endings)))


def _matches(text: Expression, pattern: str) -> Expression:
    return exp.RegexpLike(this=text.copy(), expression=constant(pattern))


def _like(text: Expression, pattern: str) -> Expression:
    return exp.Like(this=text.copy(), expression=constant(pattern))
