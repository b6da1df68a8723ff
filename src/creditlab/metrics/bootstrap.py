"""Bootstrap draws, as row weights."""

import numpy as np

from .significance import Estimate


def bootstrap_weights(rows: int, groups: np.ndarray | None, seed: int) -> np.ndarray:
    """Return how often each row is drawn, as draws x rows. The rows of a group are drawn together."""
    members = np.arange(rows) if groups is None else np.unique(groups, return_inverse=True)[1]
    units, rng = int(members.max()) + 1, np.random.default_rng(seed)
    draws = int(np.clip(2_000_000 // rows, 100, 500))
    return np.array(
        [np.bincount(rng.integers(units, size=units), minlength=units).astype(np.uint8)[members] for _ in range(draws)]
    )


def bootstrap_interval(value: float, drawn: np.ndarray) -> Estimate:
    """Return `value` with the 95% interval of the bootstrap values, shifted so that their mean is `value`."""
    drawn = drawn[~np.isnan(drawn)]
    if not len(drawn):
        return Estimate(value, np.nan, np.nan)
    low, high = np.quantile(drawn, [0.025, 0.975]) - drawn.mean() + value
    return Estimate(float(value), float(low), float(high))
