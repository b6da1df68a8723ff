"""Tests of how a text is written, for engines with regular expressions and for those without."""

import string
from collections.abc import Callable, Sequence
from itertools import product

from sqlglot import exp

from ...scoring.dates import DIGITS_AS_ZERO
from ...scoring.values import OTHER_MARK
from ..sql.dialects import Dialect
from ..sql.expressions import Expression, among, case, concatenated, constant, joined, number, replaced
from .number_forms import PLAIN_NUMBER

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
    shape = define(concatenated(replaced(unsigned.copy(), DIGITS_AS_ZERO), mark))
    wrong = [f"%0000%{between}%", f"%{between}0{between}%", f"%{between * 2}%", f"%{mark}%{between}%", f"{between}%"]
    refused = [_like(unsigned, "0%"), *(_like(shape, pattern) for pattern in wrong)]
    return joined(exp.And, [_like(shape, f"%0{between}000{mark}%"), *(exp.Not(this=test) for test in refused)])


def digits_by_trimming(text: Expression, define: Callable[[Expression], Expression]) -> Expression:
    """Return a text's first digits, with any point and decimals, or NULL. It needs no regular expression."""

    def call(name: str, *arguments: Expression) -> Expression:
        return exp.Anonymous(this=name, expressions=[argument.copy() for argument in arguments])

    digits = constant(string.digits)
    start = define(call("LTRIM", text, replaced(text.copy(), dict.fromkeys(string.digits, ""))))
    after_whole = define(call("LTRIM", start, digits))
    has_point = among(call("SUBSTR", after_whole, number(1), number(1)), ["."])
    rest = define(case([(has_point, call("LTRIM", call("SUBSTR", after_whole, number(2)), digits))], after_whole))
    size = exp.Sub(this=call("LENGTH", start), expression=call("LENGTH", rest))
    return call("NULLIF", call("SUBSTR", start, number(1), size), constant(""))


def _has_outline(text: Expression, digits: Sequence[str], endings: Sequence[str]) -> Expression:
    outline = replaced(text, {**DIGITS_AS_ZERO, "0": _RUN, "10": "", "+": "-"})
    return among(outline, map("".join, product(["", "-"], digits, endings)))


def _matches(text: Expression, pattern: str) -> Expression:
    return exp.RegexpLike(this=text.copy(), expression=constant(pattern))


def _like(text: Expression, pattern: str) -> Expression:
    return exp.Like(this=text.copy(), expression=constant(pattern))
