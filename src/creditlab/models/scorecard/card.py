"""The printed scorecard."""

from itertools import pairwise
from typing import cast

import numpy as np
import pandas as pd

from ...scoring import StoredModel
from ...scoring.columns import Column
from ...scoring.features import Feature
from ...scoring.outputs import BinaryOutput
from ...scoring.scorers.scorecard import Characteristic, ScorecardState, bins_of, points_table


def scorecard_of(model: StoredModel) -> tuple[ScorecardState, BinaryOutput]:
    state = model.pipeline.state
    if state["kind"] != "scorecard" or model.output["task"] != "binary":
        raise TypeError(f"a {state['kind']} model has no points")
    return cast(ScorecardState, state), model.output


def number_text(value: float) -> str:
    """Every digit of `value`, so that a printed edge is exact."""
    return repr(float(value)).removesuffix(".0")


def _bin_names(part: Characteristic, feature: Feature, column: Column) -> list[str]:
    if feature.levels:
        bins = bins_of(part, np.array(feature.recode))
        levels = [*column.levels, "(any other level)"]
        held = [[level for level, at in zip(levels, bins, strict=True) if at == b] for b in range(part["ordinary"] + 1)]
        held[-1].insert(0, "(missing)")
        return [" | ".join(names) for names in held]
    cuts = [number_text(edge) for edge in part["edges"]]
    ordinary = (
        [f"< {cuts[0]}", *(f"{a} to < {b}" for a, b in pairwise(cuts)), f">= {cuts[-1]}"] if cuts else ["any value"]
    )
    return [*ordinary, *(f"special code {number_text(code)}" for code in part["special"]), "(missing)"]


def points_frame(model: StoredModel) -> pd.DataFrame:
    state, output = scorecard_of(model)
    base, table = points_table(state, output)
    rows = [("(base)", "every row", base, *state["parts"][0]["counts"].sum(axis=0), np.nan)]
    for part, feature, points in zip(state["parts"], model.pipeline.features, table, strict=True):
        names = _bin_names(part, feature, model.columns[feature.source])
        rows += [(feature.name, *row) for row in zip(names, points, *part["counts"].T, part["woe"], strict=True)]
    return pd.DataFrame(rows, columns=["column", "bin", "points", "negatives", "positives", "woe"])


def information_values(model: StoredModel) -> pd.DataFrame:
    state, _ = scorecard_of(model)
    # Adding 0.0 turns -0.0 into 0.0.
    rows = [
        (feature.name, part["information_value"], part["coefficient"] + 0.0)
        for feature, part in zip(model.pipeline.features, state["parts"], strict=True)
    ]
    frame = pd.DataFrame(rows, columns=["column", "information_value", "coefficient"])
    return frame.sort_values("information_value", ascending=False, ignore_index=True)
