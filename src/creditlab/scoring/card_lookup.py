"""A scorecard as Python lists, in which one record is looked up. NumPy would spend far longer on each call."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .features import Feature
from .outputs import BinaryOutput
from .scorers.scorecard import Characteristic, ScorecardState, bins_of, points_table


class CardOutputs(NamedTuple):
    """What a scorecard gives one record. Each array has one row."""

    scores: np.ndarray  # (1,) as `Pipeline.score` gives them
    points: np.ndarray  # (1,)
    contributions: np.ndarray  # (1, raw columns) as `Pipeline.contributions` gives them


class _Characteristic:
    def __init__(self, feature: Feature, part: Characteristic, points: np.ndarray) -> None:
        self.source = feature.source
        self.contributions: list[float] = (part["coefficient"] * part["woe"]).tolist()
        self.points: list[int] = points.tolist()
        self._feature = feature
        self._part = part
        self._is_plain_number = feature.kind == "number" and feature.power is None and not feature.ranks
        self._edges: list[float] = part["edges"].tolist() if "edges" in part else []
        self._special_bins = {code: part["ordinary"] + position for position, code in enumerate(part["special"])}
        self._missing_bin = self._bin_in_full(math.nan)
        level_codes = range(len(feature.recode) if feature.kind == "nominal" else len(feature.ranks))
        self._level_bins = dict(zip(level_codes, self._bins_in_full(level_codes), strict=True))

    def bin_of(self, value: float) -> int:
        """Return the bin of a value of the raw column, as read."""
        if math.isnan(value):
            return self._missing_bin
        if self._is_plain_number:
            feature = self._feature
            prepared = (min(max(value, feature.low), feature.high) - feature.centre) / feature.scale
            return self._special_bins.get(prepared, bisect_right(self._edges, prepared))
        code = int(value)
        return self._level_bins[code] if code in self._level_bins else self._bin_in_full(value)

    def _bin_in_full(self, value: float) -> int:
        return self._bins_in_full([value])[0]

    def _bins_in_full(self, values: Sequence[float]) -> list[int]:
        return bins_of(self._part, self._feature.compute(np.array(values, dtype=float))).tolist()


class CardLookup:
    def __init__(self, features: Sequence[Feature], state: ScorecardState, output: BinaryOutput) -> None:
        self._intercept = state["intercept"]
        self._base_points, table = points_table(state, output)
        self._characteristics = [_Characteristic(*one) for one in zip(features, state["parts"], table, strict=True)]

    def look_up(self, values: Sequence[float]) -> CardOutputs:
        """Look up one record. `values` has one entry for each raw column, as read."""
        points = self._base_points
        by_feature = []
        by_column = [0.0] * len(values)
        for characteristic in self._characteristics:
            position = characteristic.bin_of(values[characteristic.source])
            points += characteristic.points[position]
            by_feature.append(characteristic.contributions[position])
            by_column[characteristic.source] += by_feature[-1]
        # NumPy's order of adding, so that the last digit is that of a batch.
        scores = self._intercept + np.array([by_feature]).sum(axis=1)
        return CardOutputs(scores, np.array([points]), np.array([by_column]))
