"""Elastic-net least squares with more columns than rows, where coordinate descent crawls.

Proximal steps on the coefficients, each solved by Newton's method on the residuals, of which there are only as many as
rows. This is the semismooth Newton augmented Lagrangian method.
"""

import numpy as np

_MOST_STEPS = 100
_TOLERANCE = 1e-9  # of the largest gradient at 0


def solve_wide(
    X: np.ndarray, y: np.ndarray, start: np.ndarray, *, l1: float, l2: float, positive: bool
) -> tuple[np.ndarray, bool]:
    """Return the b that minimises |y - X b|^2 / 2 + l1 |b| + l2 |b|^2 / 2, and whether it was reached.

    Each step adds pull |b - previous b|^2 / 2, which keeps it easy. The pull weakens until it changes nothing.
    """
    column_size = (X**2).sum() / X.shape[1] or 1.0
    tolerance = _TOLERANCE * np.abs(X.T @ y).max()
    beta = start
    residuals = y - X @ beta
    pull = column_size / 100
    for _ in range(_MOST_STEPS):
        previous = beta
        beta, residuals = _newton(X, y, residuals, pull * previous, l1=l1, l2=l2 + pull, positive=positive)
        if pull * np.abs(beta - previous).max() <= tolerance:
            return beta, True
        pull = max(pull / 100, 1e-6 * column_size)
    return beta, False


def _newton(
    X: np.ndarray, y: np.ndarray, residuals: np.ndarray, offset: np.ndarray, *, l1: float, l2: float, positive: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Minimise the dual |r|^2 / 2 - y r + l2 |b(r)|^2 / 2, where b(r) is X'r + offset, shrunk by l1 and divided by l2.

    The dual is quadratic while the same coefficients are 0, so a whole step that keeps their signs ends the search.
    """

    def at(r: np.ndarray) -> tuple[np.ndarray, float]:
        free = X.T @ r + offset
        beta = (free - np.clip(free, -np.inf if positive else -l1, l1)) / l2
        return beta, r @ (r / 2 - y) + l2 * beta @ beta / 2

    beta, value = at(residuals)
    for _ in range(_MOST_STEPS):
        signs = np.sign(beta)
        active = X[:, signs != 0]
        gradient = residuals - y + X @ beta
        step = -np.linalg.solve(np.eye(len(y)) + active @ active.T / l2, gradient)
        for length in 0.5 ** np.arange(40):
            beta, reached = at(residuals + length * step)
            exact = length == 1 and (np.sign(beta) == signs).all()
            if exact or reached <= value + 1e-4 * length * gradient @ step:
                break
        residuals, value = residuals + length * step, reached
        if exact:
            break
    return beta, residuals
