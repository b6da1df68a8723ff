"""Ordinary least squares."""

from ..prepare.sample import Sample
from ..scoring.features import with_indicators
from ..scoring.scorers.linear import LinearState
from .common.linear_state import linear_state
from .family import Family, Params


class Linear(Family[LinearState]):
    tasks = ("regression",)

    def fit(self, train: Sample, params: Params) -> LinearState:
        from sklearn.linear_model import LinearRegression

        fitted = LinearRegression().fit(with_indicators(train.X, train.sizes), train.y, train.weight)
        return linear_state(train, fitted.coef_, fitted.intercept_)
