"""Evidence that the rows which share a value are one customer's, whatever the column is called."""

import numpy as np

from ..profile import rank_correlations, thin

LEAST_CUSTOMERS = 30  # that have several rows
_LEAST_PAIRS = 8  # that share an outcome other than the commonest
_STANDARD_ERRORS = 5
_MOST_CHANCE = 0.2  # that two rows agree in a feature, for their agreement to be evidence
_RELATED = 0.5  # a rank correlation
_MOST_ROWS = 20_000


def pairs_with_one_code(codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the positions of the first and second rows of random pairs that share a code, in the codes' order."""
    order = np.lexsort((np.random.default_rng(0).random(len(codes)), codes))
    same = codes[order[:-1]] == codes[order[1:]]
    return order[:-1][same], order[1:][same]


def outcome_likeness(outcomes: np.ndarray, first: np.ndarray, second: np.ndarray, codes: np.ndarray | None) -> float:
    """Return the correlation of `outcomes` (rows, k) within the pairs of rows, or 0 if chance could explain it.

    A strong feature also makes rows with adjacent values alike, and only a customer's own rows stand out from their
    neighbours. So where the order of the `codes` means something, the likeness of adjacent codes is taken off.
    """
    if len(first) < LEAST_CUSTOMERS:
        return 0.0
    a, b = outcomes[first], outcomes[second]
    usual = np.median(outcomes, axis=0)
    if ((a != usual) & (b != usual)).any(axis=1).sum() < _LEAST_PAIRS:
        return 0.0
    unrelated = between = 2 * np.vstack([a, b]).var(axis=0).sum()
    if codes is not None:
        _, starts, group, sizes = np.unique(codes[first], return_index=True, return_inverse=True, return_counts=True)
        following = (group + 1) % len(starts)
        neighbours = starts[following] + np.arange(len(first)) % sizes[following]
        between = min(unrelated, ((a - b[neighbours]) ** 2).sum(axis=1).mean())
    likeness = (between - ((a - b) ** 2).sum(axis=1).mean()) / max(unrelated, 1e-12)
    return float(likeness) if likeness * np.sqrt(len(first)) > _STANDARD_ERRORS else 0.0


def agreement(coded: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return the share of the pairs that agree in each feature, or NaN where any two rows would often agree."""
    shares = np.full(coded.shape[1], np.nan)
    for j, values in enumerate(coded.T):
        known = ~np.isnan(values[first]) & ~np.isnan(values[second])
        a, b = values[first[known]], values[second[known]]
        if known.mean() >= 0.5 and ((np.unique(a, return_counts=True)[1] / len(a)) ** 2).sum() <= _MOST_CHANCE:
            shares[j] = (a == b).mean()
    return shares


def unrelated_features(coded: np.ndarray, features: list[int]) -> list[int]:
    """Return the `features` that are not correlated with an earlier one, as an instalment is with the amount."""
    r = np.abs(rank_correlations(coded[thin(len(coded), _MOST_ROWS), features]))
    kept: list[int] = []
    for k in range(len(features)):
        if (r[k, kept] < _RELATED).all():
            kept.append(k)
    return [features[k] for k in kept]
