"""The survival tree's chart of its leaves, which `chart_png` converts to a `Figure`."""

from typing import Any, NamedTuple


class Line(NamedTuple):
    label: str
    x: Any
    y: Any
    style: Any


class Chart(NamedTuple):
    name: str
    title: str
    x_label: str
    y_label: str
    lines: list[Line]


line = Line
