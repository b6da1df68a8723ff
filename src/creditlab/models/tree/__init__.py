"""One tree for classes, amounts and survival. Every size is a pruning of one grown tree."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from ...prepare.recipe import PreprocessingRequirements
from ...prepare.sample import Sample
from ...scoring.scorers.tree import Split, TreeState
from ..common.leaves import GroupValues, describe_groups
from ..family import AMOUNTS, CLASSIFICATION, Budget, Family, Params, Setting, all_but
from .criteria import IMPURITIES, criterion_for
from .grow import GrownNode, TreeLimits, grow
from .prune import pruning_path


@dataclass(frozen=True)
class GrownTree:
    """A fully grown tree, from which the trees of every size are pruned."""

    nodes: list[GrownNode]
    groups: GroupValues  # one for each node
    weights: list[float]  # of each node's rows
    path: list[set[int]]  # from `pruning_path`


class Tree(Family[TreeState]):
    settings: ClassVar = {
        "leaves": Setting(10, least=1, whole=True),
        "impurity": Setting("entropy", choices=tuple(IMPURITIES), classes_only=True),
        "min_node": Setting(10, least=0),
        "min_leaf": Setting(5, least=0),
        "min_gain": Setting(0.002, least=0),
        "shrinkage": Setting(0, least=0),
        "max_depth": Setting(30, least=1, whole=True),
    }
    tasks = (*CLASSIFICATION, *AMOUNTS, "survival")
    needs = PreprocessingRequirements(scale="none", clip=False)
    budget = Budget(
        sample=50_000,
        token={"leaves": 12, "min_leaf": 15, "min_gain": 0.003, "shrinkage": 100},
        cost=2.0,
    )

    def share_key(self, params: Params) -> Hashable:
        return all_but(params, "leaves", "shrinkage")

    def fit(self, train: Sample, params: Params) -> TreeState:
        return self.fit_many(train, [params])[0]

    def fit_many(self, train: Sample, group: Sequence[Params]) -> list[TreeState]:
        key = ("tree", self.share_key(group[0]))
        if key not in train.memo:
            train.memo[key] = _grown(train, group[0])
        return [_shrunk(_pruned(train.memo[key], params["leaves"]), params["shrinkage"]) for params in group]


def _grown(train: Sample, params: Params) -> GrownTree:
    limits = TreeLimits(params["min_node"], params["min_leaf"], params["min_gain"], params["max_depth"])
    nodes = grow(train, criterion_for(train, params["impurity"]), limits)
    return GrownTree(
        # The rows of every node would outweigh the fold itself.
        nodes=[replace(node, rows=np.array([], dtype=int)) for node in nodes],
        groups=describe_groups(train, [node.rows for node in nodes]),
        weights=[train.weight[node.rows].sum() for node in nodes],
        path=pruning_path(nodes),
    )


def _pruned(tree: GrownTree, leaves: int) -> TreeState:
    """Return the smallest subtree on the path with at least this many leaves, or else the largest."""
    nodes = tree.nodes
    inner = next((subtree for subtree in reversed(tree.path) if len(subtree) + 1 >= leaves), tree.path[0])
    kept = sorted({0, *(child for node in inner for child in nodes[node].children)})
    position = {node: i for i, node in enumerate(kept)}

    def renumbered_split(node: int) -> Split | None:
        split = nodes[node].split
        if split is None or node not in inner:
            return None
        split = split.copy()
        split["children"] = [position[child] for child in split["children"]]
        return split

    return {
        **tree.groups,
        "values": tree.groups["values"][kept],
        "weights": [tree.weights[node] for node in kept],
        "kind": "tree",
        "splits": [renumbered_split(node) for node in kept],
        "path": [
            [len(subtree) + 1, nodes[0].cost - sum(nodes[node].gain for node in subtree)] for subtree in tree.path
        ],
    }


def _shrunk(state: TreeState, rows: float) -> TreeState:
    """Trust each step from a node to its child less, the fewer rows the node has (Agarwal et al., 2022)."""
    if not rows:
        return state
    own = state["values"]
    values = own.copy()
    for node, split in enumerate(state["splits"]):
        for child in split["children"] if split else ():
            values[child] = values[node] + (own[child] - own[node]) / (1 + rows / state["weights"][node])
    return {**state, "values": values}
