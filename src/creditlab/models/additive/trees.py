"""Boosted trees of depth two, as leaves over the features' bins."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...prepare.sample import Sample
from ..common.links import LIGHTGBM_OBJECTIVES
from ..family import Params
from .grid import BinGrid

_PATIENCE = 50  # trees without improvement before stopping
# Unless `min_leaf` is given, a leaf needs the larger of these.
_LEAF_ROWS = 20
_LEAF_SHARE = 0.005
LightGbmNode = dict[str, Any]  # as LightGBM's `dump_model` gives it


@dataclass(frozen=True)
class BinnedLeaf:
    value: float
    holds: dict[int, np.ndarray]  # for up to two features: (bins,) which of them the leaf holds


@dataclass(frozen=True)
class _Input:
    """A column as LightGBM sees it."""

    feature: int
    codes: np.ndarray  # (bins,) its value in each of the feature's bins
    categorical: bool = False
    direction: int = 0

    def goes_left(self, split: LightGbmNode) -> np.ndarray:
        if self.categorical:
            return np.isin(self.codes, [int(code) for code in str(split["threshold"]).split("||")])
        # Where its training rows had no blanks, LightGBM reads one as 0.
        blank_goes_left = split["default_left"] if split["missing_type"] == "NaN" else split["threshold"] >= 0
        return np.where(np.isnan(self.codes), blank_goes_left, self.codes <= split["threshold"])


def _inputs(feature: int, axis: BinGrid) -> list[_Input]:
    """Return a feature's LightGBM columns. Special codes and blanks have no order, so each gets an indicator."""
    bins = np.arange(axis.size, dtype=float)
    if not axis.has_order:
        return [_Input(feature, bins, categorical=True)]
    ordinary = axis.bins["ordinary"]
    apart = np.unique(axis.positions[axis.positions >= ordinary])
    ordered = _Input(feature, np.where(bins < ordinary, bins, np.nan), direction=axis.direction)
    return [ordered, *(_Input(feature, (bins == position).astype(float)) for position in apart)]


class BaggedTreeGrower:
    """Grows bags of boosted trees and averages them. Each bag holds out one part of the rows for early stopping."""

    def __init__(self, axes: Sequence[BinGrid], train: Sample, weight: np.ndarray, params: Params) -> None:
        self._params = params
        self._train = train
        self._weight = weight
        self._inputs = [one for feature, axis in enumerate(axes) for one in _inputs(feature, axis)]
        self._X = np.column_stack([one.codes[axes[one.feature].positions] for one in self._inputs])
        self._part = train.parts(params["bags"])

    def leaves(self, pairs: Sequence[Sequence[int]]) -> Iterator[BinnedLeaf]:
        """Yield the leaves of all bags, from trees in which only the given `pairs` of features may interact."""
        groups = [*([feature] for feature in range(len(self._train.features))), *pairs]
        allowed = [[k for k, one in enumerate(self._inputs) if one.feature in group] for group in groups]
        bags = self._params["bags"]
        for bag in range(bags):
            for tree in self._grow(bag, allowed):
                yield from (BinnedLeaf(leaf.value / bags, leaf.holds) for leaf in self._leaves(tree, {}))

    def free_leaves(self) -> Iterator[BinnedLeaf]:
        """Yield the leaves of one bag, from trees in which any two features may interact."""
        for tree in self._grow(0, []):
            yield from self._leaves(tree, {})

    def _grow(self, bag: int, allowed: list[list[int]]) -> list[LightGbmNode]:
        """Grow one bag's trees. `allowed` lists the inputs that may share a branch; if it is empty, any may."""
        import lightgbm

        def dataset(rows: np.ndarray, reference: Any = None) -> Any:
            nominal = [k for k, one in enumerate(self._inputs) if one.categorical]
            y, weight = self._train.y[rows], self._weight[rows]
            return lightgbm.Dataset(self._X[rows], y, weight=weight, categorical_feature=nominal, reference=reference)

        fitted = dataset(self._part != bag)
        booster = lightgbm.train(
            self._options(bag) | {"interaction_constraints": allowed},
            fitted,
            self._params["trees"],
            valid_sets=[dataset(self._part == bag, fitted)],
            callbacks=[lightgbm.early_stopping(_PATIENCE, verbose=False)],
            keep_training_booster=True,
        )
        return [tree["tree_structure"] for tree in booster.dump_model()["tree_info"]]

    def _options(self, bag: int) -> Params:
        min_leaf = self._params["min_leaf"] or max(_LEAF_ROWS, round(_LEAF_SHARE * len(self._X)))
        return {
            "objective": LIGHTGBM_OBJECTIVES[self._train.outcome.task],
            "max_depth": 2,
            "num_leaves": 4,
            "learning_rate": self._params["learning_rate"],
            "min_data_in_leaf": min_leaf,
            "min_data_per_group": min_leaf,
            "min_data_in_bin": 1,
            "lambda_l2": self._params["l2"],
            "feature_fraction": 0.5,
            "monotone_constraints": [one.direction for one in self._inputs],
            "seed": self._train.seed + bag,
            "deterministic": True,
            "force_col_wise": True,
            "num_threads": 1,
            "verbose": -1,
        }

    def _leaves(self, node: LightGbmNode, holds: dict[int, np.ndarray]) -> Iterator[BinnedLeaf]:
        if "leaf_value" in node:
            yield BinnedLeaf(node["leaf_value"], holds)
            return
        split_on = self._inputs[node["split_feature"]]
        left = split_on.goes_left(node)
        so_far = holds.get(split_on.feature, True)
        yield from self._leaves(node["left_child"], holds | {split_on.feature: so_far & left})
        yield from self._leaves(node["right_child"], holds | {split_on.feature: so_far & ~left})
