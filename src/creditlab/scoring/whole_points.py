"""Rounding a scorecard's points so that its mean PD stays as it is.

One point is 3.5% of the odds on the usual scale, so the errors of rounding each bin to its nearest point do not cancel.
The base takes up the whole part of their mean, and a few bins are rounded the other way for the rest.
"""

from collections.abc import Sequence

import numpy as np

_COSTLY_BIAS = 0.001  # a mean error in log-odds that is as bad as adding...
_COSTLY_NOISE = 0.1  # ...this much to the mean squared error of a row's points


def unbiased_points(
    base: float, exact: Sequence[np.ndarray], shares: Sequence[np.ndarray], probability: np.ndarray, factor: float
) -> tuple[int, list[np.ndarray]]:
    """Return the whole base points, and each feature's whole points.

    `exact` has each feature's points (bins,), and `shares` its population (bins, bands). `probability` is each band's
    PD, and `factor` the points for one unit of log-odds. Each bin goes to one of its two nearest whole numbers. Within
    a feature no two bins change order, equal bins stay equal, and 0 stays 0.
    """
    # Sums are not left to BLAS, and choices are made on rounded numbers, so that every processor gives the same points.
    slopes = np.maximum(probability * (1 - probability), 1e-300)
    by_band = shares[0].sum(axis=0) * slopes
    distinct = [np.unique(points, return_inverse=True) for points in exact]
    values = np.concatenate([own for own, _ in distinct])
    feature = np.repeat(np.arange(len(exact)), [len(own) for own, _ in distinct])
    pulls = [np.bincount(at, (held * slopes).sum(axis=1)) for (_, at), held in zip(distinct, shares, strict=True)]
    pull = np.concatenate(pulls) / by_band.sum()  # how much each value counts in the mean PD

    # The PD is curved, so even errors that cancel on average move its mean a little.
    errors = np.rint(values) - values
    variance = (pull * errors**2).sum() - (np.bincount(feature, pull * errors) ** 2).sum()
    base += np.average(1 - 2 * probability, weights=by_band) * variance / (2 * factor)

    whole = _rounded(base, values, feature, pull, _COSTLY_NOISE / (_COSTLY_BIAS * factor) ** 2)
    tables = [whole[feature == j][at].astype(int) for j, (_, at) in enumerate(distinct)]
    return round(float(base - (pull * (whole - values)).sum())), tables


def _rounded(base: float, values: np.ndarray, feature: np.ndarray, pull: np.ndarray, bias_cost: float) -> np.ndarray:
    """Start from the nearest whole numbers, and round one or two values the other way for as long as that helps."""
    whole = np.rint(values)
    follows = np.flatnonzero(np.diff(feature) == 0)  # the values that the next one must not fall below
    for _ in values:
        errors = whole - values
        steps = -np.sign(errors)
        room = np.diff(whole)[follows]
        steps[follows[(room == 0) & (steps[follows] > 0)]] = 0
        steps[follows[(room == 0) & (steps[follows + 1] < 0)] + 1] = 0
        # Position 0 stands for no change, so that the pairs include every single change.
        moves = np.append(0, pull * steps)
        noise = np.append(0, pull * steps * (2 * errors + steps))
        wanted = base - (pull * errors).sum() - (moves[:, None] + moves)
        costs = noise[:, None] + noise + bias_cost * (wanted - np.rint(wanted)) ** 2
        np.fill_diagonal(costs[1:, 1:], np.inf)
        crossing = follows[room + steps[follows + 1] - steps[follows] < 0] + 1
        costs[crossing, crossing + 1] = costs[crossing + 1, crossing] = np.inf
        best = np.array(np.unravel_index(costs.round(9).argmin(), costs.shape))
        if not best.any():
            break
        changed = best[best > 0] - 1
        whole[changed] += steps[changed]
    return whole
