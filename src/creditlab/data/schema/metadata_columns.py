"""Reading row metadata: the columns, such as weights, that go with each row but are not features."""

from dataclasses import asdict, dataclass, field, replace
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from ...config import DataConfig
from ...display.formats import counted
from ...errors import UserError
from ...prepare.learn import MISSING_LEVEL
from ...prepare.row_metadata import RowMetadata
from ...scoring.columns import Column, find_column
from .categories import learn_levels
from .learn_columns import Marks, Summaries
from .roles import as_number

_MOST_PLAIN_GROUPS = 6  # a protected number with more values is banded
_OTHER_CATEGORY = "(other)"


@dataclass(frozen=True)
class MetadataColumns:
    """Reads row metadata. It is stored with a search, so that later files are read in the same way."""

    readers: dict[str, Column] = field(default_factory=dict)  # by name
    weight: str | None = None
    exposure: str | None = None
    loss_rate: str | float | None = None
    margin: str | float | None = None
    benchmarks: list[str] = field(default_factory=list)
    protected: dict[str, list[float]] = field(default_factory=dict)  # the cut points of each; empty if categorical

    @classmethod
    def learn(cls, frame: pd.DataFrame, data: DataConfig, summaries: Summaries, marks: Marks) -> "MetadataColumns":
        def number(name: str) -> Column:
            return Column(name, nominal=False, missing=summaries[name].missing, decimal=marks.get(name, "."))

        def categories(name: str) -> Column:
            return learn_levels(name, frame[name], summaries[name].missing)

        loss_rate, margin = (_number_or_name(text) for text in (data.loss_rate, data.margin))
        readers = {n: number(n) for n in (data.weight, data.exposure, loss_rate, margin) if isinstance(n, str)}
        readers |= {name: number(name) if name in marks else categories(name) for name in data.benchmark}
        protected = {}
        for name, cuts in data.protected_cuts.items():
            if cuts and name not in marks:
                raise UserError(
                    f"'{name}' is not numeric, so it cannot be banded. Remove its cuts from data.protected."
                )
            banded = bool(cuts) or (name in marks and summaries[name].distinct > _MOST_PLAIN_GROUPS)
            readers[name] = number(name) if banded else categories(name)
            protected[name] = sorted(set(cuts)) or (_quartiles(readers[name].read(frame[name])[0]) if banded else [])
        return cls(readers, data.weight, data.exposure, loss_rate, margin, data.benchmark, protected)

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "MetadataColumns":
        readers = {name: Column(**one) for name, one in stored.get("readers", {}).items()}
        return replace(cls(**stored), readers=readers)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def for_monitoring(self) -> "MetadataColumns":
        """Return a reader without the profit columns and benchmarks, so that bad values in them cause no error."""
        return replace(self, exposure=None, loss_rate=None, margin=None, benchmarks=[])

    def read(self, frame: pd.DataFrame) -> RowMetadata:
        """Read the metadata for which `frame` has columns. The weights are not scaled yet."""
        cells = {name: frame[label] for name in self.readers if (label := find_column(name, frame.columns)) is not None}
        values = {name: self.readers[name].read(column)[0] for name, column in cells.items()}

        def amounts(key: str, source: str | float | None) -> np.ndarray | None:
            if isinstance(source, float):
                return np.full(len(frame), source)
            return _checked(key, values[source], cells[source]) if source in cells else None

        weight = amounts("weight", self.weight)
        exposure, loss_rate, margin = (amounts(key, getattr(self, key)) for key in ("exposure", "loss_rate", "margin"))
        gain = loss = None
        if exposure is not None and loss_rate is not None and margin is not None:
            gain, loss = exposure * margin, exposure * loss_rate
        return RowMetadata(
            weight=weight,
            gain=gain,
            loss=loss,
            benchmarks={name: values[name] for name in self.benchmarks if name in values},
            protected={name: self._groups(name, values[name]) for name in self.protected if name in values},
        )

    def _groups(self, name: str, values: np.ndarray) -> np.ndarray:
        column, cuts = self.readers[name], self.protected[name]
        if column.nominal:
            names, codes = [*column.levels, _OTHER_CATEGORY], values
        else:
            between = [f"{low:g} to < {high:g}" for low, high in pairwise(cuts)]
            names, codes = [f"< {cuts[0]:g}", *between, f">= {cuts[-1]:g}"], np.searchsorted(cuts, values, "right")
        return np.array([*names, MISSING_LEVEL])[np.where(np.isnan(values), -1, codes).astype(int)]


def _number_or_name(text: str | None) -> str | float | None:
    number = None if text is None else as_number(text)
    if number is not None and number < 0:
        raise UserError(f"data.loss_rate and data.margin cannot be negative, but one is {text}. Set it to 0 or more.")
    return text if number is None else number


def _quartiles(values: np.ndarray) -> list[float]:
    return np.unique(np.nanquantile(values, [0.25, 0.5, 0.75], method="higher")).tolist()


def _checked(key: str, values: np.ndarray, cells: pd.Series) -> np.ndarray:
    wrong = ~(values >= 0)
    if wrong.any():
        first = cells[wrong].iloc[0]
        held = "is blank" if pd.isna(first) or not str(first).strip() else f"has '{first}'"
        raise UserError(
            f"data.{key}='{cells.name}' must be a number of 0 or more in every row, but data row "
            f"{cells.index[wrong][0] + 1} {held} ({counted(int(wrong.sum()), 'such row')} in all). Fix or remove them."
        )
    return values
