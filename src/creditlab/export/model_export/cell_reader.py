"""The first stages of a query, which read each cell as the model does, whether it is held as text or as a number."""

import re
from functools import partial

from sqlglot import exp

from ...scoring.values import OTHER_MARK, level_key
from ..sql.dialects import Dialect
from ..sql.expressions import (
    Expression,
    among,
    case,
    concatenated,
    constant,
    double,
    is_blank,
    joined,
    number,
    plus,
    raw_column,
    replaced,
)
from .derived_values import MOST_REPLACES, DerivedValues
from .formulas import Formulas, plain_reading
from .inputs import Input, LevelInput, NumberInput, folded
from .number_forms import Affixes
from .text_patterns import digits_by_trimming, has_thousands, is_decimal, is_number

CANNOT_READ = "creditlab cannot read a number in"  # how the error of a query begins
# The functions that stand in for a dialect's templates when a query is translated.
AS_TEXT, IS_TEXT, STOP, FIRST_DIGITS = "CL_AS_TEXT", "CL_IS_TEXT", "CL_STOP", "CL_FIRST_DIGITS"
_MOST_TEXT_COLUMNS = 200  # engines limit a query's columns
_EXACT_CODE = re.compile(r"(?!-0$)-?[0-9.]{1,15}")  # a double tells it from every other


