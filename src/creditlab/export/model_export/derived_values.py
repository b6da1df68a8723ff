"""The derived features of an exported model, as working values. SQL and PMML share them.

A date is a number such as 20240131 here, as in the model, so that no engine's own calendar is needed.
"""

from abc import abstractmethod
from functools import partial

from sqlglot import exp

from ...scoring.dates import DIGITS_AS_ZERO, END, DateFormat, DateLayout
from ...scoring.derived import DerivedColumn, FormulaInput
from ...scoring.values import level_key
from ..sql.expressions import (
    Expression,
    among,
    case,
    compare,
    concatenated,
    constant,
    double,
    is_blank,
    joined,
    number,
    replaced,
)
from ..sql.formula_writer import FormulaWriter, calculated, floor
from .inputs import Input, LevelInput, folded

MOST_REPLACES = 15  # in one formula, since SQLite's parser has a short stack
_add, _subtract, _multiply, _divide = (partial(calculated, kind) for kind in (exp.Add, exp.Sub, exp.Mul, exp.Div))


class DerivedValues(FormulaWriter):
    """Writes derived features. A subclass reads the raw cells, and keeps the working values."""

    def __init__(self) -> None:
        self._inputs: dict[str, Input] = {}
        self._readers: dict[str, FormulaInput] = {}
        self.unreadable_dates: dict[str, Expression] = {}  # a test for each column of dates
        self._named: dict[str, Expression] = {}

    @abstractmethod
    def define(self, words: str, value: Expression, *, is_text: bool = False) -> Expression:
        """Add a working value, and return its column."""

    @abstractmethod
    def reading(self, source: Input) -> Expression:
        """Return a raw column as a number or as text in lower case, and NULL where it is missing."""

    @abstractmethod
    def trimmed(self, name: str) -> Expression:
        """Return a raw column as text, without the spaces around it."""

    @abstractmethod
    def unreadable_date(self, name: str) -> Expression:
        """Return what stands in place of a date that cannot be read."""

    def result(self, derived: Input) -> Expression:
        """Write the formula of a derived feature."""
        assert isinstance(derived.column, DerivedColumn)
        for reader, source in zip(derived.column.sources, derived.sources, strict=True):
            self._readers[reader.name], self._inputs[reader.name] = reader, source
        return self.value(derived.column.tree)

    def named(self, words: str, value: Expression, *, is_text: bool = False) -> Expression:
        if isinstance(value, exp.Column) and not value.table:
            return value
        key = value.sql()
        if key not in self._named:
            self._named[key] = self.define(words, value.copy(), is_text=is_text)
        return self._named[key].copy()

    def column(self, name: str) -> Expression:
        reader, read = self._readers[name], self.column_key(name)
        if reader.date_format:
            return self._date(name, read, reader.date_format)
        if not reader.nominal:
            return read
        return self.named(f"text {name}", case([(is_blank(read), exp.Null())], self.trimmed(name)), is_text=True)

    def column_key(self, name: str) -> Expression:
        source = self._inputs[name]
        return self.named(f"read {name}", self.reading(source), is_text=isinstance(source, LevelInput))

    def text_key(self, text: str) -> Expression:
        return constant(folded(level_key(text), {}))

    def date(self, day: float) -> Expression:
        return double(number(day))

    def date_parts(self, date: Expression) -> tuple[Expression, Expression, Expression]:
        year = floor(_divide(date, 10_000))
        year_and_month = floor(_divide(date, 100))
        return (
            self.named("year", year),
            self.named("month", _subtract(year_and_month, _multiply(year, 100))),
            self.named("day", _subtract(date, _multiply(year_and_month, 100))),
        )

    def ends_month(self, date: Expression) -> Expression:
        return exp.EQ(this=self.date_parts(date)[2], expression=self._last_day(date))

    def days_between(self, start: Expression, end: Expression) -> Expression:
        return _subtract(self._day_count(end), self._day_count(start))

    def _last_day(self, date: Expression) -> Expression:
        year, month, _ = self.date_parts(date)
        in_february = _add(_subtract(_leap_days(year), _leap_days(_subtract(year, 1))), 28)
        whens = [(among(month, [2]), in_february), (among(month, [4, 6, 9, 11]), number(30))]
        return self.named("last day", case(whens, number(31)))

    def _day_count(self, date: Expression) -> Expression:
        """Count days in years that start in March, so that a leap day is the last of its year."""
        year, month, day = self.date_parts(date)
        is_early = compare(exp.LTE, month.copy(), 2)
        year = self.named("year from march", case([(is_early.copy(), _subtract(year, 1))], year))
        month = self.named("month from march", case([(is_early, _add(month, 9))], _subtract(month, 3)))
        before_month = floor(_divide(_add(_multiply(month, 153), 2), 5))
        return self.named("days", _add(_add(_add(_multiply(year, 365), _leap_days(year)), before_month), day))

    def _date(self, name: str, lowered: Expression, form: DateFormat) -> Expression:
        """Read a date's text by the same steps as `DateFormat.read`."""
        text, steps = lowered, list(form.replacements.items())
        for start in range(0, len(steps), MOST_REPLACES):
            some = dict(steps[start : start + MOST_REPLACES])
            text = self.named(f"dashes {name}", replaced(text.copy(), some), is_text=True)
        shape = self.named(f"shape {name}", concatenated(replaced(text.copy(), DIGITS_AS_ZERO), END), is_text=True)
        whens = [
            (
                among(self.part_of_text(shape, 1, len(layout.shapes[0])), layout.shapes),
                self._date_digits(text, layout, form),
            )
            for layout in form.layouts
        ]
        date = self.named(f"number {name}", double(self.named(f"digits {name}", case(whens, exp.Null()), is_text=True)))
        year, month, day = self.date_parts(date)
        limits = [compare(exp.GTE, part, 1) for part in (year, month.copy(), day.copy())]
        limits += [compare(exp.LTE, month, 12), exp.LTE(this=day, expression=self._last_day(date))]
        whens = [(joined(exp.And, limits), date), (is_blank(lowered), exp.Null())]
        checked = self.named(f"date {name}", case(whens, self.unreadable_date(name)))
        self.unreadable_dates[name] = joined(
            exp.And, [is_blank(checked.copy()), exp.Not(this=is_blank(lowered.copy()))]
        )
        return checked

    def _date_digits(self, text: Expression, layout: DateLayout, form: DateFormat) -> Expression:
        """Return the eight digits of a date in one layout."""
        parts: list[Expression | str] = []
        for field in "YMD":
            start, width = layout.span(field)
            digits = self.part_of_text(text, start + 1, width)
            if (field, width) == ("Y", 2):
                century, first = divmod(form.first_year, 100)
                is_early = among(digits, [f"{year:02}" for year in range(first, 100)])
                parts.append(case([(is_early, constant(str(century)))], constant(str(century + 1))))
            parts += ["01"] if not width else ["0" * (width == 1), digits]
        return concatenated(*parts)


def _leap_days(year: Expression) -> Expression:
    """Count the leap years from the year 1 to this one."""
    by_4, by_100, by_400 = (floor(_divide(year, every)) for every in (4, 100, 400))
    return _add(_subtract(by_4, by_100), by_400)
