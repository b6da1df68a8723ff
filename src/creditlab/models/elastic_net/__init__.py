"""Penalised logistic and least-squares regression. Along the penalty path each fit starts from the one before."""

from collections.abc import Hashable, Sequence
from typing import ClassVar

import numpy as np

from ...prepare.recipe import PreprocessingRequirements
from ...prepare.sample import Sample
from ...scoring.features import with_indicators
from ...scoring.scorers.linear import LinearState
from ..common.linear_state import linear_state
from ..common.one_versus_all import TwoClassFamily
from ..family import AMOUNTS, CLASSIFICATION, Budget, Params, Setting, all_but
from .solvers import Solution, penalised_least_squares, penalised_logistic


class ElasticNet(TwoClassFamily[LinearState]):
    settings: ClassVar = {"penalty": Setting(0.01, above=0), "l1_ratio": Setting(0.5, least=0, most=1)}
    tasks = (*CLASSIFICATION, *AMOUNTS)
    needs = PreprocessingRequirements(copies=True)
    budget = Budget(sample=20_000, token={"penalty": 0.005, "l1_ratio": 0.3}, cost=0.2)
    shares_exactly = False

    def share_key(self, params: Params) -> Hashable:
        return all_but(params, "penalty")

    def fit(self, train: Sample, params: Params) -> LinearState:
        return self.fit_many(train, [params])[0]

    def fit_many(self, train: Sample, group: Sequence[Params]) -> list[LinearState]:
        # Every category gets an indicator, so that the penalty favours none of them.
        design = with_indicators(train.X, train.sizes, drop_first=False)
        is_amount = train.outcome.task == "regression"
        solve = penalised_least_squares if is_amount else penalised_logistic
        # An amount is fitted in standard deviations, so one range of penalties suits any unit.
        unit = (float(np.sqrt(np.cov(train.y, aweights=train.weight, ddof=0))) or 1.0) if is_amount else 1.0
        l1_ratio = group[0]["l1_ratio"]
        solution = Solution(np.zeros(design.shape[1]))
        states = {}
        for penalty in sorted({params["penalty"] for params in group}, reverse=True):
            solution = solve(design, train.y / unit, train.weight, penalty=penalty, l1_ratio=l1_ratio, start=solution)
            state = linear_state(train, solution.coefficients * unit, solution.intercept * unit, drop_first=False)
            state["converged"] = solution.converged
            states[penalty] = state
        return [states[params["penalty"]] for params in group]
