"""Ordinary least squares, or for a fraction the fractional logit of Papke and Wooldridge (1996)."""

import numpy as np

from ..prepare.sample import Sample
from ..scoring.features import with_indicators
from ..scoring.scorers.linear import LinearState
from .common.linear_state import linear_state
from .family import AMOUNTS, Family, Params
from .logistic.design import independent_columns
from .logistic.newton import maximise


class Linear(Family[LinearState]):
    tasks = AMOUNTS

    def fit(self, train: Sample, params: Params) -> LinearState:
        design = with_indicators(train.X, train.sizes)
        if train.outcome.task == "fraction":
            return _fractional_logit(train, design)
        from sklearn.linear_model import LinearRegression

        fitted = LinearRegression().fit(design, train.y, train.weight)
        return linear_state(train, fitted.coef_, fitted.intercept_)


def _fractional_logit(train: Sample, design: np.ndarray) -> LinearState:
    centre, spread = design.mean(axis=0), np.where(np.ptp(design, axis=0) > 0, design.std(axis=0), 1)
    X = np.column_stack([np.ones(len(design)), (design - centre) / spread])
    kept, beta = independent_columns(X), np.zeros(X.shape[1])
    fit = maximise(X[:, kept], train.y, train.weight, beta[kept])
    beta[kept] = fit.beta
    coefficients = beta[1:] / spread
    return {**linear_state(train, coefficients, beta[0] - centre @ coefficients), "converged": fit.converged}
