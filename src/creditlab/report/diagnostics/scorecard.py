"""The points table, information values and bins."""

from math import ceil

import pandas as pd

from ...export.points_sql import points_sql
from ...models.scorecard.card import information_values, points_frame
from ...scoring.scorers.scorecard import ScorecardState
from ..artifact import Artifact, table
from ..plots import COLOURS, dress, literal, new_figure, png
from .fitted import Fitted

_PER_PICTURE = 12


def scorecard_artifacts(fitted: Fitted[ScorecardState]) -> list[Artifact]:
    state = fitted.state
    points = points_frame(fitted.model)
    values = information_values(fitted.model)
    note = (
        "Add the base and one line for each column. "
        f"{state['base_score']:g} points are odds of {state['base_odds']:g} to 1 "
        f"against '{fitted.labels[1]}', and every {state['points_to_double']:g} more double them."
    )
    pictures = [
        Artifact(
            f"bins_{page}.png",
            "Weight of evidence in each column's bins",
            _bins(points, values.iloc[start : start + _PER_PICTURE]),
        )
        for page, start in enumerate(range(0, len(values), _PER_PICTURE), 1)
    ]
    return [
        table("points", "The scorecard", points, note),
        table("information_values", "Information values", values),
        *pictures,
        Artifact("points.sql", "The scorecard as SQL", points_sql(fitted.model).encode()),
    ]


def _bins(points: pd.DataFrame, values: pd.DataFrame) -> bytes:
    rows = ceil(len(values) / 3)
    figure = new_figure(11, 1.9 * rows)
    grid = figure.subplots(rows, 3, squeeze=False).ravel()
    for axes in grid[len(values) :]:
        axes.axis("off")
    for axes, (name, value) in zip(grid, values[["column", "information_value"]].to_numpy(), strict=False):
        bins = points.iloc[1:].query("column == @name and negatives + positives > 0")[::-1]
        axes.barh(range(len(bins)), bins["woe"], color=[COLOURS[0 if woe >= 0 else 3] for woe in bins["woe"]])
        axes.set_yticks(range(len(bins)), [literal(text, 22) for text in bins["bin"]])
        axes.tick_params(labelsize=8)
        dress(axes, f"{literal(name, 22)} (IV {value:.2f})")
    return png(figure)
