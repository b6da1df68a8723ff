"""Bins in words."""

from itertools import pairwise

import numpy as np

from ...prepare.learn import MISSING_LEVEL, UNSEEN_LEVEL
from ...scoring.columns import Column
from ...scoring.features import Feature
from ...scoring.scorers.scorecard import Bins, bins_of


def number_text(value: float) -> str:
    """Every digit of `value`, so that a printed edge is exact."""
    return repr(float(value) + 0.0).removesuffix(".0")


def levels_by_bin(bins: Bins, feature: Feature, column: Column) -> list[list[str]]:
    """The training levels that each bin of a nominal feature holds."""
    held: list[list[str]] = [[] for _ in range(bins["ordinary"] + len(bins["special"]) + 1)]
    for level, position in zip(column.levels, bins_of(bins, np.array(feature.recode[:-1])), strict=True):
        held[position].append(level)
    return held


def unseen_bin(bins: Bins, feature: Feature) -> int:
    """Where a level goes that training never met. In format 1, that is with the rare levels or the missing."""
    return int(bins_of(bins, np.array(feature.recode[-1:]))[0])


def bin_names(bins: Bins, feature: Feature, column: Column) -> list[str]:
    if feature.levels:
        held = levels_by_bin(bins, feature, column)
        held[-1].insert(0, MISSING_LEVEL)
        held[unseen_bin(bins, feature)].append(UNSEEN_LEVEL)
        return [" | ".join(names) for names in held]
    cuts = [number_text(edge) for edge in bins["edges"]]
    ordinary = (
        [f"< {cuts[0]}", *(f"{a} to < {b}" for a, b in pairwise(cuts)), f">= {cuts[-1]}"] if cuts else ["any value"]
    )
    return [*ordinary, *(f"special code {number_text(code)}" for code in bins["special"]), MISSING_LEVEL]
