"""An SVM's dual problem for many values of C at once.

With b the signed dual coefficients, it minimises b'Kb / 2 - y'b, where b adds up to 0 and lies in a box that C sets.
Only the box depends on C. The alternating direction method of multipliers (Boyd and others, 2011, section 5.2) treats
the box apart from the rest, so one inverse serves every C, and a step for all of them is one matrix product.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg.lapack import spotrf, spotri

_TOLERANCE = 1e-3  # libsvm's, on the same measure
_ROUNDING = 1e-6  # of single precision
_RIDGE = 0.5  # the method's step size, for a kernel with ones on its diagonal
_RELAXATION = 1.7
_STEPS_A_CHECK = 8
_MOST_CHECKS = 20


@dataclass(frozen=True)
class DualSolution:
    coefficients: np.ndarray  # (rows,) signed, and 0 for a row that is no support vector
    intercept: float


def solve_for_costs(kernel: np.ndarray, y: np.ndarray, costs: np.ndarray) -> list[DualSolution | None]:
    """Return a solution for each line of `costs` (problems x rows), or None where it did not converge.

    `kernel` is a radial kernel's matrix, and `y` holds 0 and 1. Single precision is ample for the tolerance.
    """
    kernel = kernel.astype(np.float32)
    signs = (2 * y - 1).astype(np.float32)
    inverse = _constrained_inverse(kernel)
    pull = inverse @ signs
    limits = costs.astype(np.float32) * signs
    low, high = np.minimum(limits, 0), np.maximum(limits, 0)

    solutions: list[DualSolution | None] = [None] * len(costs)
    unsolved = np.arange(len(costs))
    # The coefficients are this, clipped to the box. What is clipped off is the method's scaled multiplier.
    point = np.zeros_like(limits)
    for _ in range(_MOST_CHECKS):
        for _ in range(_STEPS_A_CHECK):
            inside = point.clip(low, high)
            point += _RELAXATION * (_RIDGE * (2 * inside - point) @ inverse + pull - inside)
        inside = point.clip(low, high)
        for problem, *line in zip(unsolved, inside, signs - inside @ kernel, low, high, strict=True):
            solutions[problem] = _if_optimal(*line)
        going_on = np.array([solutions[problem] is None for problem in unsolved])
        if not going_on.any():
            break
        unsolved, point, low, high = (values[going_on] for values in (unsolved, point, low, high))
    return solutions


def middle_intercept(residuals: np.ndarray, could_rise: np.ndarray) -> float:
    """Return the middle of the range of optimal intercepts, for when every coefficient is at a bound."""
    least = residuals.max(where=could_rise, initial=-np.inf)
    most = residuals.min(where=~could_rise, initial=np.inf)
    return float(least + most) / 2


def _constrained_inverse(kernel: np.ndarray) -> np.ndarray:
    """Return the matrix that takes r to the minimum of b'(K + ridge)b / 2 - r'b, among the b that add up to 0."""
    ridged = np.array(kernel.T)
    np.fill_diagonal(ridged, ridged.diagonal() + _RIDGE)
    factor, _ = spotrf(ridged, lower=True, overwrite_a=True)
    half, _ = spotri(factor, lower=True, overwrite_c=True)
    inverse = half + half.T
    np.fill_diagonal(inverse, half.diagonal())
    sums = inverse.sum(axis=1)
    inverse -= np.outer(sums, sums / sums.sum())
    return inverse


def _if_optimal(
    coefficients: np.ndarray, residuals: np.ndarray, low: np.ndarray, high: np.ndarray
) -> DualSolution | None:
    """Return the solution if the coefficients are optimal, and otherwise None.

    The intercept must be above the residual of each coefficient that could rise, and below that of each that could
    fall. The coefficients are optimal if there is such an intercept (Fan, Chen and Lin, 2005).
    """
    margin = _TOLERANCE * (high - low)
    could_rise, could_fall = coefficients < high - margin, coefficients > low + margin
    least = residuals.max(where=could_rise, initial=-np.inf)
    most = residuals.min(where=could_fall, initial=np.inf)
    if not least - most < _TOLERANCE:
        return None
    free = could_rise & could_fall
    if free.any():
        intercept = residuals[free].mean()
        allowed_sum = _TOLERANCE * high.max()
    else:
        coefficients = np.where(could_rise, low, high)
        intercept = middle_intercept(residuals, could_rise)
        allowed_sum = _ROUNDING * high.sum()
    if not (np.isfinite(intercept) and abs(coefficients.sum()) < allowed_sum):
        return None
    return DualSolution(coefficients.astype(float), float(intercept))
