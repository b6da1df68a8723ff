"""The penalised likelihood of one way to leave: a logistic regression on every period in which a loan was open.

Each age has a parameter of its own, and a penalty on the steps between neighbours smooths them (Whittaker, 1923).
A loan's features are held once, however many periods it has.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import block_diag, solve_triangular
from scipy.optimize import lsq_linear
from scipy.sparse import csr_array
from scipy.special import expit, logit

from ...prepare.sample import CENSORED, COMPETING, DEFAULTED, Sample

_MOST_STEPS = 60
_SETTLED = 1e-9  # the gain in log-likelihood that a further step may promise
_RIDGE = 1e-9  # keeps a step finite where an age has no rows, or a term repeats others


@dataclass(frozen=True)
class LoanPeriods:
    """Every period in which a row was open. Each array has one entry for each such period."""

    row: np.ndarray
    place: np.ndarray  # the age at its end, counted from `first_age`
    end: np.ndarray  # `CENSORED` unless the loan left in it
    weight: np.ndarray
    first_age: int
    age_feature: int | None

    @classmethod
    def from_sample(cls, train: Sample) -> Self:
        feature = next((j for j, one in enumerate(train.features) if one.name == train.outcome.age), None)
        time, end = train.y.T.astype(int)
        start = np.zeros(len(time), dtype=int) if feature is None else train.X[:, feature].astype(int)
        start -= train.outcome.period_rows
        counts = np.maximum(time, end != CENSORED)  # an exit at time 0 belongs to the first period
        row = np.repeat(np.arange(len(time)), counts)
        number = np.arange(len(row)) - (np.cumsum(counts) - counts)[row] + 1
        ages = start[row] + number
        ends = np.where(number == counts[row], end[row], CENSORED)
        return cls(row, ages - ages.min(), ends, train.weight[row], int(ages.min()), feature)

    @property
    def ages(self) -> int:
        return int(self.place.max()) + 1

    def weight_at_risk(self, code: int) -> np.ndarray:
        """Return each period's weight for this exit. A loan that defaults in a period cannot also prepay in it."""
        return self.weight * (self.end != DEFAULTED) if code == COMPETING else self.weight


class HazardLikelihood:
    """Its parameters are the log-odds at each age, followed by the coefficients of `design` (rows, terms)."""

    def __init__(self, design: np.ndarray, periods: LoanPeriods, code: int, penalty: float, smoothing: float) -> None:
        self._design, self._periods, self._ages = design, periods, periods.ages
        self._events, self._weight = periods.end == code, periods.weight_at_risk(code)
        steps = np.diff(np.eye(self._ages), axis=0)
        self._penalty = block_diag(smoothing * steps.T @ steps, penalty * np.eye(design.shape[1]))

    def maximise(self, signs: np.ndarray) -> tuple[np.ndarray, np.ndarray, bool]:
        """Return the curve, the coefficients, and whether they converged. `signs` has 1, -1 or 0 for each term."""
        rate = (self._weight @ self._events + 0.5) / (self._weight.sum() + 1)
        theta = np.append(np.full(self._ages, logit(rate)), np.zeros(len(signs)))
        signs = np.append(np.zeros(self._ages), signs)
        low, high = np.where(signs > 0, 0, -np.inf), np.where(signs < 0, 0, np.inf)
        loss, converged = self._loss(theta), False
        for _ in range(_MOST_STEPS):
            gradient, information = self.derivatives(theta)
            step = _bounded_step(gradient, information, low - theta, high - theta)
            converged = bool(gradient @ step < _SETTLED)
            while not (reached := self._loss(theta + step)) <= loss + 1e-12 * (1 + loss):
                step /= 2
            theta, loss = np.clip(theta + step, low, high), reached
            if converged:
                break
        return theta[: self._ages], theta[self._ages :], converged

    def _log_odds(self, theta: np.ndarray) -> np.ndarray:
        return theta[self._periods.place] + (self._design @ theta[self._ages :])[self._periods.row]

    def _loss(self, theta: np.ndarray) -> float:
        log_odds = self._log_odds(theta)
        return self._weight @ (np.logaddexp(0, log_odds) - self._events * log_odds) + theta @ self._penalty @ theta / 2

    def derivatives(self, theta: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the gradient of the penalised log-likelihood, and its negated Hessian."""
        row, place, design = self._periods.row, self._periods.place, self._design
        fitted = expit(self._log_odds(theta))
        residuals, curvature = self._weight * (self._events - fitted), self._weight * fitted * (1 - fitted)
        gradient = np.append(np.bincount(place, residuals), np.bincount(row, residuals, len(design)) @ design)
        mixed = csr_array((curvature, (place, row)), shape=(self._ages, len(design))) @ design
        of_terms = (design.T * np.bincount(row, curvature, len(design))) @ design
        information = np.block([[np.diag(np.bincount(place, curvature)), mixed], [mixed.T, of_terms]])
        return gradient - self._penalty @ theta, information + self._penalty


def _bounded_step(gradient: np.ndarray, information: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """Return Newton's step within bounds, as a bounded least-squares problem."""
    root = np.linalg.cholesky(information + _RIDGE * np.diag(1 + np.diag(information)))
    return lsq_linear(root.T, solve_triangular(root, gradient, lower=True), (low, high), method="bvls").x
