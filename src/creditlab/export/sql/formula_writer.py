"""Writing a formula's tree as SQL that gives what `scoring/formulas.py` does, in every engine.

Engines differ on integer division, rounding, NULL in LEAST, and whether a condition is a value. So every number is a
double, and only arithmetic, FLOOR and CASE are relied on.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

from sqlglot import exp

from ...scoring.formulas import Tree
from ...scoring.values import OTHER_MARK
from .expressions import Expression, among, case, compare, constant, double, is_blank, joined, number, replaced

_ARITHMETIC = {"+": exp.Add, "-": exp.Sub, "*": exp.Mul}
# The test that a comparison holds, and the test that it fails. Neither passes for a blank.
_COMPARISONS = {
    "=": (exp.EQ, exp.NEQ),
    "<": (exp.LT, exp.GTE),
    "<=": (exp.LTE, exp.GT),
    ">": (exp.GT, exp.LTE),
    ">=": (exp.GTE, exp.LT),
}
_CONDITIONS = {*_COMPARISONS, "in", "text_in", "same_text", "is_blank", "and", "or", "not"}
_MONTH_STEP = 32  # more than the days of any month


class FormulaWriter(ABC):
    """Writes values and conditions. A subclass says how its columns, dates and working values are written."""

    @abstractmethod
    def column(self, name: str) -> Expression:
        """Return a column as a double, a date or trimmed text, and NULL where it is missing."""

    @abstractmethod
    def column_key(self, name: str) -> Expression:
        """Return a text column in the form in which it is compared."""

    @abstractmethod
    def text_key(self, text: str) -> Expression:
        """Return a constant text in the form of `column_key`."""

    @abstractmethod
    def named(self, words: str, value: Expression, *, is_text: bool = False) -> Expression:
        """Return an expression for `value` that is cheap to repeat."""

    @abstractmethod
    def part_of_text(self, text: Expression, start: int, size: int) -> Expression:
        """Return `size` characters of a text, whose first has the `start` 1."""

    @abstractmethod
    def first_digits(self, text: Expression) -> Expression:
        """Return the first match of `DIGITS` in a text, or NULL."""

    @abstractmethod
    def date(self, day: float) -> Expression:
        """Return a constant date, given as a number such as 20240131."""

    @abstractmethod
    def date_parts(self, date: Expression) -> tuple[Expression, Expression, Expression]:
        """Return a date's year, month and day, as doubles."""

    @abstractmethod
    def ends_month(self, date: Expression) -> Expression:
        """Test whether a date is the last day of its month."""

    @abstractmethod
    def days_between(self, start: Expression, end: Expression) -> Expression:
        """Return the days from one date to another, as a double."""

    def value(self, tree: Tree) -> Expression:
        """Write a tree's value. That of a condition is 1, 0 or NULL."""
        operation, *operands = tree
        if operation in _CONDITIONS:
            return case([(self.test(tree), _double(1)), (self.test(tree, holds=False), _double(0))], exp.Null())
        if operation in _ARITHMETIC:
            return calculated(_ARITHMETIC[operation], self.value(operands[0]), self._right(operands[1]))
        match operation:
            case "column":
                return self.column(operands[0])
            case "number":
                return _double(operands[0])
            case "text":
                return constant(operands[0])
            case "date":
                return self.date(operands[0])
            case "blank":
                return self.blank(operands[0])
            case "/":
                return calculated(exp.Div, self.value(operands[0]), self._divisor(operands[1]))
            case "negative":
                return calculated(exp.Sub, _double(0), self.value(operands[0]))
            case "case" | "coalesce":
                return self._choice(tree, self.value)
            case "least" | "greatest":
                return self._extreme(exp.LTE if operation == "least" else exp.GTE, operands)
            case "abs":
                return exp.Abs(this=self._once(operands[0]))
            case "floor":
                return floor(self._once(operands[0]))
            case "ln":
                value = self._once(operands[0])
                return case([(compare(exp.GT, value.copy(), 0), exp.Ln(this=value))], exp.Null())
            case "round":
                return self._rounded(self._once(operands[0]), int(operands[1][1]))
            case "days_between":
                return self.days_between(*map(self._once, operands))
            case "months_between":
                return self._whole_periods(self._once(operands[0]), self._once(operands[1]), months=1)
            case "years_between":
                return self._whole_periods(self._once(operands[0]), self._once(operands[1]), months=12)
            case "month":
                return self.date_parts(self._once(operands[0]))[1]
            case "first_number":
                return self._first_number(self._once(operands[0], is_text=True), operands[1][1])
            case "length":
                return self.named("length", double(exp.Length(this=self._once(operands[0], is_text=True))))
        raise ValueError(f"SQL has no {operation}")

    def key_of(self, text: Expression) -> Expression:
        """Return a text that is neither a column nor a constant in the form of `column_key`."""
        return exp.Lower(this=text)

    def blank(self, value_type: str) -> Expression:
        return exp.Null() if value_type == "text" else double(exp.Null())

    def test(self, tree: Tree, holds: bool = True) -> Expression:
        """Write a test that passes where a condition is true, or else where it is false. It never passes a blank."""
        operation, *operands = tree
        if operation in _COMPARISONS:
            return _COMPARISONS[operation][not holds](this=self.value(operands[0]), expression=self._right(operands[1]))
        match operation:
            case "not":
                return self.test(operands[0], not holds)
            case "and" | "or":
                parts = [self.test(one, holds) for one in operands]
                joiner = exp.And if (operation == "and") == holds else exp.Or
                return joined(joiner, [exp.Paren(this=one) if isinstance(one, exp.Connector) else one for one in parts])
            case "is_blank":
                blank = is_blank(_grouped(self.value(operands[0])))
                return blank if holds else exp.Not(this=blank)
            case "same_text":
                left, right = map(self._key, operands)
                return (exp.EQ if holds else exp.NEQ)(this=left, expression=right)
            case "in" | "text_in":
                is_text = operation == "text_in"
                value = self.named(
                    "value", self._key(operands[0]) if is_text else self.value(operands[0]), is_text=is_text
                )
                listed = [self._key(one) if is_text else self._right(one) for one in operands[1:]]
                found = exp.In(this=_grouped(value.copy()), expressions=listed)
                return (
                    found if holds else joined(exp.And, [exp.Not(this=is_blank(_grouped(value))), exp.Not(this=found)])
                )
        return compare(exp.EQ, self.value(tree), holds)

    def _once(self, tree: Tree, *, is_text: bool = False) -> Expression:
        return self.named("value", self.value(tree), is_text=is_text)

    def _right(self, tree: Tree) -> Expression:
        """Write the second operand. A constant needs no cast there, since the first is a double."""
        return number(tree[1]) if tree[0] == "number" else self.value(tree)

    def _divisor(self, tree: Tree) -> Expression:
        if tree[0] == "number" and tree[1]:
            return number(tree[1])
        value = self._once(tree)
        return case([(compare(exp.NEQ, value.copy(), 0), value)], exp.Null())

    def _key(self, tree: Tree) -> Expression:
        match tree[0]:
            case "column":
                return self.column_key(tree[1])
            case "text":
                return self.text_key(tree[1])
            case "case" | "coalesce":
                return self._choice(tree, self._key)
            case "blank":
                return exp.Null()
        return self.key_of(self.value(tree))

    def _choice(self, tree: Tree, write: Callable[[Tree], Expression]) -> Expression:
        operation, *operands, last = tree
        if operation == "coalesce":
            return exp.Coalesce(this=write(operands[0]), expressions=list(map(write, [*operands[1:], last])))
        return case(zip(map(self.test, operands[::2]), map(write, operands[1::2]), strict=True), write(last))

    def _extreme(self, beats: type[exp.Binary], operands: Sequence[Tree]) -> Expression:
        values = list(map(self._once, operands))
        whens = []
        for place, value in enumerate(values):
            others = values[:place] + values[place + 1 :]
            whens.append((joined(exp.And, [beats(this=value.copy(), expression=one.copy()) for one in others]), value))
        return case(whens, exp.Null())

    def _rounded(self, value: Expression, places: int) -> Expression:
        size, scale = exp.Abs(this=value.copy()), 10.0 ** abs(places)
        there, back = (exp.Mul, exp.Div) if places > 0 else (exp.Div, exp.Mul)
        whole = floor(calculated(exp.Add, calculated(there, size, scale) if places else size, 0.5))
        rounded = self.named("rounded", calculated(back, whole, scale) if places else whole)
        return case([(compare(exp.LT, value, 0), calculated(exp.Sub, _double(0), rounded.copy()))], rounded)

    def _whole_periods(self, start: Expression, end: Expression, months: int) -> Expression:
        """Count whole periods, on a scale that gives each month 32 days. A month's last day completes any day."""

        def place(date: Expression, is_later: bool) -> Expression:
            year, month, day = self.date_parts(date)
            count = calculated(exp.Add, calculated(exp.Mul, year, 12), month)
            day = case([(self.ends_month(date), _double(_MONTH_STEP - 1))], day) if is_later else day
            return calculated(exp.Add, calculated(exp.Mul, count, _MONTH_STEP), day)

        def forward(first: Expression, last: Expression) -> Expression:
            steps = calculated(exp.Sub, place(last, is_later=True), place(first, is_later=False))
            return floor(self.named("periods", calculated(exp.Div, steps, _MONTH_STEP * months)))

        in_order = exp.LTE(this=start.copy(), expression=end.copy())
        return case([(in_order, forward(start, end))], calculated(exp.Sub, _double(0), forward(end, start)))

    def _first_number(self, text: Expression, decimal: str) -> Expression:
        marks = {OTHER_MARK[decimal]: ""} | ({",": "."} if decimal == "," else {})
        with_point = self.named("with point", replaced(text.copy(), marks), is_text=True)
        size = self.named("number", double(self.named("digits", self.first_digits(with_point), is_text=True)))
        is_negative = among(self.part_of_text(text, 1, 1), ["-"])
        return case([(is_negative, calculated(exp.Sub, _double(0), size.copy()))], size)


def calculated(operation: type[exp.Binary], left: Expression, right: Expression | float) -> Expression:
    """Combine a double with another number, with brackets wherever the order of rounding could change."""
    keeps_order = operation in (exp.Add, exp.Sub) or not isinstance(left, exp.Add | exp.Sub)
    other = _grouped(right.copy() if isinstance(right, exp.Expr) else number(right))
    options = {"typed": True} if operation is exp.Div else {}
    return operation(this=left.copy() if keeps_order else exp.Paren(this=left.copy()), expression=other, **options)


def floor(value: Expression) -> Expression:
    return exp.Floor(this=value)


def _grouped(value: Expression) -> Expression:
    return exp.Paren(this=value) if isinstance(value, exp.Add | exp.Sub | exp.Mul | exp.Div | exp.Neg) else value


def _double(value: float) -> Expression:
    return double(number(value))
