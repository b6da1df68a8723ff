"""Maximum likelihood for a logistic model. Selection needs hundreds of fits, each started from its neighbour."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, xlogy


@dataclass(frozen=True)
class NewtonResult:
    beta: np.ndarray
    deviance: float
    information: np.ndarray
    last_step: np.ndarray
    converged: bool


def information_matrix(X: np.ndarray, weight: np.ndarray, fitted: np.ndarray) -> np.ndarray:
    rooted = X * np.sqrt(weight * fitted * (1 - fitted))[:, None]
    return rooted.T @ rooted


def maximise(X: np.ndarray, y: np.ndarray, weight: np.ndarray, start: np.ndarray, most_steps: int = 25) -> NewtonResult:
    """Maximise the weighted likelihood by Newton's method.

    `y` may hold fractions. Where a coefficient runs off to infinity, `last_step` stays large.
    """
    saturated = weight @ (xlogy(y, y) + xlogy(1 - y, 1 - y))

    def deviance(margin: np.ndarray) -> float:
        return 2 * (weight @ (np.maximum(margin, 0) + np.log1p(np.exp(-np.abs(margin))) - y * margin) + saturated)

    beta = start
    margin = X @ start
    value = deviance(margin)
    for _ in range(most_steps):
        fitted = expit(margin)
        information = information_matrix(X, weight, fitted) + 1e-12 * np.eye(len(beta))
        step = np.linalg.solve(information, (weight * (y - fitted)) @ X)
        if np.abs(step).max() < 1e-7:
            return NewtonResult(beta + step, value, information, step, converged=True)
        length = 1.0
        change = X @ step
        while (reached := deviance(margin + length * change)) > value + 1e-9 * (1 + value):
            length /= 2
        beta = beta + length * step
        margin = margin + length * change
        value = reached
    return NewtonResult(beta, value, information, step, converged=False)
