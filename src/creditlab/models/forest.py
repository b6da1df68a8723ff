"""Random forests. A smaller forest is the first trees of a larger one."""

from collections.abc import Hashable, Sequence
from typing import Any, ClassVar

import numpy as np

from ..prepare.recipe import PreprocessingRequirements
from ..prepare.sample import Sample
from ..scoring.features import with_indicators
from ..scoring.scorers.common import in_blocks, leaf_scores
from ..scoring.scorers.forest import ForestState, tree_values
from .common.leaves import share_floor
from .family import AMOUNTS, CLASSIFICATION, Budget, Family, Params, Setting, all_but


class Forest(Family[ForestState]):
    settings: ClassVar = {
        "trees": Setting(300, least=1, whole=True),
        "column_share": Setting(0.2, above=0, most=1),
        "min_leaf": Setting(3, least=1, whole=True),
        "thresholds": Setting("best", choices=("best", "random")),
    }
    tasks = (*CLASSIFICATION, *AMOUNTS)
    needs = PreprocessingRequirements(scale="none", clip=False, accepts_encoding=True)
    budget = Budget(
        sample=5_000,
        validation_sample=10_000,
        final_sample=40_000,
        token={"trees": 60, "column_share": 0.12, "min_leaf": 2},
        cost=3.0,
    )

    def share_key(self, params: Params) -> Hashable:
        return all_but(params, "trees")

    def fit(self, train: Sample, params: Params) -> ForestState:
        return self.fit_many(train, [params])[0]

    def fit_many(self, train: Sample, group: Sequence[Params]) -> list[ForestState]:
        grown = _grow(train, group[0] | {"trees": max(params["trees"] for params in group)})
        return [_flatten(grown[: params["trees"]], train) for params in group]

    def score_many(self, states: Sequence[ForestState], X: np.ndarray) -> list[np.ndarray]:
        largest = max(states, key=lambda state: len(state["roots"]))

        def means(block: np.ndarray) -> np.ndarray:
            values = tree_values(largest, block)
            return np.stack([values[:, : len(state["roots"])].mean(axis=1) for state in states], axis=1)

        by_state = in_blocks(means, with_indicators(X, largest["sizes"], drop_first=False), len(largest["roots"]))
        return [leaf_scores(state, by_state[:, i]) for i, state in enumerate(states)]


def _grow(train: Sample, params: Params) -> list[Any]:
    from sklearn import config_context, ensemble

    if params["thresholds"] == "best":
        estimator_class = ensemble.RandomForestClassifier if train.outcome.classes else ensemble.RandomForestRegressor
    else:
        estimator_class = ensemble.ExtraTreesClassifier if train.outcome.classes else ensemble.ExtraTreesRegressor
    forest = estimator_class(
        params["trees"],
        criterion="entropy" if train.outcome.classes else "squared_error",
        max_features=float(params["column_share"]),
        min_samples_leaf=params["min_leaf"],
        random_state=train.seed,
    )
    with config_context(skip_parameter_validation=True):
        forest.fit(
            with_indicators(train.X, train.sizes, drop_first=False), train.y, sample_weight=np.array(train.weight)
        )
    return [estimator.tree_ for estimator in forest.estimators_]


def _flatten(trees: Sequence[Any], train: Sample) -> ForestState:
    """Convert trees to plain arrays, which unlike pickles do not depend on the version of scikit-learn."""
    roots = np.cumsum([0, *(tree.node_count for tree in trees[:-1])])
    children = [
        np.column_stack([t.children_left, t.children_right]) + root for t, root in zip(trees, roots, strict=True)
    ]
    return {
        "kind": "forest",
        "floor": share_floor(train),
        "holds": "shares" if train.outcome.classes else "mean",
        "sizes": train.sizes,
        "roots": roots,
        "children": np.concatenate(children).astype(np.int32),
        "feature": np.concatenate([tree.feature for tree in trees]).astype(np.int32),
        "threshold": np.concatenate([tree.threshold for tree in trees]),
        "values": np.concatenate([tree.value[:, 0] for tree in trees]),
    }
