"""The drawn tree and its rules."""

import textwrap
from typing import cast

import numpy as np
import pandas as pd

from ...display.charts import Axis, Figure, thinned_series
from ...display.pictures.labels import literal
from ...display.pictures.plots import chart_png, new_figure, png
from ...models.tree.words import branch_texts, leaf_rules, node_text
from ...scoring.curves import split_curves
from ...scoring.scorers.tree import TreeState
from ..artifacts.artifact import Artifact, table
from .fitted import FittedWinner, StoredWinner

_MOST_DRAWN = 200  # leaves
_SHARES_NOTE = (
    "Percentages and sizes are of the training rows after class balancing and any shrinkage. "
    "Predicted probabilities are calibrated from them."
)


def tree_artifacts(fitted: FittedWinner[TreeState]) -> list[Artifact]:
    state = fitted.state
    rules = leaf_rules(state, fitted.model.pipeline.features)
    text = "".join(
        f"Leaf {n}: if {rule}\n    then {node_text(state, leaf, fitted.labels)}\n"
        for n, (leaf, rule) in enumerate(rules.items(), 1)
    )
    return [
        Artifact("rules.txt", "The tree's rules", text.encode()),
        table("pruning_path", "The pruning path", pd.DataFrame(state["path"], columns=["leaves", "cost"])),
    ]


def tree_pictures(winner: StoredWinner) -> list[Artifact]:
    state = cast(TreeState, winner.model.pipeline.state)
    leaves = list(leaf_rules(state, winner.model.pipeline.features))
    note = _SHARES_NOTE if state["holds"] == "shares" else ""
    artifacts = [Artifact("tree.png", "The tree", _drawn(winner, state, leaves), note)]
    if state["holds"] == "curve":
        knots, start = state["knots"], 1
        curves, title, share = state["values"], "Survival curve of each leaf", "Share without the event"
        if curves.shape[1] > len(knots):
            curves, start = split_curves(curves, len(knots))[1], 0
            title, share = "Defaults in each leaf", "Share that has defaulted"
        lines = [
            thinned_series(f"leaf {n}", np.append(0, knots), np.append(start, curves[leaf]), "steps")
            for n, leaf in enumerate(leaves, 1)
        ]
        chart = Figure(title, Axis("Time"), Axis(share, "share"), lines)
        artifacts.append(Artifact("leaf_curves.png", chart.title, chart_png(chart)))
    return artifacts


def _drawn(winner: StoredWinner, state: TreeState, leaves: list[int]) -> bytes:
    """Draw the tree from left to right, so that long conditions have room and each leaf has its own line."""
    features = winner.model.pipeline.features
    places: dict[int, tuple[int, float]] = {}
    captions = {0: "all rows"}

    def place(node: int, depth: int) -> float:
        split = state["splits"][node]
        if split:
            captions.update(zip(split["children"], branch_texts(split, features, most_levels=6), strict=True))
        height = np.mean([place(child, depth + 1) for child in split["children"]]) if split else -leaves.index(node)
        places[node] = depth, float(height)
        return float(height)

    place(0, 0)
    deepest = max(depth for depth, _ in places.values())
    figure = new_figure(2.1 * (deepest + 1), 0.72 * min(len(leaves), _MOST_DRAWN) + 0.2)
    axes = figure.add_axes((0, 0, 1, 1), xlim=(-0.5, deepest + 0.5), ylim=(0.4 - len(leaves), 0.6))
    axes.axis("off")
    for node, (x, y) in places.items():
        split = state["splits"][node]
        for child in split["children"] if split else ():
            axes.plot(
                [x, x + 0.5, x + 0.5, x + 1], [y, y, places[child][1], places[child][1]], color="0.55", linewidth=1
            )
        says = ("" if split else f"leaf {leaves.index(node) + 1}: ") + node_text(state, node, winner.labels)
        lines = [
            *_lines_of(captions[node], 30),
            *_lines_of(says, 32),
        ]
        box = {"boxstyle": "round", "facecolor": "white" if split else "#e3eefa", "edgecolor": "0.55"}
        axes.text(x, y, "\n".join(map(literal, lines)), ha="center", va="center", fontsize=7.5, bbox=box)
    return png(figure)


def _lines_of(text: str, width: int) -> list[str]:
    """Wrap a text to at most two lines. Its end is kept, since the threshold or the size is there."""
    lines = textwrap.wrap(text, width)
    return lines if len(lines) <= 2 else [text[:width], f"…{text[1 - width :]}"]
