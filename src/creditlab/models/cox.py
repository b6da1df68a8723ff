"""Cox's proportional hazards, with Breslow's handling of ties and a ridge penalty."""

from typing import ClassVar

import numpy as np
from scipy.optimize import minimize

from ..errors import listing
from ..prepare.sample import COMPETING, DEFAULTED, Sample
from ..scoring.features import with_indicators
from ..scoring.scorers.common import step_values
from ..scoring.scorers.cox import CoxExit, CoxState
from .common.leaves import time_knots
from .common.linear_state import design_names, linear_predictor
from .common.partial_likelihood import PartialLikelihood
from .family import Family, Params, Setting

_SETTLED = 0.01  # the most that a further Newton step may move one row's log hazard against another's


class Cox(Family[CoxState]):
    settings: ClassVar = {"penalty": Setting(1e-3, least=0)}
    tasks = ("survival",)

    def fit(self, train: Sample, params: Params) -> CoxState:
        knots = time_knots(train.y[:, 0])
        default = _fit_exit(train, DEFAULTED, params["penalty"], knots)
        state: CoxState = {**default, "kind": "cox", "knots": knots, "times": np.array(train.outcome.times)}
        if train.outcome.competing:
            state["competing"] = other = _fit_exit(train, COMPETING, params["penalty"], knots)
            state["converged"] &= other["converged"]
            state["warnings"] = default["warnings"] + other["warnings"]
        return state


def _fit_exit(train: Sample, code: int, penalty: float, knots: np.ndarray) -> CoxExit:
    """Fit the hazard of one way to leave, for which the other is like censoring."""
    design = with_indicators(train.X, train.sizes)
    centre = np.average(design, axis=0, weights=train.weight)
    design -= centre
    likelihood = PartialLikelihood(design, train.y, train.weight, code)
    total = train.weight.sum()

    def loss(beta: np.ndarray) -> tuple[float, np.ndarray]:
        value, gradient = likelihood.value_and_gradient(beta)
        return -value / total + penalty / 2 * beta @ beta, penalty * beta - gradient / total

    options = {"ftol": 1e-14, "gtol": 1e-8, "maxiter": 2_000}
    beta = minimize(loss, np.zeros(design.shape[1]), jac=True, method="L-BFGS-B", options=options).x
    curvature = likelihood.information(beta) / total + penalty * np.eye(len(beta))
    moving = _still_moving(design, loss(beta)[1], curvature)
    return {
        **linear_predictor(train, beta, -centre @ beta),
        "cumulative_hazard": step_values(likelihood.times, likelihood.cumulative_hazard(beta), knots, 0.0),
        "converged": not len(moving),
        "warnings": [_warning(train, moving)] if len(moving) else [],
    }


def _still_moving(design: np.ndarray, gradient: np.ndarray, curvature: np.ndarray) -> np.ndarray:
    """Return the terms that have not converged, worst first.

    The optimiser cannot tell: it also reports success where the loss is flat because a coefficient has no finite best.
    """
    ranges = np.ptp(design, axis=0)
    # The ridge leaves aliased terms where they are.
    step = np.linalg.solve(curvature + np.diag(1e-12 * np.where(ranges > 0, ranges, 1) ** 2), gradient)
    if np.ptp(design @ step) <= _SETTLED:
        return np.array([], dtype=int)
    moves = np.abs(step) * ranges
    return np.argsort(-moves)[: max(1, np.sum(moves > 0.1 * moves.max()))]


def _warning(train: Sample, moving: np.ndarray) -> str:
    names = design_names(train.features)
    return (
        f"The Cox model did not converge in {listing((repr(names[j]) for j in moving), 6)}. This happens when a "
        "category has no events, or when features are not scaled. Raise model.params.penalty, or leave "
        "prepare.transform at auto."
    )
