"""Drawing a run's pictures. No pyplot, so there is no global state and no window.

Margins and labels have fixed places: a layout engine measures each label several times, which triples the cost.
"""

import io
import math
import threading
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps, font_manager
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure as MatplotlibFigure
from matplotlib.ticker import AutoLocator, PercentFormatter
from matplotlib.transforms import offset_copy
from PIL import Image, ImageDraw, ImageFont

from ..charts import Figure, Series
from .labels import choose_fonts, distinct_literals, inches_for, literal

_PAIRS = [colormaps["tab20"](position) for position in range(20)]
COLOURS = [*_PAIRS[::2], *_PAIRS[1::2]]
_LEGEND_ROWS = 18
SMALL_TEXT = 8  # points
_STYLES: dict[str, dict[str, Any]] = {
    "line": {},
    "dots": {"linestyle": "", "marker": ".", "alpha": 0.5},
    "marked": {"marker": "o", "markersize": 3.5},
    "steps": {"drawstyle": "steps-post"},
}
_ONE_PICTURE_AT_A_TIME = threading.Lock()
_trial_frames: "deque[_Frame]" = deque(maxlen=4)


@dataclass(frozen=True)
class Margins:
    """The space around axes, in inches. The defaults suit numbers along both axes."""

    left: float = 0.85
    right: float = 0.2
    bottom: float = 0.55
    top: float = 0.35


def new_figure(width: float, height: float) -> Any:
    return MatplotlibFigure((width, height), dpi=100, layout="none")  # type: ignore[arg-type]


def add_axes(figure: Any, margins: Margins, cell: tuple[float, float, float, float] | None = None) -> Any:
    """Add axes to a figure. `cell` is the left, bottom, width and height, in inches, of the part to fill."""
    across, up = figure.get_size_inches()
    left, bottom, width, height = cell or (0, 0, across, up)
    width -= margins.left + margins.right
    height -= margins.bottom + margins.top
    axes = figure.add_axes(
        ((left + margins.left) / across, (bottom + margins.bottom) / up, width / across, height / up)
    )
    axes.tick_params(labelsize=SMALL_TEXT, left=False, bottom=False, pad=0)
    axes.set_title("", y=1)
    # An axis's label stands at the outer edge of its margin.
    below = offset_copy(axes.transAxes, figure, y=0.25 - margins.bottom)
    beside = offset_copy(axes.transAxes, figure, x=0.22 - margins.left)
    axes.xaxis.set_label_coords(0.5, 0, below)
    axes.yaxis.set_label_coords(0, 0.5, beside)
    for axis in (axes.xaxis, axes.yaxis):
        few_ticks = AutoLocator()
        few_ticks.set_params(nbins=5)
        axis.set_major_locator(few_ticks)
    return axes


def new_axes(width: float = 5.6, height: float = 4.0, margins: Margins | None = None) -> Any:
    return add_axes(new_figure(width, height), margins or Margins())


def named_rows(names: Sequence[object], most_letters: int = 36) -> Any:
    """Return axes with a row for each name, the first at the top, at heights 0, 1 and so on."""
    labels = distinct_literals(names, most_letters)
    margins = Margins(left=inches_for(labels, SMALL_TEXT) + 0.2, right=0.3)
    axes = new_axes(margins.left + 4.2, min(1.1 + 0.2 * len(labels), 30), margins)
    label_rows(axes, labels)
    return axes


def label_rows(axes: Any, labels: Sequence[str]) -> None:
    """Label the rows with plain texts, which are much faster to draw than ticks."""
    axes.set(yticks=[], ylim=(max(len(labels), 1) - 0.4, -0.6))
    for height, label in enumerate(labels):
        axes.text(-0.015, height, label, transform=axes.get_yaxis_transform(), size=SMALL_TEXT, ha="right", va="center")


def style_axes(axes: Any, title: str, x_label: str = "", y_label: str = "") -> None:
    axes.set_title(title, fontsize=10.5, y=1)
    axes.set(xlabel=x_label, ylabel=y_label, axisbelow=True)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(color="0.92")


def png(figure: Any) -> bytes:
    return _encoded(_pixels(_drawn(figure)))


def _drawn(figure: Any) -> Any:
    choose_fonts(figure)
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    return canvas


def _pixels(canvas: Any) -> Image.Image:
    return Image.frombuffer("RGBA", canvas.get_width_height(), canvas.buffer_rgba()).convert("RGB")


def _encoded(pixels: Image.Image) -> bytes:
    """Encode a picture as a PNG with a palette, which is smaller and several times faster than full colour."""
    buffer = io.BytesIO()
    pixels.quantize(method=Image.Quantize.FASTOCTREE).save(buffer, "png", compress_level=1)
    return buffer.getvalue()


def _plot(axes: Any, position: int, line: Series) -> Any:
    return axes.plot(line.x, line.y, color=COLOURS[position % len(COLOURS)], linewidth=1.5, **_STYLES[line.style])[0]


