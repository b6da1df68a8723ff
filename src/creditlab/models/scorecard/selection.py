"""Which features go on the card, and why each of the others does not."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit
from scipy.stats import rankdata

from ...scoring.scorers.scorecard import is_nominal
from ..bins.special_codes import is_ordinary
from ..elastic_net.solvers import Solution
from .weighing import CardFitter, ColumnChoice

_USUAL_COLUMNS = 15
# A feature must add a chi-square of one for each degree of freedom, and at least Akaike's price of a coefficient.
_LEAST_GAIN = 2
_CLEAR_GAIN = 20  # more than that, once the card has its usual number of features
# From these correlations on, a feature is a near-duplicate.
_SAME_EVIDENCE = 0.8
_SAME_VALUES = 0.9
_PENALTY = 4e-3  # times the variance of the outcome, so that it is as light at any default rate


@dataclass(frozen=True)
class ColumnChooser:
    """Forward selection by the score test."""

    fitter: CardFitter  # on the real rows, with no balancing
    required: Collection[int] = ()  # the features that a person named

    def choose(self, most: int | None) -> ColumnChoice:
        """Choose at most `most` features. The required ones come first, and need not pass any test."""
        options = np.flatnonzero(np.ptp(self.fitter.risk, axis=0) > 0).tolist()
        why = {j: self._why_flat(j) for j in range(len(self.fitter.parts)) if j not in options}
        chosen: list[int] = []
        fit = self.fitter.solve([], self._penalty)
        while options:
            gains = self._gains(chosen, fit, options)
            is_full = most is None and len(chosen) >= _USUAL_COLUMNS
            able = [j for j in options if j in self.required or gains[j] >= self._needed(j, is_full)]
            if not able or len(chosen) == most:
                why |= {j: self._why_not(j, gains[j], chosen, is_full) for j in options}
                why |= {j: f"max_columns was reached; it would add chi-square {gains[j]:,.1f}" for j in able}
                break
            best = max(able, key=lambda j: (j in self.required, round(gains[j] - self._degrees_of_freedom[j], 6)))
            options.remove(best)
            if best not in self.required and (duplicate := self._duplication(best, chosen)):
                why[best] = duplicate
                continue
            chosen.append(best)
            why[best] = f"chosen at step {len(chosen)}, with chi-square {gains[best]:,.1f}"
            fit = self.fitter.solve(chosen, self._penalty, Solution(np.append(fit.coefficients, 0), fit.intercept))
        return ColumnChoice(chosen, why)

    @cached_property
    def _penalty(self) -> float:
        rate = np.average(self.fitter.train.y, weights=self.fitter.train.weight)
        return float(_PENALTY * rate * (1 - rate))

    def _gains(self, chosen: list[int], fit: Solution, options: list[int]) -> dict[int, float]:
        """Return the score statistic for adding each option. It is 0 if the coefficient would have the wrong sign."""
        risk, y, weight = self.fitter.risk, self.fitter.train.y, self.fitter.train.weight
        inside = np.column_stack([np.ones(len(risk)), risk[:, chosen]])
        probability = expit(inside @ [fit.intercept, *fit.coefficients])
        curvature = weight * probability * (1 - probability)
        weighted = inside.T * curvature
        outside = risk[:, options]
        unexplained = outside - inside @ np.linalg.lstsq(weighted @ inside, weighted @ outside)[0]
        squares = unexplained**2
        errors = weight * (y - probability)
        slopes = errors @ unexplained
        # The sandwich variance keeps weights from passing for more rows. It is too small where a bin has no defaults by
        # chance, so the variance that the model expects is its lower limit.
        of_negative, of_positive = np.bincount(y, weight**2) / np.bincount(y, weight)
        expected = curvature * (of_positive * (1 - probability) + of_negative * probability)
        variances = np.maximum(errors**2 @ squares, expected @ squares)
        adds = (squares.max(axis=0) > 1e-12) & (slopes > 0)
        gains = np.divide(slopes**2, variances, out=np.zeros(len(options)), where=adds)
        return dict(zip(options, gains.tolist(), strict=True))

    @cached_property
    def _degrees_of_freedom(self) -> list[int]:
        """Return, for each feature, about the chi-square that pure noise would gain with its bins."""
        return [len(np.unique(part["woe"][part["counts"].any(axis=1)])) - 1 for part in self.fitter.parts]

    def _needed(self, j: int, is_full: bool) -> int:
        return max(self._degrees_of_freedom[j], _LEAST_GAIN) + (_CLEAR_GAIN if is_full else 0)

    def _duplication(self, j: int, chosen: Sequence[int]) -> str:
        """Say which of the chosen features this one nearly repeats. The text is empty if there is none."""
        for k in chosen:
            name = self.fitter.train.features[k].name
            if (r := self.fitter.correlations[j, k]) >= _SAME_EVIDENCE:
                return f"it nearly duplicates {name} (r = {r:.2f} between their weights of evidence)"
            if abs(r := self._rank_correlations[j, k]) >= _SAME_VALUES:
                return f"it nearly duplicates {name} (r = {r:.2f} between the ranks of their values)"
        return ""

    @cached_property
    def _rank_correlations(self) -> np.ndarray:
        """Return the correlations [j, k] of the features' ranks, over the rows in which both have an ordinary number.

        It is 0 unless those are most of the rows in which `j` has one.
        """
        train = self.fitter.train
        known, ranks = np.zeros((2, *train.X.shape))
        for j, part in enumerate(self.fitter.parts):
            if not is_nominal(part):
                ordinary = is_ordinary(train.X[:, j], part["special"])
                known[:, j] = ordinary
                ranks[ordinary, j] = rankdata(train.X[ordinary, j]) - (ordinary.sum() + 1) / 2
        rows, sums = known.T @ known, ranks.T @ known
        squares = rows * (ranks.T**2 @ known)
        variances = np.where(squares - sums**2 > 1e-9 * squares, squares - sums**2, 0)
        spreads = np.sqrt(variances * variances.T)
        comparable = (2 * rows > np.diag(rows)[:, None]) & (spreads > 0)
        return np.divide(rows * (ranks.T @ ranks) - sums * sums.T, spreads, out=np.zeros(rows.shape), where=comparable)

    def _why_flat(self, j: int) -> str:
        if is_nominal(self.fitter.parts[j]) and j not in self.required:
            return "its categories differ too little in risk, or are too small"
        return "its bins do not differ in risk"

    def _why_not(self, j: int, gain: float, chosen: list[int], is_full: bool) -> str:
        if duplicate := self._duplication(j, chosen):
            return duplicate
        needed = f"it would add chi-square {gain:,.1f}, and needs {self._needed(j, is_full)}"
        return f"{needed} once the card has {_USUAL_COLUMNS} features" if is_full else needed
