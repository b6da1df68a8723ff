"""The derived features of a model as PMML fields."""

from collections.abc import Mapping
from xml.etree.ElementTree import Element

from sqlglot import exp

from ..sql.expressions import Expression, number, raw_column
from ..sql.formula_writer import calculated
from .derived_values import DerivedValues
from .formulas import Formulas, plain_reading
from .inputs import Input, LevelInput
from .pmml_formulas import derived_field, expression


class DerivedFields(DerivedValues):
    """Collects the fields of derived features, each after those that it uses.

    `as_numbers` names the numeric field for each column of numbers that arrives as text.
    """

    def __init__(self, formulas: Formulas, as_numbers: Mapping[str, str]) -> None:
        super().__init__()
        self.fields: list[Element] = []
        self._formulas = formulas
        self._as_numbers = as_numbers

    def add(self, derived: Input) -> Expression:
        """Add a derived feature's fields, and return the formula that reads its result as a model's input."""
        value, words = self.result(derived), f"derived {derived.column.name}"
        if isinstance(derived, LevelInput) and not derived.gives_text:
            value = self.define(words, calculated(exp.Add, value, 0))  # -0 would print with its sign
        return plain_reading(derived, self.define(words, value, is_text=isinstance(derived, LevelInput)))

    def define(self, words: str, value: Expression, *, is_text: bool = False) -> Expression:
        name = self._formulas.reserve(words)
        self.fields.append(derived_field(name, expression(value, self._as_numbers), is_text))
        return exp.column(name)

    def reading(self, source: Input) -> Expression:
        name = source.column.input_name
        is_read = not isinstance(source, LevelInput) and name not in self._as_numbers
        return (
            raw_column(name) if is_read else plain_reading(source, raw_column(name))
        )  # its DataField lists the blanks

    def trimmed(self, name: str) -> Expression:
        return exp.Trim(this=raw_column(name))

    def unreadable_date(self, name: str) -> Expression:
        return exp.Null()

    def part_of_text(self, text: Expression, start: int, size: int) -> Expression:
        return exp.Substring(this=text.copy(), start=number(start), length=number(size))

    def first_digits(self, text: Expression) -> Expression:
        return exp.RegexpExtract(this=text.copy())
