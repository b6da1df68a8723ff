"""Edges that people can read. A value on an edge is in the bin above."""

import math
from collections.abc import Iterable

import numpy as np

_EXACT_WHOLE = 2**50


class ValueGaps:
    """The gaps between a column's distinct values. Gap `g` lies between `distinct[g]` and `distinct[g + 1]`."""

    def __init__(self, values: np.ndarray) -> None:
        self.distinct, counts = np.unique(values, return_counts=True)
        self._share_below = np.cumsum(counts)[:-1] / len(values)
        self._whole = bool(((self.distinct == np.rint(self.distinct)) & (np.abs(self.distinct) < _EXACT_WHOLE)).all())

    def edges(self, parts: int, tails: Iterable[float] = ()) -> np.ndarray:
        """Return rising edges that give about `parts` equal parts, and cut off each share in `tails` at both ends."""
        if len(self.distinct) <= parts:
            return np.array([self._edge(gap, gap) for gap in range(len(self.distinct) - 1)])
        windows = [(part / parts, 0.4 / parts) for part in range(1, parts)]
        windows += [(share, tail / 3) for tail in tails for share in (tail, 1 - tail)]
        edges = np.unique([edge for share, slack in windows for edge in self._near(share, slack)])
        return self.one_to_a_gap(edges)

    def at(self, gap: int) -> list[float]:
        """Return the edge in this gap, if there is such a gap."""
        return [self._edge(gap, gap)] if 0 <= gap < len(self._share_below) else []

    def one_to_a_gap(self, edges: np.ndarray) -> np.ndarray:
        """Sort `edges`, and keep only the first one given of those that split the values in the same way."""
        _, first = np.unique(np.searchsorted(self.distinct, edges), return_index=True)
        return edges[first]

    def _near(self, share: float, slack: float) -> list[float]:
        first, end = np.searchsorted(self._share_below, [share - slack, share + slack])
        if first < end:
            return [self._edge(first, end - 1)]
        # One common value spans the whole window, so it gets an edge on each side.
        return self.at(first - 1) + self.at(first)

    def _edge(self, first: int, last: int) -> float:
        """Return the roundest edge in any of these gaps."""
        low, high = float(self.distinct[first]), float(self.distinct[last + 1])
        if self._whole:
            return roundest(low + 0.5, high + 0.5)
        edge = roundest(low, high)
        above = np.searchsorted(self.distinct, edge)
        # A fraction that lies on an edge falls on either side of it, as its precision has it. A whole number is exact.
        if self.distinct[above] == edge and not edge.is_integer():
            return roundest(float(self.distinct[above - 1]), edge)
        return edge


def roundest(low: float, high: float) -> float:
    """Return the number strictly between the two that needs the fewest digits, a last 5 counting as half a digit."""
    middle = low / 2 + high / 2
    coarsest = math.floor(math.log10(high - low)) + 1
    for exponent in range(coarsest, max(coarsest - 3, -300), -1):
        for unit in (5, 1):
            steps = round(middle / (unit * 10.0**exponent))
            edge = float(f"{steps * unit}e{exponent}")
            if low < edge < high:
                return edge
    return high  # no float lies between them
