"""The report's slider, which shows what each cut-off approves and earns under several scores."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from ..display.blocks import Charts, Table, Widget
from ..display.charts import Axis, Figure, Reference, Series
from ..display.formats import share_text
from ..validation.policy.cutoffs import nearest_to

_LEAST_CHARTED = 0.05  # of the applicants; a bad rate among fewer is noise


def cutoff_slider(tables: Mapping[str, pd.DataFrame], chosen_rate: float, shown: Sequence[str]) -> Widget:
    """Return the slider with its table and charts.

    Args:
        tables: The cut-offs of each score by its label, from `every_cutoff`. The first decides whether profit is
            shown. A benchmark's table has no `threshold`, because it has a scale of its own.
        chosen_rate: The approval rate at which the slider starts.
        shown: The labels that are switched on at first.
    """
    has_profit = "profit" in next(iter(tables.values()))
    stops = sorted({percent / 100 for percent in range(1, 101)} | {chosen_rate})
    start = stops.index(chosen_rate)
    headings = ["model", "cut-off", "approval rate", "bad rate"]
    y_axes = {"bad_rate": Axis("Bad rate of the approved", "share", (0, None))}
    if has_profit:
        headings.append("profit per applicant")
        y_axes["profit"] = Axis("Profit per applicant")
    scores = [
        (label, label in shown, [_cells(table.loc[nearest_to(table, stop)], has_profit) for stop in stops])
        for label, table in tables.items()
    ]
    x_axis = Axis("Approval rate", "share", (0, 1))
    figures = [
        Figure(
            y_axis.label,
            x_axis,
            y_axis,
            [_series(label, table, column, label in shown) for label, table in tables.items()],
            [Reference(x=chosen_rate)],
        )
        for column, y_axis in y_axes.items()
    ]
    at_start = pd.DataFrame([[label, *cells[start]] for label, _, cells in scores], columns=headings)
    blocks = [Table(at_start), Charts(figures, linked=True)]
    return Widget("cutoff.html", {"stops": stops, "start": start, "scores": scores, "blocks": blocks})


def _cells(cutoff: pd.Series, has_profit: bool) -> list[str]:
    if "points" in cutoff:
        name = f"{cutoff['points']:.0f} points or more"
    elif "threshold" in cutoff:
        name = f"PD under {100 * cutoff['threshold']:.4g}%"
    else:
        name = "on its own scale"
    cells = [name, share_text(cutoff["approval_rate"]), share_text(cutoff["bad_rate"])]
    if has_profit:
        cells.append(f"{cutoff['profit']:z,.2f}" if "profit" in cutoff else "")
    return cells


def _series(label: str, table: pd.DataFrame, column: str, shown: bool) -> Series:
    charted = table[table["approval_rate"] >= _LEAST_CHARTED]
    values = charted[column] if column in charted else np.full(len(charted), np.nan)
    return Series(label, charted["approval_rate"], values, shown=shown)
