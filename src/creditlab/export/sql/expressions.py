"""Small makers of sqlglot expressions. Users' text enters only as a literal or a quoted name."""

from collections.abc import Iterable, Mapping
from functools import reduce
from typing import TypeAlias

from sqlglot import exp

Expression: TypeAlias = exp.Expr
SOURCE = "source"  # what the query calls the user's table
_EXACT_DIGITS = 15
_LONGEST_LIST = 1_000  # Oracle's limit for IN


def raw_column(name: str) -> Expression:
    # Without its table, SQLite takes a quoted name that is no column for text.
    return exp.Column(this=exp.to_identifier(name, quoted=True), table=exp.to_identifier(SOURCE))


def number(value: float) -> Expression:
    """Write a number with every digit. A long one gets an exponent, or some engines would round it as a decimal."""
    digits = repr(abs(float(value))).removesuffix(".0")
    if len(digits) > _EXACT_DIGITS and "e" not in digits:
        digits += "e0"
    size = exp.Literal(this=digits, is_string=False)
    return exp.Neg(this=size) if value < 0 else size


def constant(value: str | bool | float) -> Expression:
    if isinstance(value, str):
        return exp.Literal.string(value)
    return exp.Boolean(this=value) if isinstance(value, bool) else number(value)


def double(value: Expression) -> Expression:
    return exp.Cast(this=value, to=exp.DataType.build("DOUBLE"))


def lowered_text(value: Expression) -> Expression:
    return exp.Lower(this=exp.Trim(this=exp.Cast(this=value, to=exp.DataType.build("VARCHAR(4000)"))))


def case(whens: Iterable[tuple[Expression, Expression]], otherwise: Expression) -> Expression:
    ifs = [exp.If(this=condition, true=value) for condition, value in whens]
    return exp.Case(ifs=ifs, default=otherwise) if ifs else otherwise


def among(value: Expression, listed: Iterable[str | float]) -> Expression:
    constants = [constant(one) for one in listed]
    lists = [constants[start : start + _LONGEST_LIST] for start in range(0, len(constants), _LONGEST_LIST)]
    return joined(exp.Or, [exp.In(this=value.copy(), expressions=one) for one in lists])


def replaced(text: Expression, replacements: Mapping[str, str]) -> Expression:
    """Apply REPLACE for each pair in turn."""
    for old, new in replacements.items():
        text = exp.Replace(this=text, expression=constant(old), replacement=constant(new))
    return text


def concatenated(*parts: Expression | str) -> Expression:
    return joined(exp.DPipe, [constant(part) if isinstance(part, str) else part for part in parts if part != ""])


def is_blank(value: Expression) -> Expression:
    return exp.Is(this=value, expression=exp.Null())


def compare(kind: type[exp.Binary], value: Expression, limit: float) -> Expression:
    return kind(this=value, expression=number(limit))


def joined(kind: type[exp.Binary], parts: Iterable[Expression]) -> Expression:
    """Join `parts` with one operator, as in a + b + c."""
    return reduce(lambda left, right: kind(this=left, expression=right), parts)


def plus(value: Expression, shift: float) -> Expression:
    if shift == 0:
        return value
    return (exp.Add if shift > 0 else exp.Sub)(this=value, expression=number(abs(shift)))


def times(value: Expression, factor: float) -> Expression:
    return value if factor == 1 else exp.Mul(this=number(factor), expression=bracketed(value))


def ratio(above: Expression, below: Expression) -> Expression:
    """Divide two expressions. One must be a double, since some engines truncate a division of integers."""
    return exp.Div(this=bracketed(above), expression=bracketed(below), typed=True)


def bracketed(value: Expression) -> Expression:
    return exp.Paren(this=value) if isinstance(value, exp.Add | exp.Sub | exp.Mul | exp.Div | exp.Or) else value