class CellReader(DerivedValues):
    """Writes the formula of each input. A number or a date that it cannot read stops the query."""

    def __init__(self, formulas: Formulas, dialect: Dialect) -> None:
        super().__init__()
        self._formulas = formulas
        self._dialect = dialect
        self._depths: dict[str, int] = {}
        self._texts: dict[str, Expression] = {}
        self._results: dict[str, Expression] = {}  # of the derived features, by name
        self._readings: dict[Input, Expression] = {}
        self._working: list[dict[str, Expression]] = []
        self.stand_ins: dict[str, str] = {}  # for each use of one of the dialect's templates

    def stages(self) -> dict[str, dict[str, Expression]]:
        """Return the stages that come before those of the formulas. The last defines their `input_names`."""
        inputs = {
            name: self._derived(source) if source.sources else self.reading(source)
            for source, name in self._formulas.input_names.items()
        }
        return {f"reading_{n}": working for n, working in enumerate(self._working, start=1)} | {"inputs": inputs}

    def reading(self, source: Input) -> Expression:
        if source not in self._readings:
            self._readings[source] = self._level(source) if isinstance(source, LevelInput) else self._number(source)
        return self._readings[source].copy()

    def trimmed(self, name: str) -> Expression:
        return self._text(name).copy()

    def unreadable_date(self, name: str) -> Expression:
        message = concatenated(f"creditlab cannot read a date in {name}: ", self.trimmed(name))
        return self._template(self._dialect.stop, STOP, message)

    def part_of_text(self, text: Expression, start: int, size: int) -> Expression:
        return exp.Anonymous(this=self._dialect.substring, expressions=[text.copy(), number(start), number(size)])

    def first_digits(self, text: Expression) -> Expression:
        if self._dialect.first_digits:
            return self._template(self._dialect.first_digits, FIRST_DIGITS, text.copy())
        return digits_by_trimming(text, partial(self.define, "rest"))

    def _derived(self, source: Input) -> Expression:
        """Return a derived feature's formula. Categories are read from its result, as from a cell."""
        name = source.column.name
        result = self._results[name] = self.define(f"derived {name}", self.result(source))
        return self._level(source) if isinstance(source, LevelInput) else plain_reading(source, result.copy())

    def _level(self, source: LevelInput) -> Expression:
        name = source.column.input_name
        text = self._lowered(source)
        spellings = {None: source.blank_words} | {one: [one, *source.variants.get(one, ())] for one in source.levels}
        by_text, by_number = [], []
        for level, texts in spellings.items():
            value = exp.Null() if level is None else constant(level)
            codes = {one: code for one in texts if (code := _code(one)) is not None}
            others = [one for one in texts if one not in codes and one == folded(one, source.letters)]
            if others and (others != [level] or level_key(level) == "-0"):
                by_text.append((among(text, others), value))
            if codes:
                by_number.append((sorted(set(codes.values())), value.copy()))
        if not by_number:
            return case(by_text, text)
        # 01, 1 and 1.00 are one category.
        own = self._text(name)
        code = self.define(f"code {name}", case([(is_decimal(own, self._dialect), double(own.copy()))], exp.Null()))
        return case([*by_text, *((among(code, codes), value) for codes, value in by_number)], text)

    def _number(self, source: NumberInput) -> Expression:
        name = source.column.input_name
        text = self._text(name)
        digits = self._digits(source) if source.forms.marks else text
        if self._dialect.prints_exactly:
            value = double(digits.copy())
        elif digits is text:
            value = double(self._cell(name))
        else:
            unchanged = exp.EQ(this=digits.copy(), expression=text.copy())
            value = case([(unchanged, double(self._cell(name)))], double(digits.copy()))
        if source.blank_codes:
            value = case([(among(value, source.blank_codes), exp.Null())], value)
        lowered = self._lowered(source)
        blank_words = [word for word in source.blank_words if word == folded(word, source.letters)]
        whens = [
            (is_number(digits, self._dialect), value),
            (joined(exp.Or, [is_blank(text.copy()), among(lowered, blank_words)]), exp.Null()),
            *((among(lowered, [word]), number(meaning)) for word, meaning in source.forms.words.items()),
        ]
        message = concatenated(f"{CANNOT_READ} {name}: ", text.copy())
        return case(whens, self._template(self._dialect.stop, STOP, message))

    def _digits(self, source: NumberInput) -> Expression:
        """Return a number's text without its unit and its thousands separators, and with a decimal point."""
        name, forms = source.column.input_name, source.forms
        bare = text = self._text(name)
        if forms.affixes:
            bare = self.define(f"bare {name}", case([self._without(text, one) for one in forms.affixes], text.copy()))
        whens = []
        if source.column.decimal == ",":
            # The text 1.234 is over a thousand, but the number 1.234 prints the same.
            is_text = self._template(self._dialect.is_text, IS_TEXT, self._cell(name))
            whens.append((exp.Not(this=exp.Paren(this=is_text)), text.copy()))
        with_point = replaced(bare.copy(), {",": "."})
        for mark in forms.marks:
            if mark != source.column.decimal:
                whens.append((is_number(with_point, self._dialect), with_point.copy()))
            grouped = has_thousands(bare, mark, forms.separators, self._dialect, partial(self.define, f"shape {name}"))
            removed = dict.fromkeys([*forms.separators, OTHER_MARK[mark]], "") | ({",": "."} if mark == "," else {})
            whens.append((grouped, replaced(bare.copy(), removed)))
        return self.define(f"digits {name}", case(whens, with_point))

    def _without(self, text: Expression, affixes: Affixes) -> tuple[Expression, Expression]:
        """Return a test for a text that has these affixes, and that text with their effect in their place."""

        def length(change: int) -> Expression:
            return plus(exp.Length(this=text.copy()), change)

        def part(start: Expression, size: Expression) -> Expression:
            return exp.Anonymous(this=self._dialect.substring, expressions=[text.copy(), start, size])

        before, after = len(affixes.prefix), len(affixes.suffix)
        ends = [(affixes.prefix, number(1)), (affixes.suffix, length(1 - after))]
        tests = [exp.EQ(this=part(start, number(len(end))), expression=constant(end)) for end, start in ends if end]
        inner = exp.Trim(this=part(number(before + 1), length(-before - after)))
        return joined(exp.And, tests), concatenated("-" * affixes.negates, inner, "e-2" * affixes.hundredths)

    def _lowered(self, source: Input) -> Expression:
        """Return a cell's text as `folded` does."""
        name = source.column.input_name
        text = self._text(name)
        letters = list(source.letters.items())
        for start in range(0, len(letters), MOST_REPLACES):
            text = self.define(f"lower {name}", replaced(text.copy(), dict(letters[start : start + MOST_REPLACES])))
        return exp.Lower(this=text.copy())

    def _text(self, name: str) -> Expression:
        if name not in self._texts:
            text = exp.Trim(this=self._template(self._dialect.as_text, AS_TEXT, self._cell(name)))
            has_room = len(self._formulas.input_names) <= _MOST_TEXT_COLUMNS
            self._texts[name] = self.define(f"text {name}", text) if has_room else text
        return self._texts[name]

    def _cell(self, name: str) -> Expression:
        return self._results[name].copy() if name in self._results else raw_column(self._dialect.column_name(name))

    def _template(self, template: str, stand_in: str, argument: Expression) -> Expression:
        written = self._dialect.write(argument)
        self.stand_ins[template.format(written)] = f"{stand_in}({written})"
        return exp.Var(this=template.format(written))

    def define(self, words: str, value: Expression, *, is_text: bool = False) -> Expression:
        """Put a working value in the first stage that follows all those it refers to, and return its column."""
        written = self._dialect.write(value.copy())
        depth = max((self._depths[name] + 1 for name in re.findall(r"\w+", written) if name in self._depths), default=0)
        name = self._formulas.reserve(words)
        self._depths[name] = depth
        if depth == len(self._working):
            self._working.append({})
        self._working[depth][name] = value
        return exp.column(name)


def _code(text: str) -> float | None:
    """Return the number that a category's text spells, if comparing numbers can recognise it."""
    key = level_key(text)
    return float(key) if re.fullmatch(r"[-+]?[0-9]+(\.[0-9]*)?", text) and _EXACT_CODE.fullmatch(key) else None
