"""Residuals, leverage and Cook's distance."""

import numpy as np

from .design import DesignMatrix, LogisticFit


def influence(design: DesignMatrix, fit: LogisticFit) -> dict[str, np.ndarray]:
    """Return each training row's residuals, leverage and Cook's distance. A repeated row gets those of one copy."""
    X = design.X[: design.rows, fit.columns]
    sign = 2 * design.y[: design.rows] - 1
    margin = np.clip(X @ fit.beta, -100, 100)
    leverage = ((X @ np.linalg.inv(fit.information)) * X).sum(axis=1) / (2 + 2 * np.cosh(margin))
    pearson = sign * np.exp(-sign * margin / 2)
    return {
        "pearson_residual": pearson,
        "deviance_residual": sign * np.sqrt(2 * np.logaddexp(0, -sign * margin)),
        "leverage": leverage,
        "cooks_distance": pearson**2 * leverage / (len(fit.columns) * np.maximum(1 - leverage, 1e-12) ** 2),
    }
