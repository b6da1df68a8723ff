"""What `model=all` runs: the families in their order, each with the keys that shrink its search."""

from collections.abc import Collection
from typing import Any

from ..config import AUTO
from ..models.catalogue import BASELINE, ENSEMBLE, FAMILIES

EVERY_FAMILY = "*"

_IF_PROMISING = {"search.budget": AUTO}
_PRUNED = {"search.prune": True}
# For a search of one trial. With a sample on either side, its winner would be cross-validated a second time.
_ONCE_ON_ALL_ROWS = {"search.sample": None, "search.validation_sample": None}


def _on_rows(rows: int) -> dict[str, Any]:
    """Return keys that give the trials and the best model the same rows, so cross-validation need not run again."""
    return {"search.sample": rows, "search.final_sample": rows, "search.validation_sample": 50_000}


def _on_features(features: int, categories: int = 100) -> dict[str, Any]:
    """Return keys that bound the width of a table. A family that gives each category a column takes fewer of them."""
    return {"prepare.max_features": features} | ({"prepare.max_levels": categories} if categories < 100 else {})


_TREES = {"balance": "none", "prepare.target_encoding": True} | _PRUNED
_SMALL = _on_features(25, 20) | _IF_PROMISING
_UNSELECTED = {"selection.enabled": False}

# Cheap and strong families come first, so that a usable model is ready early. The spaces are conf/space/*_quick.yaml.
_KEYS: dict[str, dict[str, Any]] = {
    "scorecard": {"space": "scorecard_quick"} | _on_features(60),
    "linear": _on_features(100, 20),
    "cox": _on_features(100, 20),
    "hazard": _on_features(100, 20),
    "elastic_net": {"space": "elastic_net_quick", "search.sample": 50_000} | _on_features(60, 20),
    "boosting": {"space": "boosting_quick"} | _on_features(200) | _TREES,
    "additive": {"space": "additive_quick"} | _ONCE_ON_ALL_ROWS | _on_features(60),
    "two_stage": _on_features(100, 20),
    "forest": {"space": "forest_quick"} | _on_rows(8_000) | _on_features(60) | _TREES | _IF_PROMISING,
    "logistic": {"space": "logistic_quick"} | _on_rows(10_000) | _SMALL,
    "ann": {"space": "ann_quick"} | _on_rows(10_000) | _PRUNED | _SMALL,
    "svm": {"space": "svm_quick"} | _on_rows(3_000) | _PRUNED | _SMALL,
    "naive_bayes": {"space": "naive_bayes_quick"} | _on_rows(4_000) | _UNSELECTED | _SMALL,
    "tree": {"space": "tree_quick"} | _on_features(40) | _IF_PROMISING,
    "knn": {"space": "knn_quick"} | _on_rows(5_000) | _UNSELECTED | _SMALL,
    "rules": {"search.trials": 8} | _on_rows(2_000) | _SMALL,
}


def with_every_family(listed: dict[str, Any], own_spaces: Collection[str], own_balance: bool) -> dict[str, Any]:
    """Return the keys of each member of `model=all`. `listed` has the user's own, which always take priority.

    `own_spaces` names the families whose model or space file the user has replaced. Those, and the families that have
    keys in `listed`, search their default space and are never limited to quick screening.
    """
    last = (BASELINE, ENSEMBLE)
    names = [*_KEYS, *(name for name in FAMILIES if name not in last), *last]
    members = {name: dict(_KEYS.get(name, {})) for name in names}
    for name, keys in members.items():
        if own_balance:
            keys.pop("balance", None)
        if name in own_spaces or listed.get(name):
            keys.pop("space", None)
            keys.pop("search.budget", None)
    for name, own in listed.items():
        if name != EVERY_FAMILY:
            members[name] = members.get(name, {}) | (own or {})
    return {name: keys or None for name, keys in members.items()}


def for_a_longer_search(name: str, keys: dict[str, Any]) -> dict[str, Any]:
    """Return a member's keys without the small search space that `model=all` gives it."""
    return {key: value for key, value in keys.items() if key != "space" or value != _KEYS.get(name, {}).get("space")}
