"""An additive model with a few pairs, from boosted trees of depth two (Lou, Caruana, Gehrke and Hooker, 2013)."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from ...errors import TrialFailed
from ...prepare.recipe import PreprocessingRequirements
from ...prepare.sample import Sample
from ...scoring.scorers.additive import AdditiveState
from ..bins.special_codes import check_special_codes
from ..common.links import link_of
from ..common.monotone import check_monotone
from ..family import AMOUNTS, Budget, Family, Params, Setting
from .grid import make_axis
from .tables import TableBuilder, effect_size
from .trees import BaggedTreeGrower

_LEAST_PAIR = 0.015  # of the size of all features' own effects together


class Additive(Family[AdditiveState]):
    settings: ClassVar = {
        "pairs": Setting(40, least=0, whole=True),
        "monotone": Setting(None),
        "special_codes": Setting(None),
        "max_bins": Setting(64, least=2, most=250, whole=True),
        "learning_rate": Setting(0.1, above=0),
        "trees": Setting(2000, least=1, whole=True),
        "min_leaf": Setting(None, least=1, whole=True, optional=True),
        "l2": Setting(1.0, least=0),
        "bags": Setting(5, least=2, whole=True),
    }
    tasks = ("binary", *AMOUNTS)
    needs = PreprocessingRequirements(scale="none", clip=False, impute=False, accepts_missing=True, raw=True, bins=True)
    budget = Budget(sample=40_000)

    def check_setup(self, params: Params, columns: Sequence[str], balance: str) -> None:
        super().check_setup(params, columns, balance)
        check_special_codes(params.get("special_codes"), columns)
        check_monotone(params.get("monotone"), columns)

    def fit(self, train: Sample, params: Params) -> AdditiveState:
        # Early stopping and the tables' counts need each real row once. Balancing only moves the intercept.
        real = train.take(train.origin >= 0)
        if len(real.y) < 2 * params["bags"]:
            raise TrialFailed(f"{params['bags']} bags need at least {2 * params['bags']} rows: lower bags")
        weight = np.ones(len(real.y)) if real.sampling_weight is None else real.sampling_weight
        axes = [make_axis(feature, column, params) for feature, column in zip(real.features, real.X.T, strict=True)]
        grower = BaggedTreeGrower(axes, real, weight, params)
        pairs = []
        if params["pairs"]:
            pairs = _strong_pairs(TableBuilder(axes, weight, grower.free_leaves()).state())[: params["pairs"]]
        state = TableBuilder(axes, weight, grower.leaves(pairs)).state()
        if train.outcome.classes:
            state["intercept"] += _log_odds(train.y, train.weight) - _log_odds(real.y, weight)
        return {**state, **link_of(train)}


def _strong_pairs(state: AdditiveState) -> list[list[int]]:
    """Return the pairs whose effect is large enough to keep, strongest first."""
    least = _LEAST_PAIR * np.linalg.norm([effect_size(shape) for shape in state["shapes"]])
    pairs = sorted(state["pairs"], key=effect_size, reverse=True)
    return [pair["features"] for pair in pairs if effect_size(pair) >= least]


def _log_odds(y: np.ndarray, weight: np.ndarray) -> float:
    return float(np.log(weight @ y / (weight @ (1 - y))))
