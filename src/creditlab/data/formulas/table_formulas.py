"""The formulas of `data.derive` and `data.exclude`, on one table."""

from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from ...config import DataConfig
from ...errors import UserError, unknown
from ...scoring.columns import find_column
from ...scoring.derived import DerivedColumn, FormulaInput
from ...scoring.formulas import columns_in
from ..schema.column_stats import ColumnStats
from ..schema.learn_columns import learn_marks, summarise_columns
from ..schema.roles import columns_with_roles
from .inputs import as_type, learn_input, with_compared_texts, with_examples
from .trees import Type, Typed, build_tree

_NEVER_AN_INPUT = {
    "target": "it is the target",
    "event time": "it is part of the target",
    "protected": "it is protected",
    "weight": "a sampling weight reveals the outcome",
    "fold": "it gives the folds",
}


class TableFormulas:
    """Builds formulas on a table's raw columns. A formula may also use the features that were derived before it."""

    def __init__(
        self, frame: pd.DataFrame, data: DataConfig, marks: Mapping[str, str], labels: Mapping[str, dict[str, str]]
    ) -> None:
        self._frame = frame
        self._data = data
        self._marks = marks
        self._labels = labels
        self._stats: dict[str, ColumnStats] = {}
        self._inputs: dict[str, FormulaInput] = {}
        self._derived: dict[str, Typed] = {}

    def derive(self, formulas: Mapping[str, str]) -> list[DerivedColumn]:
        """Return a column for each formula, which is `nominal` if it gives text. Its categories are not learned yet."""
        roles = columns_with_roles(self._data)
        columns = []
        for name, text in formulas.items():
            where = f"data.derive.{name}"
            if name in roles:
                raise UserError(
                    f"'{name}' is derived, so it can only be a feature, but {roles[name].reason}. Add it to the file."
                )
            typed = self._derived[name] = build_tree(where, text, self._lookup)
            if typed.type == "date":
                raise UserError(
                    f"{where} gives a date, which is no feature. Use days_between(from, to) or month(date)."
                )
            for used in columns_in(typed.tree):
                if used in roles and (why := _NEVER_AN_INPUT.get(roles[used].kind)):
                    raise UserError(f"{where} cannot use '{used}', because {why}. Remove it from the formula.")
            columns.append(self._column(where, name, text, typed))
        return self._with_inputs(columns)

    def condition(self, key: str, text: str) -> DerivedColumn:
        """Return a column of 1, 0 and blanks, named by the key that gave it."""
        return self._with_inputs([self._column(key, key, text, build_tree(key, text, self._lookup, "condition"))])[0]

    def number(self, key: str, text: str) -> DerivedColumn:
        """Return a column of numbers, named by the key that gave it."""
        return self._with_inputs([self._column(key, key, text, build_tree(key, text, self._lookup, "number"))])[0]

    def _column(self, where: str, name: str, text: str, typed: Typed) -> DerivedColumn:
        if not columns_in(typed.tree):
            raise UserError(f'{where} ({text}) uses no column. Put a name with spaces in "double quotes".')
        is_text = typed.type == "text"
        return DerivedColumn(name, nominal=is_text, formula=text, tree=typed.tree, gives_text=is_text)

    def _with_inputs(self, columns: list[DerivedColumn]) -> list[DerivedColumn]:
        """Give the columns their sources. They share a raw column's reader, which knows every text named beside it."""
        sources = {}
        for name in dict.fromkeys(name for column in columns for name in columns_in(column.tree)):
            source = with_examples(self._inputs[name], self._frame[name])
            sources[name] = with_compared_texts(source, [one.tree for one in columns], self._stats[name].sample)
        return [replace(column, sources=[sources[name] for name in columns_in(column.tree)]) for column in columns]

    def _lookup(self, given: str, assumed: Type) -> Typed:
        found = find_column(given, [*self._frame.columns, *self._derived])
        if found is None:
            raise unknown("column", given, [*self._frame.columns, *self._derived])
        name = str(found)
        if name in self._derived:
            return self._derived[name]
        if name not in self._inputs:
            stats = self._stats[name] = summarise_columns(self._frame, [name], self._data)[name]
            if not stats.filled and assumed == "any":
                return Typed(["column", name], "any")
            mark = self._marks.get(name) or learn_marks({name: stats}, self._data, ",").get(name)
            source = learn_input(stats, mark, self._data, self._labels.get(name))
            self._inputs[name] = source if stats.filled else as_type(source, assumed)
        return Typed(["column", name], self._inputs[name].value_type, self._inputs[name].decimal)
