"""An additive model's tables, each column's shape, and each pair as a map."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ...display.pictures.labels import distinct_literals, literal
from ...display.pictures.plots import COLOURS, Margins, style_axes
from ...models.additive.printed import NamedBins, PrintedModel, PrintedTable
from ...scoring.scorers.additive import AdditiveState
from ..artifacts.artifact import Artifact, table
from .fitted import FittedWinner, StoredWinner
from .panels import panel_pages

_MOST_EDGES = 5  # labelled on an axis
_MOST_LEVELS = 12


def additive_artifacts(fitted: FittedWinner[AdditiveState]) -> list[Artifact]:
    printed, scale = PrintedModel(fitted.model), _scale(fitted)
    sizes = pd.DataFrame(
        [(" with ".join(axis.column for axis in one.axes), one.size) for one in printed.shapes + printed.pairs],
        columns=["table", "size"],
    ).sort_values("size", ascending=False)
    adding_up = f"The intercept, one line for each feature and one for each pair add up to {scale}."
    artifacts = [
        table(
            "table_sizes", "Size of each effect", sizes, f"The standard deviation of what each table adds to {scale}."
        ),
        table("shapes", "Each feature's table", printed.shapes_frame(), adding_up),
    ]
    if printed.pairs:
        artifacts.append(table("pairs", "Each pair's table", printed.pairs_frame()))
    return artifacts


def _scale(winner: FittedWinner[AdditiveState] | StoredWinner) -> str:
    """Name what the tables add up to."""
    task = winner.model.output["task"]
    if task == "binary":
        return f"the log-odds of '{winner.labels[1]}'"
    return "the log-odds of the prediction" if task == "fraction" else "the prediction"


def shape_pictures(winner: StoredWinner) -> list[Artifact]:
    printed, scale = PrintedModel(winner.model), _scale(winner)
    # One scale for all panels, so that a weak column looks weak.
    reach = 1.08 * max((np.abs(shape.scores).max() for shape in printed.shapes), default=0)
    return panel_pages(
        "shapes",
        "Each feature's effect",
        printed.shapes,
        partial(_draw_shape, reach=reach),
        height=2.5,
        margins=Margins(left=0.65, right=0.15, bottom=0.8),
        note=f"What each bin adds to {scale}. Grey bars show the number of training rows.",
    )


def pair_pictures(winner: StoredWinner) -> list[Artifact]:
    printed, scale = PrintedModel(winner.model), _scale(winner)
    return panel_pages(
        "pairs",
        "Effects of pairs of features, largest first",
        printed.pairs,
        _draw_pair,
        height=3.2,
        margins=Margins(left=1.15, right=0.3, bottom=0.95),
        note=f"What a pair adds to {scale}, beyond its two features' own effects. Grey cells have no training rows.",
    )


def _draw_shape(axes: Any, shape: PrintedTable, reach: float) -> None:
    [axis] = shape.axes
    shown = _shown_bins(axis, shape.rows)
    borders = _borders(axis, shown)
    middles = (borders[:-1] + borders[1:]) / 2
    scores, rows = shape.scores[shown], shape.rows[shown]
    axes.stairs(-reach + 0.6 * reach * rows / rows.max(), borders, baseline=-reach, fill=True, color="0.85")
    axes.axhline(0, color="0.6", linewidth=0.8)
    steps = _number_bins(axis)
    if steps:
        axes.stairs(scores[:steps], borders[: steps + 1], baseline=None, color=COLOURS[0], linewidth=1.6)
    axes.plot(middles[steps:], scores[steps:], "o", color=COLOURS[0], markersize=4)
    axes.set_xticks(*_ticks(axis, shown), rotation=35, ha="right", rotation_mode="anchor")
    axes.set_ylim(-reach, reach)
    axes.locator_params("y", nbins=4)
    style_axes(axes, literal(axis.column, 34))


def _draw_pair(axes: Any, pair: PrintedTable) -> None:
    down, across = pair.axes
    shown_down = _shown_bins(down, pair.rows.sum(axis=1))
    shown_across = _shown_bins(across, pair.rows.sum(axis=0))
    scores = np.ma.masked_where(pair.rows == 0, pair.scores)[np.ix_(shown_down, shown_across)]
    reach = np.abs(scores).max()
    borders = _borders(across, shown_across), _borders(down, shown_down)
    axes.pcolormesh(*borders, scores, cmap="RdBu_r", vmin=-reach, vmax=reach)
    axes.set_title(f"darkest red +{reach:.2g}, darkest blue -{reach:.2g}", fontsize=8, y=1)
    axes.set_xticks(*_ticks(across, shown_across), rotation=35, ha="right", rotation_mode="anchor")
    axes.set_yticks(*_ticks(down, shown_down))
    axes.tick_params(labelsize=7)
    axes.set(xlabel=literal(across.column, 28), ylabel=literal(down.column, 24), facecolor="0.8")


def _number_bins(axis: NamedBins) -> int:
    """Return how many bins lie along a number line. The others stand alone."""
    return axis.bins["ordinary"] if "edges" in axis.bins else 0


def _shown_bins(axis: NamedBins, rows: np.ndarray) -> np.ndarray:
    return np.flatnonzero((rows > 0) | (np.arange(len(rows)) < _number_bins(axis)))


def _borders(axis: NamedBins, shown: np.ndarray) -> np.ndarray:
    """Return the bins' borders on an axis. A bin off the number line is drawn wider, to leave room for its name."""
    steps = _number_bins(axis)
    return np.cumsum([0, *np.where(shown < steps, 1, max(steps / 6, 1))])


def _ticks(axis: NamedBins, shown: np.ndarray) -> tuple[list[float], list[str]]:
    borders = _borders(axis, shown)
    steps = _number_bins(axis)
    at_edges = range(1, steps, steps // _MOST_EDGES + 1)
    alone = range(steps, len(shown), (len(shown) - steps) // _MOST_LEVELS + 1)
    places = [borders[k] for k in at_edges] + [(borders[k] + borders[k + 1]) / 2 for k in alone]
    labels = [f"{axis.bins['edges'][k - 1]:.10g}" for k in at_edges]
    labels += distinct_literals((axis.names[shown[k]].removeprefix("special ") for k in alone), 14)
    return places, labels
