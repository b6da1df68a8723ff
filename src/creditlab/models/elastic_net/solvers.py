"""Elastic-net solvers that can start from an earlier solution.

They minimise the weighted mean loss plus penalty * (l1_ratio |b| + (1 - l1_ratio) b^2 / 2). scikit-learn's logistic
solver for this is a stochastic one, far slower here than Newton steps around its coordinate descent.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from ...metrics.calibration import newton_step
from .wide_solver import solve_wide

_MOST_SWEEPS = 20_000


@dataclass(frozen=True)
class Solution:
    coefficients: np.ndarray
    intercept: float = 0.0
    converged: bool = True


def penalised_least_squares(
    X: np.ndarray,
    y: np.ndarray,
    weight: np.ndarray,
    *,
    penalty: float,
    l1_ratio: float,
    start: Solution,
    positive: bool = False,
) -> Solution:
    from sklearn.linear_model import enet_path

    share = weight / weight.sum()
    x_mean, y_mean = share @ X, share @ y
    root = np.sqrt(share * len(y))
    rows = (X - x_mean) * root[:, None]
    target = (y - y_mean) * root
    if X.shape[1] > len(y):
        l1, l2 = len(y) * penalty * l1_ratio, len(y) * penalty * (1 - l1_ratio)
        beta, converged = solve_wide(rows, target, start.coefficients, l1=l1, l2=l2, positive=positive)
        return Solution(beta, y_mean - x_mean @ beta, converged)
    gram = rows.T @ rows
    moments = rows.T @ target
    if l1_ratio == 0 and not positive:
        beta = np.linalg.solve(gram + len(y) * penalty * np.eye(len(gram)), moments)
        return Solution(beta, y_mean - x_mean @ beta)
    _, path, _, sweeps = enet_path(
        rows,
        target,
        l1_ratio=l1_ratio,
        alphas=[penalty],
        precompute=gram,
        Xy=moments,
        coef_init=start.coefficients.copy(),
        positive=positive,
        check_input=False,
        return_n_iter=True,
        tol=1e-9,
        max_iter=_MOST_SWEEPS,
    )
    return Solution(path[:, 0], y_mean - x_mean @ path[:, 0], sweeps[0] < _MOST_SWEEPS)


def penalised_logistic(
    X: np.ndarray,
    y: np.ndarray,
    weight: np.ndarray,
    *,
    penalty: float,
    l1_ratio: float,
    start: Solution,
    positive: bool = False,
) -> Solution:
    def objective(solution: Solution) -> float:
        beta = solution.coefficients
        margin = X @ beta + solution.intercept
        size = l1_ratio * np.abs(beta).sum() + (1 - l1_ratio) / 2 * beta @ beta
        return np.average(np.logaddexp(0, margin) - y * margin, weights=weight) + penalty * size

    current = start
    value = objective(start)
    for _ in range(100):
        margin = X @ current.coefficients + current.intercept
        response, curvature = newton_step(y, margin, expit(margin))
        scaled = penalty * weight.sum() / (weight @ curvature)
        step = penalised_least_squares(
            X, response, weight * curvature, penalty=scaled, l1_ratio=l1_ratio, start=current, positive=positive
        )
        while (reached := objective(step)) > value + 1e-12:
            step = Solution((step.coefficients + current.coefficients) / 2, (step.intercept + current.intercept) / 2)
        if value - reached < 1e-8:
            return step
        current, value = step, reached
    return Solution(current.coefficients, current.intercept, converged=False)
