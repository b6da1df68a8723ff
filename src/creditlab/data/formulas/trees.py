"""From a formula's text to the tree that NumPy evaluates and SQL is written from, with every type checked."""

import math
from collections.abc import Callable, Collection, Sequence
from typing import Literal, NamedTuple

from sqlglot import exp

from ...errors import UserError
from ...scoring.dates import DateFormat
from ...scoring.formulas import Tree, nodes
from ...scoring.values import read_number
from .syntax import FormulaError, function_name, parse

# A condition is also a number, 1 or 0. "any" is a null, or a column in which no value has been seen.
Type = Literal["number", "condition", "date", "text", "any"]
SUMMARIES = ("count", "sum", "avg", "min", "max", "last")
_MOST_NODES = 5_000
_MOST_PLACES = 12
_ARITHMETIC = {exp.Add: "+", exp.Sub: "-", exp.Mul: "*", exp.Div: "/"}
_ORDER = {exp.LT: "<", exp.LTE: "<=", exp.GT: ">", exp.GTE: ">="}
_NUMBER_OF: dict[str, tuple[Type, ...]] = {
    **dict.fromkeys(("abs", "ln", "floor"), ("number",)),
    **dict.fromkeys(("days_between", "months_between", "years_between"), ("date", "date")),
    "month": ("date",),
    "length": ("text",),
}
FUNCTIONS = (*_NUMBER_OF, "round", "number", "coalesce", "nullif", "least", "greatest")
_CONSTANTS_CONVERT = {("number", "text"), ("text", "number"), ("text", "date")}
_IN_WORDS = {"number": "a number", "condition": "a condition", "date": "a date", "text": "text"}
_FIXES = {
    ("date", "number"): "Use days_between(from, to), months_between(from, to) or month(date).",
    ("text", "number"): "Use number(text) for the number in it.",
    ("text", "date"): "Write a date as '2024-01-31', and check that the column holds dates.",
    ("number", "text"): "To read a column of codes as text, add it to data.nominal.",
}


class Typed(NamedTuple):
    """A tree and the type of its value."""

    tree: Tree
    type: Type
    decimal: str = "."  # of the numbers within a text


Lookup = Callable[[str, Type], Typed]  # from a name, and the type to assume if it has none, to a column or a formula


def build_tree(
    where: str,
    text: str,
    lookup: Lookup,
    wanted: Type = "any",
    *,
    summarises: bool = False,
    unsummarised: Collection[str] = (),
) -> Typed:
    """Return a formula's tree, or raise a `UserError` that starts with `where`.

    With `summarises`, the formula describes several rows, and so names columns only within `SUMMARIES`. The
    columns of `unsummarised` are the same in all those rows, and may stand anywhere.
    """
    try:
        node = parse(text, (*FUNCTIONS, *SUMMARIES) if summarises else FUNCTIONS)
        typed = _Builder(lookup, summarises, unsummarised).typed(node, wanted)
        if sum(1 for _ in nodes(typed.tree)) > _MOST_NODES:
            raise FormulaError(f"It has over {_MOST_NODES:,} parts, which is the limit. Simplify it.")
    except (FormulaError, UserError) as error:
        shown = text if len(text) <= 120 else f"{text[:117]}..."
        raise UserError(f"{where} ({shown}) cannot be used. {error}") from None
    return typed


def names_in(text: str) -> list[str]:
    """Return the names that a formula uses, as they are written. There are none if it cannot be parsed."""
    try:
        return [column.name for column in parse(text, (*FUNCTIONS, *SUMMARIES)).find_all(exp.Column)]
    except FormulaError:
        return []


