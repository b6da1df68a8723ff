"""Statistics of a rating scale, as the ECB's instructions for reporting validation results (2019) define them.

Grades are in order, safest first. A migration matrix has the earlier grade in its rows.
"""

import numpy as np
from scipy.special import betaincinv

from .weighted import ratio


def concentration(shares: np.ndarray) -> tuple[float, float]:
    """Return the coefficient of variation of the grades' shares, and the index that is 0 for equal shares."""
    count = len(shares)
    variation = float(np.sqrt(count * ((shares - 1 / count) ** 2).sum()))
    return variation, float(1 + np.log((variation**2 + 1) / count) / np.log(count)) if count > 1 else 1.0


def bandwidths(matrix: np.ndarray) -> tuple[float, float]:
    """Return the matrix weighted bandwidth above the diagonal and below it. It is NaN where nobody moved that way."""
    before, after = np.indices(matrix.shape)
    farthest = np.maximum(len(matrix) - 1 - before, before)
    upper, lower = (
        float((moved * abs(after - before)).sum() / (moved * farthest).sum()) if moved.any() else np.nan
        for moved in (np.triu(matrix, 1), np.tril(matrix, -1))
    )
    return upper, lower


def migration_z(matrix: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """Return for each cell how clearly it is rarer than its neighbour towards the diagonal, where it is NaN.

    `totals` counts each earlier grade, with those who defaulted or left.
    """
    before, after = np.indices(matrix.shape)
    own = matrix / np.maximum(totals, 1)[:, None]
    nearer = own[before, after - np.sign(after - before)]
    variance = (own * (1 - own) + nearer * (1 - nearer) + 2 * own * nearer) / np.maximum(totals, 1)[:, None]
    return np.where(before == after, np.nan, ratio(nearer - own, np.sqrt(variance), np.nan))


def pluto_tasche_bounds(rows: np.ndarray, defaults: np.ndarray, confidence: float) -> np.ndarray:
    """Return the most prudent PD of each grade (Pluto and Tasche, 2005), which pools it with all worse grades."""
    rows, defaults = (np.cumsum(counts[::-1])[::-1] for counts in (rows, defaults))
    return np.where(defaults < rows, betaincinv(defaults + 1, np.maximum(rows - defaults, 1e-9), confidence), 1.0)
