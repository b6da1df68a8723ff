"""Adding the features of `data.derive` to a table, and finding the rows of `data.exclude`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from ..config import DataConfig
from ..config.missing_codes import by_column
from ..errors import UserError
from ..scoring.columns import raw_cells
from ..scoring.derived import DerivedColumn
from ..scoring.values import level_key
from .files import Request
from .schema.kinds import Kind


@dataclass(frozen=True)
class Formulas:
    """The formulas of a table's `data.` keys."""

    derived: list[DerivedColumn] = field(default_factory=list)
    exclusions: dict[str, DerivedColumn] = field(default_factory=dict)  # by label
    declined: DerivedColumn | None = None

    @property
    def columns(self) -> list[DerivedColumn]:
        """The formulas that any other file of the same rows must be able to work out."""
        return [*self.derived, *self.exclusions.values()]

    def excluded(self, frame: pd.DataFrame) -> dict[str, np.ndarray]:
        return {label: rows_where(frame, condition) for label, condition in self.exclusions.items()}


def learn_formulas(frame: pd.DataFrame, data: DataConfig, marks: Mapping[str, str], request: Request) -> Formulas:
    if not (data.derive or data.exclude or data.declined):
        return Formulas()
    from .formulas.table_formulas import TableFormulas  # sqlglot is slow to import

    formulas = TableFormulas(frame, data, marks, request.labels)
    return Formulas(
        [_with_keys(column, data) for column in formulas.derive(data.derive)],
        {label: formulas.condition(f"data.exclude.{label}", text) for label, text in data.exclude.items()},
        formulas.condition("data.declined", data.declined) if data.declined else None,
    )


def _with_keys(column: DerivedColumn, data: DataConfig) -> DerivedColumn:
    """Apply the user's keys. Codes for every column describe the file, so a result such as -1 is not missing."""
    if column.nominal and column.name in data.numeric:
        raise UserError(f"'{column.name}' is in data.numeric, but its formula gives text. Use number(text) in it.")
    nominal = column.nominal or column.name in data.nominal
    missing = {*map(level_key, by_column(data.missing).get(column.name, [])), *([""] if nominal else [])}
    return replace(column, nominal=nominal, missing=sorted(missing))


def with_derived(frame: pd.DataFrame, columns: Sequence[DerivedColumn]) -> pd.DataFrame:
    """Return the frame with each formula's results as a column."""
    if not columns:
        return frame
    cells = raw_cells(columns, frame)
    results = pd.DataFrame({column.name: column.work_out(cells)[0].to_numpy() for column in columns}, frame.index)
    return pd.concat([frame.drop(columns=results.columns, errors="ignore"), results], axis=1)


def derived_kind(column: DerivedColumn, results: pd.Series, data: DataConfig) -> Kind:
    """Return the kind of a derived column. It follows the formula's type, and is not guessed from its values."""
    if column.name in data.drop:
        return Kind(column.name, "dropped", "it is in data.drop")
    if results.nunique(dropna=False) < 2:
        return Kind(column.name, "constant", f"{column.formula} is the same in every row")
    return Kind(column.name, "nominal" if column.nominal else "number", f"derived: {column.formula}")


def rows_where(frame: pd.DataFrame, condition: DerivedColumn) -> np.ndarray:
    """Return the mask of the rows that meet a condition. A blank does not, and an unreadable value is refused."""
    cells = raw_cells([condition], frame)
    results, unreadable = condition.work_out(cells)
    if (undecided := unreadable & results.isna().to_numpy()).any():
        row = int(undecided.argmax())
        values = ", ".join(f"{one.name}='{cells[one.name].iloc[row]}'" for one in condition.sources)
        raise UserError(
            f"{condition.name} cannot read data row {frame.index[row] + 1} ({values}). "
            "Fix that value, or list it in data.missing."
        )
    return results.to_numpy() == 1
