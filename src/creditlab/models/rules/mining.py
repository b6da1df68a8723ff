"""Apriori on one class's rows, within a cap."""

from math import comb

import numpy as np
import pandas as pd

from ...errors import TrialFailed
from ...scoring.scorers.rules import Items, Pattern, items_held


def mine(X: np.ndarray, items: Items, *, min_support: float, max_length: int, max_rules: int) -> Pattern:
    """Return the most confident rule of every frequent item set.

    A distance depends only on which items a rule holds, so the set's other rules would change nothing.
    """
    table = items_held(items, X).astype(bool)
    support = _frequent_sets(table, min_support, max_length, max_rules)
    sets = sorted(
        (itemset for itemset in support if len(itemset) > 1), key=lambda itemset: (len(itemset), sorted(itemset))
    )
    consequents = [min(sorted(itemset), key=lambda item: support[itemset - {item}]) for itemset in sets]
    holds = np.zeros((len(sets), table.shape[1]), dtype=bool)
    for rule, itemset in enumerate(sets):
        holds[rule, list(itemset)] = True
    confidence = np.array(
        [support[itemset] / support[itemset - {item}] for itemset, item in zip(sets, consequents, strict=True)]
    )
    return {
        "items": holds,
        "consequent": np.array(consequents, dtype=int),
        "length": holds.sum(axis=1),
        "support": np.array([support[itemset] for itemset in sets]),
        "confidence": confidence,
        "lift": confidence / table.mean(axis=0)[consequents],
    }


def select_rules(pattern: Pattern, kept: np.ndarray) -> Pattern:
    """Return the rules for which `kept` is true."""
    return {
        "items": pattern["items"][kept],
        "consequent": pattern["consequent"][kept],
        "length": pattern["length"][kept],
        "support": pattern["support"][kept],
        "confidence": pattern["confidence"][kept],
        "lift": pattern["lift"][kept],
    }


def _frequent_sets(
    table: np.ndarray, min_support: float, max_length: int, max_rules: int
) -> dict[frozenset[int], float]:
    from mlxtend.frequent_patterns import apriori

    frequent = int((table.mean(axis=0) >= min_support).sum())
    # mlxtend has no cap, so where the count could pass ours, go one item further at a time and look.
    length = 2
    while length < max_length and sum(comb(frequent, size) for size in range(2, length + 2)) <= max_rules:
        length += 1
    while True:
        mined = apriori(pd.DataFrame(table), min_support, max_len=length, low_memory=True)
        if len(mined) - frequent > max_rules:
            raise TrialFailed(
                f"there are more than max_rules={max_rules} rules at min_support={min_support:g}: raise min_support, "
                "or lower max_length"
            )
        if length == max_length or max(map(len, mined["itemsets"]), default=0) < length:
            return dict(zip(mined["itemsets"], mined["support"], strict=True))
        length += 1
