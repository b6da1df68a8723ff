"""A points scorecard: monotone optimal bins, weights of evidence, and a logistic model on them."""

from collections.abc import Hashable, Sequence
from typing import ClassVar

import numpy as np

from ...errors import UserError, require_choice
from ...prepare.recipe import Needs
from ...prepare.sample import Sample
from ...scoring.scorers.scorecard import BinnedFeature, ScorecardState, bins_of
from ..family import Budget, Family, Params, Setting, all_but
from ..penalised import Solution, penalised_logistic
from .binning import bin_feature

_SCALING = ("base_score", "base_odds", "points_to_double")


class Scorecard(Family[ScorecardState]):
    settings: ClassVar = {
        "penalty": Setting(0.003, above=0),
        "max_bins": Setting(6, least=2, whole=True),
        "min_bin_share": Setting(0.05, above=0, most=0.5),
        "special_codes": Setting(None),
        "base_score": Setting(600, least=-float("inf")),
        "base_odds": Setting(50, above=0),
        "points_to_double": Setting(20, above=0),
    }
    tasks = ("binary",)
    needs = Needs(scale="none", clip=False, impute=False, accepts_missing=True, raw=True)
    budget = Budget(sample=50_000)

    def check_setup(self, params: Params, columns: Sequence[str], balance: str) -> None:
        super().check_setup(params, columns, balance)
        special = params.get("special_codes") or []
        code_lists = list(special.values()) if isinstance(special, dict) else [special]
        for codes in code_lists:
            if not isinstance(codes, list) or not all(isinstance(code, int | float) for code in codes):
                raise UserError("model.params.special_codes is a list of numbers, or maps columns to such lists.")
        if isinstance(special, dict):
            for name in special:
                require_choice("column in model.params.special_codes", name, columns)

    def share_key(self, params: Params) -> Hashable:
        return all_but(params, "penalty", *_SCALING)

    def fit(self, train: Sample, params: Params) -> ScorecardState:
        return _weigh(train, _bin(train, params), params)

    def fit_many(self, train: Sample, group: Sequence[Params]) -> list[ScorecardState]:
        key = ("bins", self.share_key(group[0]))
        if key not in train.memo:
            train.memo[key] = _bin(train, group[0])
        return [_weigh(train, train.memo[key], params) for params in group]


def _bin(train: Sample, params: Params) -> list[BinnedFeature]:
    # A row drawn twice is no more evidence than once, so bins and their counts use each real row once.
    real = train.take(train.origin >= 0)
    special = params["special_codes"] or []
    return [
        bin_feature(
            feature,
            column,
            real.y,
            special=special.get(feature.name, []) if isinstance(special, dict) else special,
            max_bins=params["max_bins"],
            min_share=params["min_bin_share"],
        )
        for feature, column in zip(real.features, real.X.T, strict=True)
    ]


def _weigh(train: Sample, parts: list[BinnedFeature], params: Params) -> ScorecardState:
    risk = -np.column_stack([part["woe"][bins_of(part, column)] for part, column in zip(parts, train.X.T, strict=True)])
    # No coefficient may turn a column's bins upside down.
    start = Solution(np.zeros(len(parts)))
    solution = penalised_logistic(
        risk, train.y, train.weight, penalty=params["penalty"], l1_ratio=0.01, start=start, positive=True
    )
    return {
        "kind": "scorecard",
        "parts": [{**part, "coefficient": -beta} for part, beta in zip(parts, solution.coefficients, strict=True)],
        "intercept": solution.intercept,
        "converged": solution.converged,
        "base_score": params["base_score"],
        "base_odds": params["base_odds"],
        "points_to_double": params["points_to_double"],
    }
