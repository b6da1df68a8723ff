"""One tree for classes, amounts and survival. Every size is a pruning of one grown tree."""

from collections.abc import Hashable, Sequence
from typing import ClassVar

from ...prepare.recipe import Needs
from ...prepare.sample import Sample
from ...scoring.scorers.common import State
from ..family import CLASSIFICATION, Budget, Family, Params, Setting, all_but
from ..leaves import describe_groups
from .criteria import IMPURITIES, criterion_for
from .grow import Limits, Node, grow
from .prune import pruning_path


class Tree(Family):
    settings: ClassVar = {
        "leaves": Setting(10, least=1, whole=True),
        "impurity": Setting("entropy", choices=tuple(IMPURITIES), classes_only=True),
        "min_node": Setting(10, least=0),
        "min_leaf": Setting(5, least=0),
        "min_gain": Setting(0.002, least=0),
        "shrinkage": Setting(0, least=0),
        "max_depth": Setting(30, least=1, whole=True),
    }
    tasks = (*CLASSIFICATION, "regression", "survival")
    needs = Needs(scale="none")
    budget = Budget(sample=50_000)

    def share_key(self, params: Params) -> Hashable:
        return all_but(params, "leaves", "shrinkage")

    def fit(self, train: Sample, params: Params) -> State:
        return self.fit_many(train, [params])[0]

    def fit_many(self, train: Sample, group: Sequence[Params]) -> list[State]:
        params, key = group[0], ("tree", self.share_key(group[0]))
        if key not in train.memo:
            limits = Limits(params["min_node"], params["min_leaf"], params["min_gain"], params["max_depth"])
            nodes = grow(train, criterion_for(train, params["impurity"]), limits)
            described = describe_groups(train, [node.rows for node in nodes])
            weights = [train.weight[node.rows].sum() for node in nodes]
            # The rows of every node would outweigh the fold itself.
            nodes = [Node(node.rows[:0], node.cost, node.gain, node.split) for node in nodes]
            train.memo[key] = nodes, pruning_path(nodes), described | {"weights": weights}
        nodes, path, described = train.memo[key]
        return [_shrunk(_pruned(nodes, path, described, params["leaves"]), params["shrinkage"]) for params in group]


def _pruned(nodes: list[Node], path: list[set[int]], described: State, leaves: int) -> State:
    """The smallest subtree on the path with at least this many leaves, or else the largest."""
    inner = next((splits for splits in reversed(path) if len(splits) + 1 >= leaves), path[0])
    kept = sorted({0, *(child for node in inner for child in nodes[node].children)})
    position = {node: i for i, node in enumerate(kept)}
    splits = [
        {**(nodes[node].split or {}), "children": [position[child] for child in nodes[node].children]}
        if node in inner
        else None
        for node in kept
    ]
    return described | {
        "kind": "tree",
        "splits": splits,
        "values": described["values"][kept],
        "weights": [described["weights"][node] for node in kept],
        "path": [[len(splits) + 1, nodes[0].cost - sum(nodes[node].gain for node in splits)] for splits in path],
    }


def _shrunk(state: State, rows: float) -> State:
    """Trust each step from a node to its child less, the fewer rows the node has (Agarwal et al., 2022)."""
    if not rows:
        return state
    own, values = state["values"], state["values"].copy()
    for node, split in enumerate(state["splits"]):
        for child in split["children"] if split else ():
            values[child] = values[node] + (own[child] - own[node]) / (1 + rows / state["weights"][node])
    return state | {"values": values}
