"""The points table, why each column is on it or not, what edits cost, and the bins."""

from typing import Any

import pandas as pd

from ...export.points_sql import points_sql
from ...models.scorecard.card import Outcomes, information_values, points_frame
from ...models.scorecard.edits import edit_costs, edited
from ...scoring.scorers.scorecard import ScorecardState
from ..artifact import Artifact, table
from ..plots import COLOURS, dress, literal
from .fitted import Fitted
from .panels import panel_pages

_EDITS_NOTE = (
    "On the training rows, which favour finer bins; a negative change is a loss. "
    "The card's change is against a refit with that edit undone."
)


def scorecard_artifacts(fitted: Fitted[ScorecardState]) -> list[Artifact]:
    state = fitted.state
    points = points_frame(fitted.model, Outcomes(fitted.test_coded, fitted.y_test, fitted.test_weight))
    values = information_values(fitted.model)
    note = (
        "Add the base and one line for each column. "
        f"{state['base_score']:g} points are odds of {state['base_odds']:g} to 1 "
        f"against '{fitted.labels[1]}', which is called bad, and every {state['points_to_double']:g} more double them."
    )
    artifacts = [
        table("points", "The scorecard", points, note),
        table("information_values", "Information values, and why each column was kept or dropped", values),
    ]
    if edited(state):
        artifacts.append(table("edits", "What each edit cost", edit_costs(state, fitted.sample()), _EDITS_NOTE))
    lines = points.iloc[1:].query("negatives + positives > 0")
    kept = values[values["card"] == "kept"]
    panels = [
        (f"{literal(name, 22)} (IV {value:.2f})", lines[lines["column"] == name][::-1])
        for name, value in zip(kept["column"], kept["information_value"], strict=True)
    ]
    title = "Weight of evidence in each column's bins"
    artifacts += panel_pages("bins", title, panels, _draw_bins, height=2, note="Bars: training rows. Dots: test rows.")
    return [*artifacts, Artifact("points.sql", "The scorecard as SQL", points_sql(fitted.model).encode())]


def _draw_bins(axes: Any, panel: tuple[str, pd.DataFrame]) -> None:
    title, bins = panel
    places = range(len(bins))
    axes.barh(places, bins["woe"], color=[COLOURS[0 if woe >= 0 else 3] for woe in bins["woe"]])
    axes.use_sticky_edges = False
    axes.plot(bins["test_woe"], places, ".", color="black")
    axes.set_yticks(places, [literal(text, 22) for text in bins["bin"]])
    axes.tick_params(labelsize=8)
    dress(axes, title)