class _Builder:
    def __init__(self, lookup: Lookup, needs_summary: bool = False, unsummarised: Collection[str] = ()) -> None:
        self._lookup = lookup
        self._needs_summary = needs_summary
        self._unsummarised = unsummarised

    def typed(self, node: exp.Expr, wanted: Type = "any") -> Typed:
        """Build a tree of the wanted type. If any type will do, one that nothing decides is a number."""
        found = self._build(node, wanted)
        if found.type == "any":
            found = self._build(node, "number")
        return _converted(found, wanted, node)

    def _tree(self, node: exp.Expr, wanted: Type) -> Tree:
        return self.typed(node, wanted).tree

    def _build(self, node: exp.Expr, wanted: Type) -> Typed:
        if type(node) in _ARITHMETIC:
            sides = [self._tree(side, "number") for side in (node.this, node.expression)]
            return Typed([_ARITHMETIC[type(node)], *sides], "number")
        if type(node) in _ORDER:
            return self._ordered(_ORDER[type(node)], node.this, node.expression)
        match node:
            case exp.Paren():
                return self._build(node.this, wanted)
            case exp.Column() if not node.table:
                return self._column(node.name, wanted)
            case exp.Literal():
                return Typed(["text", node.this], "text") if node.is_string else _number(node.this)
            case exp.Boolean():
                return Typed(["number", float(node.this)], "number")
            case exp.Null():
                return Typed(["blank", wanted], wanted)
            case exp.Neg():
                inner = self._tree(node.this, "number")
                return Typed(["number", -inner[1]] if inner[0] == "number" else ["negative", inner], "number")
            case exp.And() | exp.Or():
                return Typed([node.key, *(self._tree(part, "condition") for part in node.flatten())], "condition")
            case exp.Not():
                return _negated(self.typed(node.this, "condition"))
            case exp.EQ():
                return self._equal(node.this, node.expression)
            case exp.NEQ():
                return _negated(self._equal(node.this, node.expression))
            case exp.Is() if isinstance(node.expression, exp.Null):
                is_blank = Typed(["is_blank", self._tree(node.this, "any")], "condition")
                return _negated(is_blank) if node.args.get("negate") else is_blank
            case exp.In() if node.expressions:
                return self._among(node.this, node.expressions)
            case exp.Between() if not node.args.get("symmetric"):
                ends = (
                    self._ordered(">=", node.this, node.args["low"]),
                    self._ordered("<=", node.this, node.args["high"]),
                )
                return Typed(["and", *(end.tree for end in ends)], "condition")
            case exp.Case():
                return self._case(node, wanted)
            case exp.Anonymous():
                return self._call(function_name(node), node.expressions, wanted)
        raise FormulaError(
            f"{_shown(node)} is not part of the language. Use arithmetic, comparisons, and, or, not, in, between, "
            'is null, case and functions. Put a name with dots or signs in "double quotes".'
        )

    def _column(self, name: str, wanted: Type) -> Typed:
        column = self._lookup(name, "number" if wanted == "condition" else wanted)
        if self._needs_summary and column.tree[1] not in self._unsummarised:
            raise FormulaError(f"'{name}' has a value in each earlier row. Summarise it, as in avg(...) or last(...).")
        return column

    def _alike(self, parts: Sequence[exp.Expr], wanted: Type = "any") -> list[Typed]:
        """Build trees of one type. A constant takes the type of the others, as '2024-01-31' does beside a date."""
        found = [self._build(part, "any") for part in parts]
        known = [one for one in found if one.type != "any"]
        leading = [one.type for one in known if not _is_constant(one.tree)]
        if not leading and wanted != "any":
            leading = [wanted]
        types: list[Type] = leading or [one.type for one in known] or ["number"]
        is_condition = types[0] == "condition" and all(one.type == "condition" or _is_truth(one) for one in known)
        common: Type = "number" if types[0] == "condition" and not is_condition else types[0]
        return [
            self.typed(part, common) if one.type == "any" else _converted(one, common, part)
            for part, one in zip(parts, found, strict=True)
        ]

    def _compared(self, parts: Sequence[exp.Expr]) -> list[Typed]:
        if any(isinstance(part, exp.Null) for part in parts):
            raise FormulaError("A comparison with null is never true. Write 'is null' or 'is not null'.")
        return self._alike(parts)

    def _ordered(self, operation: str, *sides: exp.Expr) -> Typed:
        left, right = self._compared(sides)
        if left.type == "text":
            raise FormulaError(f"{_shown(sides[0])} is text, which has no order. Use =, in (...) or number(text).")
        return Typed([operation, left.tree, right.tree], "condition")

    def _equal(self, *sides: exp.Expr) -> Typed:
        left, right = sorted(self._compared(sides), key=lambda side: side.tree[0] == "text")
        operation = "=" if left.type != "text" else "text_in" if right.tree[0] == "text" else "same_text"
        return Typed([operation, left.tree, right.tree], "condition")

    def _among(self, value: exp.Expr, listed: Sequence[exp.Expr]) -> Typed:
        first, *others = self._compared([value, *listed])
        if any(one.tree[0] not in ("number", "text", "date") for one in others):
            raise FormulaError("The list after 'in' must hold constants. Compare columns with = and join with 'or'.")
        return Typed(
            ["text_in" if first.type == "text" else "in", *(one.tree for one in (first, *others))], "condition"
        )

    def _case(self, node: exp.Case, wanted: Type) -> Typed:
        whens = node.args["ifs"]
        tests = [
            self._equal(node.this, when.this) if node.this else self.typed(when.this, "condition") for when in whens
        ]
        *values, otherwise = self._alike(
            [*(w.args["true"] for w in whens), node.args.get("default") or exp.Null()], wanted
        )
        pairs = [part.tree for pair in zip(tests, values, strict=True) for part in pair]
        return values[0]._replace(tree=["case", *pairs, otherwise.tree])

    def _call(self, name: str, arguments: Sequence[exp.Expr], wanted: Type) -> Typed:
        if name in SUMMARIES:
            return self._summary(name, arguments)
        if name in _NUMBER_OF:
            _require_count(name, arguments, len(_NUMBER_OF[name]))
            return Typed([name, *map(self._tree, arguments, _NUMBER_OF[name])], "number")
        if name == "round":
            return self._round(arguments)
        if name == "number":
            _require_count(name, arguments, 1)
            inner = self._build(arguments[0], "text")
            if inner.type == "number":
                return inner
            return Typed(
                ["first_number", _converted(inner, "text", arguments[0]).tree, ["text", inner.decimal]], "number"
            )
        if name == "nullif":
            _require_count(name, arguments, 2)
            value = self.typed(arguments[0])
            return value._replace(tree=["case", self._equal(*arguments).tree, ["blank", value.type], value.tree])
        if len(arguments) < 2:
            raise FormulaError(f"{name}() takes 2 or more values. Add one.")
        values = self._alike(arguments, wanted)
        if name != "coalesce" and values[0].type == "text" and all(_is_constant(one.tree) for one in values):
            values = self._alike(arguments, "date")
        if name != "coalesce" and values[0].type == "text":
            raise FormulaError(f"{name}() cannot take text, which has no order. Use number(text).")
        return values[0]._replace(tree=[name, *(value.tree for value in values)])

    def _round(self, arguments: Sequence[exp.Expr]) -> Typed:
        places = self._tree(arguments[1], "number") if len(arguments) == 2 else ["number", 0.0]
        if (
            len(arguments) not in (1, 2)
            or places[0] != "number"
            or places[1] not in range(-_MOST_PLACES, _MOST_PLACES + 1)
        ):
            raise FormulaError(f"Write round(x), or round(x, n) with a whole n from -{_MOST_PLACES} to {_MOST_PLACES}.")
        return Typed(["round", self._tree(arguments[0], "number"), places], "number")

    def _summary(self, name: str, arguments: Sequence[exp.Expr]) -> Typed:
        if not self._needs_summary:
            raise FormulaError(f"{name}() is inside another summary. For one row, use least() or greatest().")
        _require_count(name, arguments, 1)
        if name == "count" and isinstance(arguments[0], exp.Star):
            return Typed(["count"], "number")
        value = _Builder(self._lookup).typed(arguments[0], "number" if name in ("sum", "avg") else "any")
        if name == "count" and value.type == "condition":
            raise FormulaError("count() would count a false condition too. Use sum() for the rows in which it holds.")
        if name in ("min", "max") and value.type == "text":
            raise FormulaError(f"{name}() cannot take text, which has no order. Use last().")
        return Typed([name, value.tree], "number" if name == "count" else value.type, value.decimal)


