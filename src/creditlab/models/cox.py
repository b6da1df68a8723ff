"""Cox's proportional hazards, with Breslow's handling of ties and a ridge penalty."""

from typing import ClassVar

import numpy as np
from scipy.optimize import minimize

from ..prepare.sample import Sample
from ..scoring.features import with_indicators
from ..scoring.scorers.common import step_values
from ..scoring.scorers.cox import CoxState
from .common.leaves import time_knots
from .common.linear_state import linear_state
from .family import Family, Params, Setting


class Cox(Family[CoxState]):
    settings: ClassVar = {"penalty": Setting(1e-3, least=0)}
    tasks = ("survival",)

    def fit(self, train: Sample, params: Params) -> CoxState:
        design = with_indicators(train.X, train.sizes)
        centre = np.average(design, axis=0, weights=train.weight)
        design -= centre
        times, time_index = np.unique(train.y[:, 0], return_inverse=True)
        weight = train.weight
        event = weight * train.y[:, 1]
        deaths = np.bincount(time_index, event)

        def at_risk(hazards: np.ndarray) -> np.ndarray:
            return np.maximum(np.bincount(time_index, weight * hazards)[::-1].cumsum()[::-1], 1e-300)

        def loss(beta: np.ndarray) -> tuple[float, np.ndarray]:
            risk = design @ beta
            risk -= risk.max()
            exposed = at_risk(np.exp(risk))
            residuals = event - weight * np.exp(risk) * np.cumsum(deaths / exposed)[time_index]
            value = (deaths @ np.log(exposed) - event @ risk) / weight.sum() + params["penalty"] / 2 * beta @ beta
            return value, params["penalty"] * beta - residuals @ design / weight.sum()

        options = {"ftol": 1e-14, "gtol": 1e-8, "maxiter": 2_000}
        optimum = minimize(loss, np.zeros(design.shape[1]), jac=True, method="L-BFGS-B", options=options)
        hazard = np.cumsum(deaths / at_risk(np.exp(design @ optimum.x)))
        knots = time_knots(train.y[:, 0])
        return {
            **linear_state(train, optimum.x, -centre @ optimum.x),
            "kind": "cox",
            "knots": knots,
            "cumulative_hazard": step_values(times, hazard, knots, 0.0),
            "times": np.array(train.outcome.times),
            "converged": optimum.nit < options["maxiter"],
        }
