"""A scorecard: each feature's bin adds log-odds, and points."""

from typing import Literal, NotRequired, TypedDict

import numpy as np
from scipy.special import expit

from ..outputs import BinaryOutput, Columns, log_odds
from ..whole_points import unbiased_points
from .common import FitNotes

# Whose weight of evidence a bin has: its own rows', 0, the column's lowest, or that of the ordinary bin that it joins.
Placement = Literal["own", "neutral", "worst"] | int


class Bins(TypedDict):
    """One feature's bins: the ordinary ones, then one for each special code, and last the missing."""

    edges: NotRequired[np.ndarray]  # of a number: (ordinary - 1,) a value on an edge is in the bin above
    level_bins: NotRequired[np.ndarray]  # of a categorical feature: (categories,) each category's bin
    rare: NotRequired[list[int]]  # the positions of the categories that a bins file grouped without naming them
    ordinary: int  # the number of ordinary bins
    special: list[float]  # the special codes; of a categorical feature, the position that stands for unseen categories


class Evidence(TypedDict):
    woe: np.ndarray  # (bins,) log of the share of negatives over the share of positives
    information_value: float


class BinnedFeature(Bins, Evidence):
    """A feature's bins with their evidence and training counts.

    Scoring reads only the bins and `woe`.
    """

    counts: np.ndarray  # (bins, 2) negative and positive training rows
    weights: np.ndarray  # (bins, 2) their sampling weights
    placements: list[Placement]  # for each bin after the ordinary ones
    original: NotRequired["BinnedFeature"]  # what the bins were before a person edited them


class Characteristic(BinnedFeature):
    coefficient: float  # of the weight of evidence, in the log-odds of positive; never above 0
    why: str  # the reason that it was kept or dropped
    observed_woe: NotRequired[np.ndarray]  # of a given card, whose `woe` holds its points as log-odds


class ScoreBands(TypedDict):
    """The training population in bands of the raw score. It gives each bin's part in the mean PD at any calibration."""

    scores: np.ndarray  # (bands,) the mean score in each
    shares: list[np.ndarray]  # for each feature with a coefficient: (bins, bands) shares of the population


class ScorecardState(FitNotes):
    kind: Literal["scorecard"]
    parts: list[Characteristic]  # one for each feature
    intercept: float
    bands: NotRequired[ScoreBands]  # without them, each bin is rounded to its nearest point
    penalty: NotRequired[float]  # of the fit
    base_score: float  # the points at `base_odds`
    base_odds: float  # negatives to one positive
    points_to_double: float


def is_nominal(bins: Bins) -> bool:
    return "level_bins" in bins


def earns_points(part: Characteristic) -> bool:
    """Return whether the feature is on the card."""
    return bool(np.ptp(part["coefficient"] * part["woe"]) > 0)


def bins_of(part: Bins, values: np.ndarray) -> np.ndarray:
    """Return the position of each value's bin."""
    known = ~np.isnan(values)
    bins = np.full(len(values), part["ordinary"] + len(part["special"]))
    if is_nominal(part):
        bins[known] = part["level_bins"][values[known].astype(int)]
    else:
        bins[known] = np.searchsorted(part["edges"], values[known], side="right")
    for position, code in enumerate(part["special"]):
        bins[values == code] = part["ordinary"] + position
    return bins


def contributions(state: ScorecardState, X: np.ndarray) -> np.ndarray:
    by_feature = [part["coefficient"] * part["woe"][bins_of(part, X[:, j])] for j, part in enumerate(state["parts"])]
    return np.column_stack(by_feature)


def score(state: ScorecardState, X: np.ndarray) -> np.ndarray:
    return state["intercept"] + contributions(state, X).sum(axis=1)


def points_table(state: ScorecardState, output: BinaryOutput) -> tuple[int, list[np.ndarray]]:
    """Return the base points and each bin's points, for calibrated odds. With more points, positive is less likely."""
    factor = state["points_to_double"] / np.log(2)
    base_log_odds = log_odds(output, np.asarray(state["intercept"]))
    base = state["base_score"] - factor * (np.log(state["base_odds"]) + base_log_odds)
    bins = [-factor * output["slope"] * part["coefficient"] * part["woe"] for part in state["parts"]]
    table = [np.rint(points).astype(int) for points in bins]
    on_card = [j for j, part in enumerate(state["parts"]) if part["coefficient"]]
    if "bands" not in state or not on_card:
        return round(float(base)), table
    probability = expit(log_odds(output, state["bands"]["scores"]))
    exact = [bins[j] for j in on_card]
    whole_base, rounded = unbiased_points(float(base), exact, state["bands"]["shares"], probability, factor)
    for j, points in zip(on_card, rounded, strict=True):
        table[j] = points
    return whole_base, table


def earned_points(state: ScorecardState, X: np.ndarray, output: BinaryOutput) -> tuple[int, np.ndarray]:
    """Return the base points, and the points that each row earns from each feature, as (rows, features)."""
    base, table = points_table(state, output)
    return base, np.array([table[j][bins_of(part, X[:, j])] for j, part in enumerate(state["parts"])]).T


def extra_columns(state: ScorecardState, X: np.ndarray, output: BinaryOutput) -> Columns:
    base, earned = earned_points(state, X, output)
    return {"points": base + earned.sum(axis=1)}
