"""How much each feature on the card counts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...prepare.sample import Sample
from ...scoring.scorers.scorecard import BinnedFeature, Characteristic, ScoreBands, bins_of
from ..elastic_net.solvers import Solution, penalised_logistic

_ONE_POINT = np.log(2) / 20  # in log-odds, on the usual scale
_BANDS = 24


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
    def _bins(self) -> list[np.ndarray]:
        return [bins_of(part, column) for part, column in zip(self.parts, self.train.X.T, strict=True)]

    @cached_property
    def risk(self) -> np.ndarray:
        """Return the negated weights of evidence, as (rows, features)."""
        return -np.array([part["woe"][bins] for part, bins in zip(self.parts, self._bins, strict=True)]).T

    @cached_property
    def population(self) -> "CardFitter":
        """Return a fitter on each real row once, with its sampling weight and no balancing."""
        real = self.train.take(self.train.origin >= 0)
        return CardFitter(replace(real, balancing=np.ones(len(real.y))), self.parts)

    def solve(self, columns: list[int], penalty: float, start: Solution | None = None) -> Solution:
        """Fit the logistic model on `columns`. No coefficient may be negative, which would reverse a feature's bins."""
        y, weight = self.train.y, self.train.weight
        start = start or Solution(np.zeros(len(columns)), float(np.log(weight @ y / (weight @ (1 - y)))))
        if not columns:
            return start
        X = self.risk[:, columns]
        return penalised_logistic(X, y, weight, penalty=penalty, l1_ratio=0.01, start=start, positive=True)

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

    def score_bands(self, parts: Sequence[Characteristic], intercept: float) -> ScoreBands:
        """Return how the rows of each bin are spread over equally wide bands of the card's score."""
        scores = intercept - self.risk @ [part["coefficient"] for part in parts]
        share = self.train.weight / self.train.weight.sum()
        bands = np.digitize(scores, np.linspace(scores.min(), scores.max(), _BANDS + 1)[1:-1] + 1e-9)
        held = np.bincount(bands, share, _BANDS)
        used = held > 0
        shares = [
            np.bincount(bins * _BANDS + bands, share, len(part["woe"]) * _BANDS).reshape(-1, _BANDS)[:, used]
            for part, bins in zip(parts, self._bins, strict=True)
            if part["coefficient"]
        ]
        return {"scores": np.bincount(bands, share * scores, _BANDS)[used] / held[used], "shares": shares}

    @cached_property
    def correlations(self) -> np.ndarray:
        """Return the weighted correlations between the features' weights of evidence."""
        centred = self.risk - np.average(self.risk, axis=0, weights=self.train.weight)
        products = (centred.T * self.train.weight) @ centred
        sizes = np.sqrt(np.maximum(np.diag(products), 1e-100))
        return products / np.outer(sizes, sizes)

    def _redundancy(self, j: int, kept: list[int]) -> str:
        if not kept:
            return "it would earn under 1 point"
        nearest = kept[self.population.correlations[j, kept].argmax()]
        name, r = self.train.features[nearest].name, self.population.correlations[j, nearest]
        return f"it adds under 1 point; most correlated with {name} (r = {r:.2f})"
