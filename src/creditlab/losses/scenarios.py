"""Reading scenarios: weighted paths of economic features, by month from now."""

from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from ..config import DataConfig
from ..data.files import Request, read_file
from ..data.schema.learn_columns import learn_marks, summarise_columns
from ..errors import UserError, listing
from ..invocation import option
from ..scoring.columns import Column, find_column
from ..scoring.values import name_key

MOST_SCENARIOS = 20
_KEYS = ("scenario", "weight", "period")
_ROUNDING = 0.011  # three weights of 0.33 add up to 1


@dataclass(frozen=True)
class Scenario:
    """One path of the economy. Without features, every loan's own stay as they are."""

    name: str = "unchanged"
    weight: float = 1.0
    periods: np.ndarray = field(default_factory=lambda: np.ones(1))  # rising, from 1
    cells: pd.DataFrame = field(default_factory=pd.DataFrame)  # a row for each of `periods`, as it was written
    decimal: str = "."

    def place(self, month: int) -> int:
        """Return the row of `cells` for a month. Each holds until the next, and the last one for ever."""
        return int(np.searchsorted(self.periods, month, side="right")) - 1

    def numbers(self, feature: str) -> np.ndarray:
        """Return one feature's path as it was written."""
        return self.values(Column(feature, nominal=False))

    def values(self, reader: Column) -> np.ndarray:
        """Return one feature's path as a model reads it, so that a percentage has the unit that it had in training."""
        return reader.with_decimal(self.decimal).read(self.cells[find_column(reader.input_name, self.cells.columns)])[0]


def read_scenarios(source: Path | str | pd.DataFrame, inputs: Collection[str], notes: list[str]) -> list[Scenario]:
    """Read a table with the columns `scenario`, `weight` and `period`, and any of the models' `inputs`."""
    flag, request = option("scenarios"), Request(list(_KEYS), header=True)
    frame = source if isinstance(source, pd.DataFrame) else read_file(Path(source), request)
    frame = frame.rename(columns=str).reset_index(drop=True)
    labels = [find_column(name, frame.columns) for name in _KEYS]
    features = [name for name in frame.columns if name not in labels]
    if None in labels or not features or frame.empty or frame.columns.has_duplicates:
        raise UserError(
            f"{flag} needs rows with the columns {listing(_KEYS)} and at least one feature, each once. "
            f"It has {len(frame):,} rows of {listing(frame.columns)}."
        )
    features = _used(features, inputs, notes)
    data = DataConfig(numeric=[*map(str, labels[1:]), *features])
    marks = learn_marks(summarise_columns(frame, data.numeric, data), data, request.separator)
    numbers = {
        name: Column(name, False, decimal=marks[name], hundred_percent=1.0).read(frame[name])[0] for name in marks
    }
    names = frame[labels[0]].astype("str").fillna("").str.strip()
    # A spreadsheet often gives a scenario's weight only once.
    weights = pd.Series(numbers.pop(str(labels[1]))).groupby(names.map(name_key))
    for name, wrong in ((labels[0], names == ""), *((name, np.isnan(values)) for name, values in numbers.items())):
        if wrong.any():
            raise UserError(f"{flag} has no usable '{name}' in data row {np.argmax(wrong) + 1}. Fill it in.")
    if weights.ngroups > MOST_SCENARIOS:
        raise UserError(f"{flag} has {weights.ngroups:,} scenarios, and the limit is {MOST_SCENARIOS}. Remove some.")
    total = _total_weight(weights, names)
    periods, scenarios = numbers[str(labels[2])], []
    for rows in sorted(weights.indices.values(), key=min):
        name, rows = names[rows[0]], rows[np.argsort(periods[rows], kind="stable")]
        if periods[rows[0]] != 1 or (periods[rows] % 1).any() or not np.diff(periods[rows]).all():
            raise UserError(
                f"In {flag}, the periods of '{name}' must be whole months from now that start at 1, each once."
            )
        weight = float(weights.obj[rows].max() / total)
        scenarios.append(Scenario(name, weight, periods[rows], frame.loc[rows, features], marks[features[0]]))
    return scenarios


def _used(features: list[str], inputs: Collection[str], notes: list[str]) -> list[str]:
    used = [name for name in features if find_column(name, inputs) is not None]
    unused = (
        f"Neither model uses {listing(repr(name) for name in features if name not in used)} of {option('scenarios')}."
    )
    if not used:
        raise UserError(f"{unused} Name each column as the feature that it is.")
    notes += [unused] if used != features else []
    return used


def _total_weight(weights: "pd.api.typing.SeriesGroupBy", names: pd.Series) -> float:
    flag = option("scenarios")
    if (wrong := (weights.transform("nunique") != 1) | (weights.obj < 0)).any():
        raise UserError(f"In {flag}, '{names[wrong].iloc[0]}' needs one weight of 0 or more, the same in all its rows.")
    total = float(weights.max().sum())
    if min(abs(total - 1), abs(total / 100 - 1)) > _ROUNDING:
        raise UserError(f"The weights in {flag} add up to {total:g}. Make them add up to 1, or to 100.")
    return total