def _draw(chart: Figure, width: float, height: float) -> tuple[Any, list[Any]]:
    """Return the axes of a chart and their lines. A legend adds to the width."""
    labels = distinct_literals((line.label for line in chart.series if line.label), 28)
    columns = math.ceil(len(labels) / _LEGEND_ROWS)
    legend_width = columns * (inches_for(labels, SMALL_TEXT) + 0.55)
    axes = new_axes(width + legend_width, height, Margins(right=0.2 + legend_width))
    style_axes(axes, literal(chart.title), literal(chart.x.label), literal(chart.y.label))
    for axis, described in ((axes.xaxis, chart.x), (axes.yaxis, chart.y)):
        if described.kind == "share":
            axis.set_major_formatter(PercentFormatter(1))
    (left, right), (bottom, top) = chart.x.limits, chart.y.limits
    if left is not None and right is not None and bottom is not None and top is not None:
        across, up = 0.02 * (right - left), 0.02 * (top - bottom)
        axes.set(xlim=(left - across, right + across), ylim=(bottom - up, top + up))
        if chart.diagonal:
            axes.plot([left, right], [bottom, top], color="0.6", linestyle=":", linewidth=1)
    handles = [_plot(axes, position, line) for position, line in enumerate(chart.series)]
    if labels:
        labelled = [handle for handle, line in zip(handles, chart.series, strict=True) if line.label]
        axes.figure.legend(labelled, labels, loc="center right", ncols=columns, fontsize=SMALL_TEXT, frameon=False)
    return axes, handles


def chart_png(chart: Figure) -> bytes:
    """Draw a chart of lines or dots. Bars, bands and reference lines are drawn only on pages."""
    axes, _ = _draw(chart, 5.2, 4.0)
    return png(axes.figure)


def trial_png(chart: Figure, caption: str) -> bytes:
    """Draw a trial's chart, reusing the axes of earlier trials on the same data."""
    with _ONE_PICTURE_AT_A_TIME:
        frame = next((frame for frame in _trial_frames if frame.fits(chart)), None)
        if frame is None:
            frame = _Frame(chart)
            _trial_frames.append(frame)
        pixels = frame.pixels(chart, caption)
    return _encoded(pixels)


class _Frame:
    """The part of a picture that all trials on the same data share. Only the lines and the caption are drawn again."""

    def __init__(self, chart: Figure) -> None:
        self._empty = _without_points(chart)
        self._axes, self._lines = _draw(chart, 4.2, 3.6)
        for artist in self._lines:
            artist.set_animated(True)
        self._canvas = _drawn(self._axes.figure)
        self._frame = self._canvas.copy_from_bbox(self._axes.figure.bbox)
        # Matplotlib takes longer over one line of text than over all the rest, so Pillow writes the caption.
        font = font_manager.findfont("DejaVu Sans")
        self._font = ImageFont.truetype(str(font), 13, layout_engine=ImageFont.Layout.BASIC)
        right, up = self._axes.transAxes.transform((0.97, 0.04))
        self._caption_end = round(right), round(self._axes.figure.bbox.height - up)

    def fits(self, chart: Figure) -> bool:
        return _without_points(chart) == self._empty

    def pixels(self, chart: Figure, caption: str) -> Image.Image:
        self._canvas.restore_region(self._frame)
        for artist, line in zip(self._lines, chart.series, strict=True):
            artist.set_data(line.x, line.y)
            self._axes.draw_artist(artist)
        pixels = _pixels(self._canvas)
        ImageDraw.Draw(pixels).text(self._caption_end, caption, "black", self._font, anchor="rs")
        return pixels


def _without_points(chart: Figure) -> Figure:
    return replace(chart, series=[replace(line, x=[], y=[]) for line in chart.series])


def confusion_png(counts: pd.DataFrame, rows: str = "test set") -> bytes:
    values = counts.to_numpy()
    labels = distinct_literals(counts.index, 24)
    side = min(1.8 + 0.4 * len(labels), 13)
    widest = inches_for(labels, SMALL_TEXT)
    upright = widest > side / len(labels) - 0.05
    margins = Margins(left=widest + 0.45, bottom=widest + 0.4 if upright else 0.55)
    axes = new_axes(side + margins.left + margins.right, side + margins.bottom + margins.top, margins)
    borders = np.arange(len(labels) + 1) - 0.5
    axes.pcolormesh(borders, borders, values, cmap="Blues", vmin=0)
    axes.invert_yaxis()
    axes.set(xlabel="Predicted", ylabel="Actual")
    axes.set_title(f"Confusion matrix, {rows}", fontsize=10.5, y=1)
    axes.set_xticks(range(len(labels)), labels, rotation=90 if upright else 0)
    axes.set_yticks(range(len(labels)), labels)
    for (row, column), count in np.ndenumerate(values if len(values) <= 30 else []):
        colour = "white" if count > 0.6 * values.max() else "black"
        axes.text(column, row, f"{count:,}", ha="center", va="center", color=colour, fontsize=9)
    return png(axes.figure)


def add_bars(axes: Any, lengths: pd.Series, colour: Any = COLOURS[0]) -> None:
    """Add horizontal bars at heights 0, 1 and so on. They are one stepped shape, which is much faster to draw."""
    borders = (np.arange(len(lengths))[:, None] + [-0.4, 0.4]).ravel()
    with_gaps = np.column_stack([lengths, np.zeros(len(lengths))]).ravel()[:-1]
    if len(lengths):
        axes.stairs(with_gaps, borders, orientation="horizontal", fill=True, color=colour)


def bars_png(title: str, x_label: str, values: pd.Series, most: int = 20) -> bytes:
    """Draw the first `most` values as horizontal bars, named by their index."""
    shown = values.iloc[:most]
    axes = named_rows(list(shown.index))
    add_bars(axes, shown)
    style_axes(axes, title, x_label)
    return png(axes.figure)
