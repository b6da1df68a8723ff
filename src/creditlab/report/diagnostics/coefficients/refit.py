"""One statsmodels fit of a model's terms, with standard errors that allow for weights and repeated customers.

statsmodels is slow to import, so only the functions that fit import it.
"""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.special import logit

from ....models.common.partial_likelihood import PartialLikelihood
from ....models.family import AMOUNTS
from ....models.logistic.design import independent_columns
from ....prepare.row_metadata import or_ones
from ....scoring.outputs import TaskName

_RUNAWAY_STEP = 0.01  # in log odds or log hazard, over a term's whole range
_RUNAWAY_VARIANCE = 1e6  # times the variance that the term has when all coefficients are 0
_MOST_GAIN = 1e-3  # in deviance, that a further Newton step may promise


class RefitFailed(Exception):
    """The terms could not be fitted. The message is a clause that says why."""


@dataclass(frozen=True)
class Refit:
    """The estimates of a fit. Each array has an entry for the intercept and then one for each term.

    A Cox model's intercept, and a term that is aliased or separating, has NaN for its estimate and its error.
    """

    coefficients: np.ndarray
    errors: np.ndarray
    vif: np.ndarray
    aliased: np.ndarray  # whether it is a linear combination of earlier terms
    separating: np.ndarray  # whether its best coefficient is infinite
    effective_customers: np.ndarray  # the number of equally influential customers that its estimate rests on
    robust: bool  # whether the errors are from the sandwich estimator


@dataclass(frozen=True)
class _Maximum:
    """A likelihood at its maximum."""

    beta: np.ndarray
    scores: np.ndarray  # (rows, parameters) each row's weighted part of the gradient
    information: np.ndarray
    null_information: np.ndarray | None = None  # with no effects; None if no coefficient can be infinite


def refit(
    task: TaskName, design: np.ndarray, y: np.ndarray, weight: np.ndarray | None, groups: np.ndarray | None
) -> Refit:
    """Fit `design` (rows, terms), which has no intercept, with no penalty.

    Logistic and Cox fits of independent, equally weighted rows get the usual standard errors. All others get the
    sandwich estimator, clustered by `groups`. Raises `RefitFailed` if there is no usable fit.
    """
    robust = task in AMOUNTS or weight is not None or groups is not None
    weight = or_ones(weight, len(y))
    weight = weight / weight.mean()
    customer = np.arange(len(y)) if groups is None else np.unique(groups, return_inverse=True)[1]
    X, to_terms = _standardised(design, weight)
    # A row that leaves before the first event is in no risk set, so it cannot tell two terms apart.
    informative = y[:, 0] >= y[y[:, 1] == 1, 0].min(initial=np.inf) if task == "survival" else True
    kept = independent_columns(X[informative & (weight > 0)])
    X, to_terms = X[:, kept], to_terms[:, kept]
    customers = customer.max() + 1
    if customers <= X.shape[1]:
        raise RefitFailed(f"there are too few {'rows' if groups is None else 'customers'} for so many terms")
    estimated = kept.copy()
    estimated[0] = task != "survival"
    if not estimated.any():
        raise RefitFailed("no term varies")
    fitted = slice(1 if task == "survival" else 0, None)

    # statsmodels changes the warning filters when it is imported, and warns of what the result reports anyway.
    with warnings.catch_warnings(record=True), np.errstate(all="ignore"):
        try:
            maximum = _FITS[task](X[:, fitted], y, weight)
            inverse = np.linalg.inv(maximum.information)
            separating = _separating(maximum, inverse, to_terms[:, fitted], np.append(1, np.ptp(design, axis=0)))
            vif, effective_customers = _of_the_design(X, to_terms, weight, customer)
        except (np.linalg.LinAlgError, ValueError) as error:
            raise RefitFailed("the fit did not converge") from error
        covariance = _sandwich(maximum, inverse, customer) if robust else inverse
        errors = np.sqrt(_variances(covariance, to_terms[:, fitted]))
    finite = estimated & ~separating
    every_vif = np.full(len(kept), np.nan)
    every_vif[np.flatnonzero(kept)[1:]] = vif[1:]
    return Refit(
        coefficients=np.where(finite, to_terms[:, fitted] @ maximum.beta, np.nan),
        errors=np.where(finite, errors, np.nan),
        vif=every_vif,
        aliased=~kept,
        separating=estimated & separating,
        effective_customers=effective_customers,
        robust=robust,
    )