def _converted(found: Typed, wanted: Type, node: exp.Expr) -> Typed:
    if wanted in ("any", found.type):
        return found
    if (found.type, wanted) == ("condition", "number") or (wanted == "condition" and _is_truth(found)):
        return found._replace(type=wanted)
    if (found.type, wanted, found.tree[0]) == ("number", "condition", "column"):  # such as a column of true and false
        return _negated(Typed(["=", found.tree, ["number", 0.0]], "condition"))
    if (found.type, wanted) in _CONSTANTS_CONVERT and _is_constant(found.tree):
        if isinstance(node, exp.Boolean):
            return Typed(["text", str(node.this).lower()], "text")
        return Typed(_constants_as(found.tree, wanted), wanted)
    fix = (
        "Compare it with something." if wanted == "condition" else _FIXES.get((found.type, wanted), "Check the names.")
    )
    raise FormulaError(f"{_shown(node)} is {_IN_WORDS[found.type]}, but {_IN_WORDS[wanted]} is needed there. {fix}")


def _value_places(tree: Tree) -> list[int]:
    """Return the places of the operands among which a `case` or a `coalesce` chooses."""
    return [*range(2, len(tree) - 1, 2), len(tree) - 1] if tree[0] == "case" else list(range(1, len(tree)))


def _is_constant(tree: Tree) -> bool:
    """Return whether a tree is a number, a text or a blank as written, or only chooses among such."""
    if tree[0] in ("case", "coalesce"):
        return all(_is_constant(tree[place]) for place in _value_places(tree))
    return tree[0] in ("number", "text", "blank")


