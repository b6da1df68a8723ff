"""Cox's partial likelihood for weighted rows, with Breslow's handling of ties."""

import numpy as np
from scipy.sparse import csr_array


class PartialLikelihood:
    """The likelihood of `design` (rows, terms). `y` has each row's time, and `code` for an event."""

    def __init__(self, design: np.ndarray, y: np.ndarray, weight: np.ndarray, code: int = 1) -> None:
        self.times, self._time_index = np.unique(y[:, 0], return_inverse=True)
        self._design = design
        self._weight = weight
        self._event = weight * (y[:, 1] == code)
        self._deaths = np.bincount(self._time_index, self._event)

    def cumulative_hazard(self, beta: np.ndarray) -> np.ndarray:
        """Return the cumulative hazard at each of `times`, for a row whose terms are all 0."""
        return np.cumsum(self._deaths / self._at_risk(np.exp(self._design @ beta)))

    def value_and_gradient(self, beta: np.ndarray) -> tuple[float, np.ndarray]:
        risk, hazards, exposed = self._fitted(beta)
        residuals = self._event - self._expected(hazards, exposed)
        return self._event @ risk - self._deaths @ np.log(exposed), residuals @ self._design

    def information(self, beta: np.ndarray) -> np.ndarray:
        """Return the negated Hessian."""
        _, hazards, exposed = self._fitted(beta)
        rows = self._design * np.sqrt(self._expected(hazards, exposed))[:, None]
        means = self._means_at_risk(hazards, exposed) * np.sqrt(self._deaths)[:, None]
        return rows.T @ rows - means.T @ means

    def score_residuals(self, beta: np.ndarray) -> np.ndarray:
        """Return each row's weighted part of the gradient, as (rows, terms), for a robust covariance."""
        _, hazards, exposed = self._fitted(beta)
        means = self._means_at_risk(hazards, exposed)
        passed = np.cumsum(means * (self._deaths / exposed)[:, None], axis=0)[self._time_index]
        observed = self._event[:, None] * (self._design - means[self._time_index])
        expected = self._expected(hazards, exposed)[:, None] * self._design - (self._weight * hazards)[:, None] * passed
        return observed - expected

    def _fitted(self, beta: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return each row's risk and hazard, relative to the highest, and the sum of hazards at risk at each time."""
        risk = self._design @ beta
        risk -= risk.max()
        hazards = np.exp(risk)
        return risk, hazards, self._at_risk(hazards)

    def _at_risk(self, hazards: np.ndarray) -> np.ndarray:
        return np.maximum(np.bincount(self._time_index, self._weight * hazards)[::-1].cumsum()[::-1], 1e-300)

    def _expected(self, hazards: np.ndarray, exposed: np.ndarray) -> np.ndarray:
        return self._weight * hazards * np.cumsum(self._deaths / exposed)[self._time_index]

    def _means_at_risk(self, hazards: np.ndarray, exposed: np.ndarray) -> np.ndarray:
        by_time = csr_array((self._weight * hazards, (self._time_index, np.arange(len(hazards))))) @ self._design
        return by_time[::-1].cumsum(axis=0)[::-1] / exposed[:, None]
