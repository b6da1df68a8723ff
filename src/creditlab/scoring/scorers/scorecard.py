"""A scorecard: each feature's bin adds log-odds, and points."""

import numpy as np

from ..outputs import Output, log_odds
from .common import State


def bins_of(part: State, values: np.ndarray) -> np.ndarray:
    """Each value's bin: the ordinary bins come first, then one for each special code, and last the missing."""
    known = ~np.isnan(values)
    bins = np.full(len(values), part["ordinary"] + len(part["special"]))
    if "level_bins" in part:
        bins[known] = part["level_bins"][values[known].astype(int)]
    else:
        bins[known] = np.searchsorted(part["edges"], values[known], side="right")
    for position, code in enumerate(part["special"]):
        bins[values == code] = part["ordinary"] + position
    return bins


def contributions(state: State, X: np.ndarray) -> np.ndarray:
    by_column = [part["coefficient"] * part["woe"][bins_of(part, X[:, j])] for j, part in enumerate(state["parts"])]
    return np.column_stack(by_column)


def score(state: State, X: np.ndarray) -> np.ndarray:
    return state["intercept"] + contributions(state, X).sum(axis=1)


def points_table(state: State, output: Output) -> tuple[int, list[np.ndarray]]:
    """The base points and each bin's points, for calibrated odds. With more points, positive is less likely."""
    factor = state["points_to_double"] / np.log(2)
    base = state["base_score"] - factor * (np.log(state["base_odds"]) + log_odds(output, state["intercept"]))
    bins = [-factor * output["slope"] * part["coefficient"] * part["woe"] for part in state["parts"]]
    return round(float(base)), [np.rint(points).astype(int) for points in bins]


def extra_columns(state: State, X: np.ndarray, output: Output) -> dict[str, np.ndarray]:
    base, table = points_table(state, output)
    earned = [table[j][bins_of(part, X[:, j])] for j, part in enumerate(state["parts"])]
    return {"points": base + np.sum(earned, axis=0)}
