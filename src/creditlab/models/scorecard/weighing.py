"""Which features go on the card, and how much each counts."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit

from ...prepare.sample import Sample
from ...scoring.scorers.scorecard import BinnedFeature, Characteristic, bins_of
from ..elastic_net.solvers import Solution, penalised_logistic

_ONE_POINT = np.log(2) / 20  # in log-odds, on the usual scale
_CHOOSING_PENALTY = 1e-3


@dataclass(frozen=True)
class ColumnChoice:
    """The features that enter the fit, and why the others do not."""

    columns: list[int]
    why: dict[int, str]


@dataclass(frozen=True)
class CardFitter:
    train: Sample
    parts: Sequence[BinnedFeature]  # one for each feature

    @cached_property
    def risk(self) -> np.ndarray:
        """Return the negated weights of evidence, as (rows, features)."""
        columns = zip(self.parts, self.train.X.T, strict=True)
        return -np.array([part["woe"][bins_of(part, column)] for part, column in columns]).T

    def solve(self, columns: list[int], penalty: float) -> Solution:
        """Fit the logistic model on `columns`. No coefficient may be negative, which would reverse a feature's bins."""
        y, weight = self.train.y, self.train.weight
        intercept_only = Solution(np.zeros(len(columns)), float(np.log(weight @ y / (weight @ (1 - y)))))
        if not columns:
            return intercept_only
        X = self.risk[:, columns]
        return penalised_logistic(X, y, weight, penalty=penalty, l1_ratio=0.01, start=intercept_only, positive=True)

    def choose(self, most: int | None, first: Collection[int] = ()) -> ColumnChoice:
        """Choose at most `most` informative features by forward selection. Those in `first` are taken before others."""
        options = np.flatnonzero(np.ptp(self.risk, axis=0) > 0).tolist()
        why = dict.fromkeys(range(len(self.parts)), "its bins do not differ in risk")
        if most is None or len(options) <= most:
            return ColumnChoice(options, why | dict.fromkeys(options, "it adds to the other features"))
        chosen: list[int] = []
        while len(chosen) < most and (gains := self._gains(chosen, options)):
            best = max(gains, key=lambda j: (j in first, gains[j] - self._fitted_values(j)))
            chosen.append(best)
            options.remove(best)
            why[best] = f"chosen at step {len(chosen)}, with chi-square {gains[best]:,.1f}"
        gains = self._gains(chosen, options)
        for j in options:
            if j in gains:
                why[j] = f"max_columns was reached; it would add chi-square {gains[j]:,.1f}"
            else:
                why[j] = self._redundancy(j, chosen)
        return ColumnChoice(chosen, why)

    def weigh(self, choice: ColumnChoice, penalty: float) -> tuple[list[Characteristic], Solution]:
        """Fit the coefficients. A feature that would not earn a point is dropped, and the rest are fitted again."""
        columns = choice.columns
        while True:
            solution = self.solve(columns, penalty)
            sizes = solution.coefficients * np.abs(self.risk[:, columns]).max(axis=0)
            if (sizes >= _ONE_POINT).all():
                break
            columns = [j for j, size in zip(columns, sizes, strict=True) if size >= _ONE_POINT]
        why = choice.why | {j: self._redundancy(j, columns) for j in choice.columns if j not in columns}
        coefficients = dict(zip(columns, -solution.coefficients, strict=True))
        parts: list[Characteristic] = [
            {**part, "coefficient": coefficients.get(j, 0.0), "why": why[j]} for j, part in enumerate(self.parts)
        ]
        return parts, solution

    def _gains(self, chosen: list[int], options: list[int]) -> dict[int, float]:
        """Return the score statistic for adding each option whose coefficient would have the right sign.

        Its variance is the sandwich one, so that weights and balancing do not pass for more rows.
        """
        solution = self.solve(chosen, _CHOOSING_PENALTY)
        inside = np.column_stack([np.ones(len(self.risk)), self.risk[:, chosen]])
        probability = expit(inside @ [solution.intercept, *solution.coefficients])
        weighted = inside.T * (self.train.weight * probability * (1 - probability))
        outside = self.risk[:, options]
        unexplained = outside - inside @ np.linalg.lstsq(weighted @ inside, weighted @ outside)[0]
        errors = self.train.weight * (self.train.y - probability)
        slopes = errors @ unexplained
        variances = errors**2 @ unexplained**2
        is_new = np.abs(unexplained).max(axis=0) > 1e-6
        return {options[k]: slopes[k] ** 2 / variances[k] for k in np.flatnonzero(is_new & (slopes > 0))}

    def _fitted_values(self, j: int) -> int:
        """Return a feature's degrees of freedom, which is about the chi-square that pure noise would gain."""
        return len(np.unique(self.parts[j]["woe"][self.parts[j]["counts"].any(axis=1)])) - 1

    @cached_property
    def _correlations(self) -> np.ndarray:
        with np.errstate(invalid="ignore", divide="ignore"):
            return np.corrcoef(self.risk.T)

    def _redundancy(self, j: int, kept: list[int]) -> str:
        if not kept:
            return "it would earn under 1 point"
        nearest = kept[self._correlations[j, kept].argmax()]
        name = self.train.features[nearest].name
        return f"it adds under 1 point; most correlated with {name} (r = {self._correlations[j, nearest]:.2f})"