def _constants_as(tree: Tree, wanted: Type) -> Tree:
    if tree[0] in ("case", "coalesce"):
        places = _value_places(tree)
        return [_constants_as(part, wanted) if place in places else part for place, part in enumerate(tree)]
    if tree[0] == "blank":
        return ["blank", wanted]
    if wanted == "text":
        return ["text", f"{tree[1]:.15g}"]
    read = read_number(tree[1], ".") if wanted == "number" else DateFormat().read(tree[1])
    if math.isnan(read):
        fix = _FIXES["number", "text"] if wanted == "number" else "Write it as in '2024-01-31'."
        raise FormulaError(f"'{tree[1]}' is text, but {_IN_WORDS[wanted]} is needed there. {fix}")
    return [wanted, read]


def _is_truth(value: Typed) -> bool:
    return value.tree in (["number", 0.0], ["number", 1.0])


def _number(digits: str) -> Typed:
    value = read_number(digits, ".")
    if math.isnan(value):
        raise FormulaError(f"{digits} is not a valid number. Write it as in 1500 or 0.25.")
    return Typed(["number", value], "number")


def _negated(condition: Typed) -> Typed:
    return Typed(["not", condition.tree], "condition")


def _require_count(name: str, arguments: Sequence[exp.Expr], count: int) -> None:
    if len(arguments) != count:
        raise FormulaError(f"{name}() takes {count} value{'s' * (count > 1)}, not {len(arguments)}. Check its commas.")


def _shown(node: exp.Expr) -> str:
    """Quote a part of a formula as the user wrote it."""
    plain = node.copy()
    for call in plain.find_all(exp.Anonymous):
        call.set("this", function_name(call))
    for name in plain.find_all(exp.Identifier):
        name.set("quoted", not name.name.isidentifier())
    text = plain.sql(normalize_functions=False)
    return text if text[0] in "'\"" else f"'{text}'"
