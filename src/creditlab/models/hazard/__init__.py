"""Discrete-time hazards of default and of a competing exit, each with a curve over the loan's age."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from ...prepare.sample import COMPETING, DEFAULTED, CodedRows, Sample
from ...scoring.curves import MOST_PERIODS
from ...scoring.features import indicator_owners, with_indicators
from ...scoring.scorers.hazard import HazardExit, HazardState
from ..common.linear_state import linear_predictor
from ..common.monotone import check_monotone, monotone_directions
from ..family import Family, Params, Setting
from .likelihood import HazardLikelihood, LoanPeriods


class Hazard(Family[HazardState]):
    settings: ClassVar = {
        "penalty": Setting(1.0, least=0),
        "smoothing": Setting(5.0, least=0),
        "monotone": Setting(None),
    }
    tasks = ("survival",)

    def objection(self, rows: CodedRows) -> str:
        ends = rows.y[:, 0]
        if rows.outcome.age:
            ages = rows.coded[:, [column.name for column in rows.columns].index(rows.outcome.age)]
            ends = ages if rows.outcome.period_rows else np.append(ages, ages + ends)
        if (ends % 1 == 0).all() and max(ends.max(), *rows.outcome.times) <= MOST_PERIODS:
            return ""
        return (
            f"needs times in whole periods, and at most {MOST_PERIODS} of them. Give them in months, rounded up, "
            "or use model=cox."
        )

    def check_setup(self, params: Params, columns: Sequence[str], balance: str) -> None:
        super().check_setup(params, columns, balance)
        check_monotone(params.get("monotone"), columns)

    def fit(self, train: Sample, params: Params) -> HazardState:
        periods = LoanPeriods.from_sample(train)
        signs = np.array(monotone_directions(params["monotone"], train.features))[indicator_owners(train.sizes)]
        default = _fit_exit(train, periods, DEFAULTED, signs, params)
        state: HazardState = {
            **default,
            "kind": "hazard",
            "first_age": periods.first_age,
            "age": periods.age_feature,
            "times": np.array(train.outcome.times),
        }
        if train.outcome.competing:
            # A feature that made loans leave sooner could lower the lifetime PD, although it raised each hazard.
            state["competing"] = _fit_exit(train, periods, COMPETING, -signs, params)
            state["converged"] &= state["competing"]["converged"]
        return state


def _fit_exit(train: Sample, periods: LoanPeriods, code: int, signs: np.ndarray, params: Params) -> HazardExit:
    design = with_indicators(train.X, train.sizes)
    centre = np.average(design, axis=0, weights=train.weight)
    free = (np.ptp(design, axis=0) > 0) & (indicator_owners(train.sizes) != periods.age_feature)
    likelihood = HazardLikelihood((design - centre)[:, free], periods, code, params["penalty"], params["smoothing"])
    beta = np.zeros(len(free))
    curve, beta[free], converged = likelihood.maximise(signs[free])
    return {**linear_predictor(train, beta, float(-centre @ beta)), "curve": curve, "converged": converged}
