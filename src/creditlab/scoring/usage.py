"""Which raw columns can change a fitted model's score. A kind of state that is not listed here uses all of them."""

import re
from collections.abc import Callable, Iterable
from typing import Any, cast

import numpy as np

from .features import indicator_owners
from .pipeline import Pipeline
from .scorers import additive, rules, scorer_for
from .scorers.blend import BlendState
from .scorers.boosting import BoostingState
from .scorers.common import State
from .scorers.forest import ForestState
from .scorers.linear import LinearPredictor
from .scorers.protocols import HasMembers
from .scorers.scorecard import ScorecardState, earns_points
from .scorers.tree import TreeState


def used_columns(pipeline: Pipeline) -> set[int]:
    """Return the positions of the raw columns that can change a score. The others may be NaN."""
    features = pipeline.features
    if pipeline.state["kind"] == "blend":
        members = cast(BlendState, pipeline.state)["members"]
        return {features[j].source for one in members for j in used_columns(Pipeline.from_dict(one["pipeline"]))}
    used = _used_features(pipeline.state)
    return {features[j].source for j in (range(len(features)) if used is None else used)}


def _used_features(state: State) -> Iterable[int] | None:
    """Return the positions of the features that can change a score, or None for all."""
    find = _FINDERS.get(state["kind"])
    return find(state) if find else None


def _with_coefficients(state: LinearPredictor) -> Iterable[int]:
    return indicator_owners(state["sizes"], state["drop_first"])[state["coefficients"] != 0]


def _used_by_exits(state: Any) -> Iterable[int]:
    """Return the features of a Cox or hazard model: those of each way to leave, and any present age."""
    age = [] if state.get("age") is None else [state["age"]]
    return [*_with_coefficients(state), *_with_coefficients(state.get("competing", state)), *age]


def _with_points(state: ScorecardState) -> Iterable[int]:
    return [j for j, part in enumerate(state["parts"]) if earns_points(part)]


def _split_by_tree(state: TreeState) -> Iterable[int]:
    return [split["feature"] for split in state["splits"] if split is not None]


def _split_by_forest(state: ForestState) -> Iterable[int]:
    indicators = np.unique(state["feature"][state["feature"] >= 0])
    return indicator_owners(state["sizes"], drop_first=False)[indicators]


def _split_by_boosting(state: BoostingState) -> Iterable[int]:
    trees = re.findall(r"^split_feature=(.*)$", state["text"], re.MULTILINE)
    [trees_a_round] = re.findall(r"^num_tree_per_iteration=(\d+)", state["text"], re.MULTILINE)
    # To LightGBM, 0 rounds means all of them.
    kept = trees[: state["trees"] * int(trees_a_round) or None]
    return set(map(int, " ".join(kept).split()))


def _used_by_any_member(state: State) -> Iterable[int] | None:
    used: set[int] = set()
    for member in cast(HasMembers, scorer_for(state)).members(state):
        own = _used_features(member)
        if own is None:
            return None
        used.update(own)
    return used


_FINDERS: dict[str, Callable[[Any], Iterable[int] | None]] = {
    "additive": additive.used_features,
    "boosting": _split_by_boosting,
    "constant": lambda state: [],
    "cox": _used_by_exits,
    "hazard": _used_by_exits,
    "forest": _split_by_forest,
    "linear": _with_coefficients,
    "one_versus_all": _used_by_any_member,
    "rules": lambda state: np.flatnonzero(rules.mined_features(state)),
    "scorecard": _with_points,
    "tree": _split_by_tree,
    "two_stage": _used_by_any_member,
}