def _standardised(design: np.ndarray, weight: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return ones and z-scored terms, and the matrix that turns their coefficients into those of `design`."""
    centre = np.average(design, axis=0, weights=weight)
    spread = np.sqrt(np.average((design - centre) ** 2, axis=0, weights=weight))
    spread = np.where(np.ptp(design[weight > 0], axis=0) > 0, spread, 1)
    to_terms = np.diag([1, *(1 / spread)])
    to_terms[0, 1:] = -centre / spread
    return np.column_stack([np.ones(len(design)), (design - centre) / spread]), to_terms


def _variances(covariance: np.ndarray, to_terms: np.ndarray) -> np.ndarray:
    return ((to_terms @ covariance) * to_terms).sum(axis=1)


def _logistic(X: np.ndarray, y: np.ndarray, weight: np.ndarray) -> _Maximum:
    from statsmodels.genmod.families import Binomial
    from statsmodels.genmod.generalized_linear_model import GLM

    model = GLM(y, X, Binomial(), var_weights=weight, hasconst=True)
    rate = np.average(y, weights=weight)
    # IRLS would keep a copy of the design for each iteration.
    beta = _maximise(model, np.append(logit(rate), np.zeros(X.shape[1] - 1)), max_start_irls=0, optim_hessian="eim")
    null_information = rate * (1 - rate) * (X.T * weight) @ X
    return _Maximum(beta, model.score_obs(beta), -model.hessian(beta, observed=False), null_information)


def _least_squares(X: np.ndarray, y: np.ndarray, weight: np.ndarray) -> _Maximum:
    from statsmodels.regression.linear_model import WLS

    model = WLS(y, X, weight, hasconst=True)
    fit = model.fit()
    if fit.ssr <= 1e-24 * fit.uncentered_tss:
        raise RefitFailed("the terms give the target exactly")
    return _Maximum(fit.params, model.wexog * fit.wresid[:, None], model.wexog.T @ model.wexog)


def _cox(X: np.ndarray, y: np.ndarray, weight: np.ndarray) -> _Maximum:
    from statsmodels.base.model import LikelihoodModel

    likelihood = PartialLikelihood(X, y, weight)

    # PHReg takes no weights, and its robust covariance is NaN if any row leaves before the first event.
    class WeightedCox(LikelihoodModel):
        def loglike(self, params: np.ndarray) -> float:
            return likelihood.value_and_gradient(params)[0]

        def score(self, params: np.ndarray) -> np.ndarray:
            return likelihood.value_and_gradient(params)[1]

        def hessian(self, params: np.ndarray) -> np.ndarray:
            return -likelihood.information(params)

    model, zero = WeightedCox(y[:, 0], X, hasconst=False), np.zeros(X.shape[1])
    beta = _maximise(model, zero)
    return _Maximum(beta, likelihood.score_residuals(beta), likelihood.information(beta), likelihood.information(zero))


def _maximise(model: Any, start: np.ndarray, **options: Any) -> np.ndarray:
    """Fit a statsmodels likelihood. Newton's steps give the last digits, but from far away they can overshoot."""
    options |= {"disp": False, "skip_hessian": True}
    near = model.fit(start, method="minimize", min_method="trust-exact", gtol=1e-7, maxiter=100, **options).params
    return model.fit(near, method="newton", maxiter=5, ridge_factor=0, **options).params


_FITS = {"binary": _logistic, "regression": _least_squares, "fraction": _logistic, "survival": _cox}


def _separating(maximum: _Maximum, inverse: np.ndarray, to_terms: np.ndarray, ranges: np.ndarray) -> np.ndarray:
    """Return a mask of the terms that run off to infinity: the likelihood is flat, yet they still move."""
    if maximum.null_information is None:
        return np.zeros(len(to_terms), dtype=bool)
    gradient = maximum.scores.sum(axis=0)
    step = inverse @ gradient
    if not abs(gradient @ step) < _MOST_GAIN:
        raise RefitFailed("the fit did not converge, perhaps because some terms together predict the outcome perfectly")
    growth = _variances(inverse, to_terms) / _variances(np.linalg.inv(maximum.null_information), to_terms)
    return (np.abs(to_terms @ step) * ranges > _RUNAWAY_STEP) | (np.abs(growth) > _RUNAWAY_VARIANCE)


def _sandwich(maximum: _Maximum, inverse: np.ndarray, customer: np.ndarray) -> np.ndarray:
    from statsmodels.stats.sandwich_covariance import cov_cluster

    # statsmodels' own correction counts rows, so repeating them would narrow the intervals. This one counts customers.
    customers = customer.max() + 1
    correction = customers / (customers - len(maximum.beta))
    return correction * cov_cluster((maximum.scores, inverse), customer, use_correction=False)


def _of_the_design(
    X: np.ndarray, to_terms: np.ndarray, weight: np.ndarray, customer: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the VIF of each column of `X`, and each term's effective number of customers, by Kish's formula."""
    inverse = np.linalg.inv((X.T * weight) @ X / weight.sum())
    pulls = csr_array((weight**2, (customer, np.arange(len(X))))) @ (X @ (inverse @ to_terms.T)) ** 2
    return np.diag(inverse), pulls.sum(axis=0) ** 2 / (pulls**2).sum(axis=0)
