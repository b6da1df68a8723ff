"""Drawing charts. No pyplot, so there is no global state and no window."""

import io
import math
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from ..metrics.charts import Chart, Line
from .artifact import Artifact

_PAIRS = [colormaps["tab20"](position) for position in range(20)]
COLOURS = [*_PAIRS[::2], *_PAIRS[1::2]]
_LEGEND_ROWS = 18
_STYLES: dict[str, dict[str, Any]] = {
    "line": {},
    "dots": {"linestyle": "", "marker": ".", "alpha": 0.5},
    "marked": {"marker": "o", "markersize": 3.5},
    "steps": {"drawstyle": "steps-post"},
}


def literal(text: object, most: int = 60) -> str:
    """Users' text, shortened, and safe from being read as mathematics."""
    text = str(text)
    return (text if len(text) <= most else text[: most - 1] + "…").replace("$", r"\$")


def new_figure(width: float = 5.2, height: float = 4.0) -> Any:
    return Figure((width, height), dpi=100, layout="constrained")


def dress(axes: Any, title: str, x_label: str = "", y_label: str = "") -> None:
    axes.set_title(title, fontsize=11)
    axes.set(xlabel=x_label, ylabel=y_label, axisbelow=True)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)


def png(figure: Any) -> bytes:
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    return _encoded(canvas)


def _encoded(canvas: Any) -> bytes:
    buffer = io.BytesIO()
    Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB").save(buffer, "png", compress_level=2)
    return buffer.getvalue()


def _plot(axes: Any, position: int, line: Line) -> Any:
    return axes.plot(line.x, line.y, color=COLOURS[position % len(COLOURS)], linewidth=1.5, **_STYLES[line.style])[0]


def _legend_columns(chart: Chart) -> int:
    labelled = [line for line in chart.lines if line.label]
    return math.ceil(len(labelled) / _LEGEND_ROWS)


def _draw(figure: Any, chart: Chart) -> tuple[Any, list[Any]]:
    axes = figure.subplots()
    dress(axes, literal(chart.title), literal(chart.x_label), literal(chart.y_label))
    if chart.limits:
        left, right, bottom, top = chart.limits
        across, up = 0.02 * (right - left), 0.02 * (top - bottom)
        axes.set(xlim=(left - across, right + across), ylim=(bottom - up, top + up))
        if chart.diagonal:
            axes.plot([left, right], [bottom, top], color="0.6", linestyle=":", linewidth=1)
    handles = [_plot(axes, position, line) for position, line in enumerate(chart.lines)]
    if _legend_columns(chart):
        figure.legend(
            handles,
            [literal(line.label, 28) for line in chart.lines],
            loc="outside right center",
            ncols=_legend_columns(chart),
            fontsize=8,
            frameon=False,
        )
    return axes, handles


def chart_png(chart: Chart) -> bytes:
    figure = new_figure(5.2 + _legend_columns(chart))
    _draw(figure, chart)
    return png(figure)


def chart_artifact(chart: Chart) -> Artifact:
    return Artifact(f"{chart.name}.png", chart.title, chart_png(chart))


class TrialPictures:
    """One search's trial pictures: the frame is drawn once, and only the lines and the caption each time."""

    def __init__(self, chart: Chart) -> None:
        self._labels = [line.label for line in chart.lines]
        figure = new_figure(4.2 + 1.2 * _legend_columns(chart), 3.8)
        self._axes, self._lines = _draw(figure, chart)
        self._caption = self._axes.text(0.97, 0.04, "", transform=self._axes.transAxes, ha="right", fontsize=9)
        for artist in (*self._lines, self._caption):
            artist.set_animated(True)
        self._canvas = FigureCanvasAgg(figure)
        self._canvas.draw()
        self._frame = self._canvas.copy_from_bbox(figure.bbox)

    def png(self, chart: Chart, caption: str) -> bytes:
        if [line.label for line in chart.lines] != self._labels:
            return TrialPictures(chart).png(chart, caption)
        self._canvas.restore_region(self._frame)
        for artist, line in zip(self._lines, chart.lines, strict=True):
            artist.set_data(line.x, line.y)
        self._caption.set_text(caption)
        for artist in (*self._lines, self._caption):
            self._axes.draw_artist(artist)
        return _encoded(self._canvas)


def confusion_png(counts: pd.DataFrame) -> bytes:
    side = min(3 + 0.35 * len(counts), 14)
    figure, values = new_figure(side + 0.4, side), counts.to_numpy()
    axes, labels = figure.subplots(), [literal(label, 24) for label in counts.index]
    axes.imshow(values, cmap="Blues", vmin=0)
    axes.set(xlabel="Predicted", ylabel="Actual")
    axes.set_title("Confusion matrix, test rows", fontsize=11)
    axes.set_xticks(range(len(labels)), labels, rotation=30 if sum(map(len, labels)) > 30 else 0)
    axes.set_yticks(range(len(labels)), labels)
    for (row, column), count in np.ndenumerate(values if len(values) <= 30 else []):
        axes.text(
            column,
            row,
            f"{count:,}",
            ha="center",
            va="center",
            color="white" if count > 0.6 * values.max() else "black",
        )
    return png(figure)


def bars_png(title: str, x_label: str, values: pd.Series, most: int = 20) -> bytes:
    shown = values.iloc[:most][::-1]
    figure = new_figure(5.6, 1.2 + 0.22 * len(shown))
    axes = figure.subplots()
    axes.barh(range(len(shown)), shown, color=COLOURS[0], tick_label=[literal(name, 32) for name in shown.index])
    dress(axes, title, x_label)
    return png(figure)
