"""Gradient boosting by LightGBM. A shorter model is the first trees of a longer one."""

from collections.abc import Hashable, Sequence
from typing import Any, ClassVar

import numpy as np

from ..errors import TrialFailed
from ..prepare.recipe import PreprocessingRequirements
from ..prepare.sample import Sample
from ..scoring import scorers
from ..scoring.scorers.boosting import BoostingState
from .common.links import LIGHTGBM_OBJECTIVES, link_of
from .common.monotone import check_monotone, monotone_directions
from .family import AMOUNTS, CLASSIFICATION, Budget, Family, Params, Setting, all_but

_PATIENCE = 50  # trees without improvement before stopping early


class Boosting(Family[BoostingState]):
    settings: ClassVar = {
        "trees": Setting(300, least=1, whole=True),
        "learning_rate": Setting(0.03, above=0),
        "leaves": Setting(15, least=2, whole=True),
        "min_leaf": Setting(15, least=1, whole=True),
        "column_share": Setting(0.5, above=0, most=1),
        "row_share": Setting(0.8, above=0, most=1),
        "l2": Setting(10.0, least=0),
        "thresholds": Setting("best", choices=("best", "random")),
        "early_stopping": Setting(0.0, least=0, most=0.5),
        "monotone": Setting(None),
    }
    tasks = (*CLASSIFICATION, *AMOUNTS)
    needs = PreprocessingRequirements(
        scale="none", impute=False, accepts_missing=True, clip=False, accepts_encoding=True
    )
    budget = Budget(sample=40_000, token={"trees": 150, "learning_rate": 0.05, "leaves": 12, "column_share": 0.4})

    def check_setup(self, params: Params, columns: Sequence[str], balance: str) -> None:
        super().check_setup(params, columns, balance)
        check_monotone(params.get("monotone"), columns)

    def share_key(self, params: Params) -> Hashable:
        return all_but(params, "trees")

    def fit(self, train: Sample, params: Params) -> BoostingState:
        return self.fit_many(train, [params])[0]

    def fit_many(self, train: Sample, group: Sequence[Params]) -> list[BoostingState]:
        booster, losses = _train(train, group[0] | {"trees": max(params["trees"] for params in group)})
        states: list[BoostingState] = []
        for params in group:
            trees = int(np.argmin(losses[: params["trees"]])) + 1 if losses else params["trees"]
            text = booster.model_to_string(num_iteration=trees)
            states.append(
                {"kind": "boosting", "text": text, "trees": trees, "requirements": ["lightgbm"], **link_of(train)}
            )
        return states

    def score_many(self, states: Sequence[BoostingState], X: np.ndarray) -> list[np.ndarray]:
        # Reading a model's text costs more than scoring with it.
        longest = max(states, key=lambda state: state["trees"])
        return [scorers.score(BoostingState({**longest, "trees": state["trees"]}), X) for state in states]


def _train(train: Sample, params: Params) -> tuple[Any, list[float]]:
    """Return the booster and, with early stopping, its loss on held-back training rows after each tree."""
    import lightgbm

    def dataset(sample: Sample, reference: Any = None) -> Any:
        nominal = [j for j, size in enumerate(sample.sizes) if size]
        return lightgbm.Dataset(
            sample.X, sample.y, weight=sample.weight, categorical_feature=nominal, reference=reference
        )

    options = _options(train, params)
    if not params["early_stopping"]:
        return lightgbm.train(options, dataset(train), params["trees"], keep_training_booster=True), []
    held = (np.random.default_rng(train.seed).random(len(train.y)) < params["early_stopping"]) & (train.origin >= 0)
    if not held.any():
        raise TrialFailed("early_stopping holds back no rows: raise it, or set it to 0")
    fitted = dataset(train.take(~held))
    history: dict[str, Any] = {}
    callbacks = [lightgbm.early_stopping(_PATIENCE, verbose=False), lightgbm.record_evaluation(history)]
    held_back = dataset(train.take(held), reference=fitted)
    booster = lightgbm.train(options, fitted, params["trees"], valid_sets=[held_back], callbacks=callbacks)
    return booster, next(iter(history["valid_0"].values()))


def _options(train: Sample, params: Params) -> Params:
    classes = train.outcome.classes
    return {
        "objective": LIGHTGBM_OBJECTIVES[train.outcome.task],
        "num_class": classes if classes > 2 else 1,
        "learning_rate": params["learning_rate"],
        "num_leaves": params["leaves"],
        "min_data_in_leaf": params["min_leaf"],
        "feature_fraction": params["column_share"],
        "bagging_fraction": params["row_share"],
        "bagging_freq": 1,
        "lambda_l2": params["l2"],
        "extra_trees": params["thresholds"] == "random",
        "min_data_per_group": 20,  # LightGBM's 100 forbids most splits of categories in a small table
        "monotone_constraints": monotone_directions(params["monotone"], train.features),
        "seed": train.seed,
        "deterministic": True,
        "force_col_wise": True,
        "num_threads": 1,
        "verbose": -1,
    }
