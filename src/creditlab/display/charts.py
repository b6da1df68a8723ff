"""A page's chart as plain data. `templates/figures.js` draws it, and `Figure.frame` gives its numbers."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd

Kind = Literal["number", "share", "count", "text"]
Style = Literal["line", "marked", "steps", "dots", "bars", "band"]
Values: TypeAlias = Sequence[Any] | np.ndarray | pd.Series | pd.Index


@dataclass(frozen=True)
class Axis:
    label: str
    kind: Kind = "number"  # a share is shown as a percentage; texts keep the order in which they come
    limits: tuple[float | None, float | None] = (None, None)  # an end that is None fits the series on show


@dataclass(frozen=True)
class Series:
    """`x`, `y`, `low` and `high` are equally long, and NaN leaves a gap, as does "" among names.

    `low` and `high` bound `y`: a shaded band round a line, whiskers on anything else.
    The style `band` is the shading alone.
    """

    label: str  # its colour goes by its place, which a series with no values can hold
    x: Values
    y: Values
    style: Style = "line"
    low: Values | None = None
    high: Values | None = None
    shown: bool = True  # until the reader switches it


@dataclass(frozen=True)
class Reference:
    """A dashed line across the chart, at a value of `x` or of `y`."""

    label: str = ""
    x: float | str | None = None
    y: float | None = None


@dataclass(frozen=True)
class Figure:
    title: str
    x: Axis
    y: Axis
    series: Sequence[Series]
    references: Sequence[Reference] = ()
    note: str = ""
    diagonal: bool = False  # the line on which y equals x
    sideways: bool = False  # x runs down the side, which suits long names
    wide: bool = False  # takes a whole row of the page

    def frame(self) -> pd.DataFrame:
        """A column for each series if they share their `x`; otherwise one series under the other."""
        filled = [series for series in self.series if len(series.x)]
        if not filled:
            return pd.DataFrame()
        x = list(filled[0].x)
        if any(list(series.x) != x for series in filled):
            return pd.concat(map(self._labelled_rows, filled), ignore_index=True)
        values = pd.concat([self._values(series, series.label or self.y.label) for series in filled], axis=1)
        table = pd.concat([pd.Series(x, name=self.x.label), values], axis=1)
        return table[[name != "" for name in x]]

    def _labelled_rows(self, series: Series) -> pd.DataFrame:
        labels = pd.Series([series.label] * len(series.x), name="")
        return pd.concat(
            [labels, pd.Series(list(series.x), name=self.x.label), self._values(series, self.y.label)], axis=1
        )

    @staticmethod
    def _values(series: Series, name: str) -> pd.DataFrame:
        columns = {name: series.y, f"{name}, from": series.low, f"{name}, to": series.high}
        return pd.DataFrame({key: np.asarray(values, float) for key, values in columns.items() if values is not None})

    def to_dict(self) -> dict[str, Any]:
        """As JSON can hold it."""
        plain = asdict(self)
        for series in plain["series"]:
            series["x"] = [str(name) for name in series["x"]] if self.x.kind == "text" else _numbers(series["x"])
            for key in ("y", "low", "high"):
                if series[key] is not None:
                    series[key] = _numbers(series[key])
        for reference in plain["references"]:
            for key in ("x", "y"):
                if not isinstance(reference[key], str | None):
                    reference[key] = _numbers([reference[key]])[0]
        return plain


def _numbers(values: Values) -> list[float | None]:
    return [float(f"{value:.7g}") if np.isfinite(value) else None for value in np.asarray(values, float)]
