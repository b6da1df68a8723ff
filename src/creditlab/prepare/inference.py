"""Reject inference: what a fit assumes of the declined. It learns from the training side alone, and is no evidence."""

from dataclasses import replace

import numpy as np
from scipy import sparse
from scipy.special import expit

from ..errors import TrialFailed
from ..scoring.features import compute_features, with_indicators
from .learn import learn_features
from .recipe import Recipe
from .row_metadata import or_ones
from .sample import CodedRows, Sample
from .weighted import quantiles

BANDS = 10
_BINS = 8  # of a number, for a family that uses only the order of values
_MOST_FEATURES = 200
_LINEAR_C, _BINNED_C = 1e4, 0.1  # inverse penalties: next to none, and enough for hundreds of indicators


def times_the_odds(probability: np.ndarray, factor: float) -> np.ndarray:
    return factor * probability / (1 - probability + factor * probability)


def inferred_risk(rows: CodedRows, recipe: Recipe) -> np.ndarray:
    """Return the PD that fuzzy augmentation or parcelling assumes for each declined row."""
    of_accepted, of_declined = _apparent_risk(rows, recipe)
    if recipe.inference.method == "parcelling":
        weight = or_ones(rows.weight, len(rows.y))
        edges = _band_edges(of_accepted, weight)
        bands = np.searchsorted(edges, of_accepted)
        rates = np.bincount(bands, weight * rows.y) / np.bincount(bands, weight).clip(min=1e-300)
        of_declined = rates[np.searchsorted(edges, of_declined).clip(max=bands.max())]
    return times_the_odds(of_declined, recipe.inference.odds)


def reweighted(rows: CodedRows, recipe: Recipe) -> CodedRows:
    """Return the accepted rows, each weighted up to stand for the declined of its band too."""
    assert rows.declined is not None
    of_accepted, of_declined = _apparent_risk(rows, recipe)
    weight = or_ones(rows.weight, len(rows.y))
    edges = _band_edges(np.append(of_accepted, of_declined), np.append(weight, rows.declined.weight))
    bands = np.searchsorted(edges, of_accepted)
    accepted = np.bincount(bands, weight, len(edges) + 1)
    declined = np.bincount(np.searchsorted(edges, of_declined), rows.declined.weight, len(edges) + 1)
    if (empty := (accepted == 0) & (declined > 0)).any():
        raise TrialFailed(
            f"inference=reweighting needs accepted rows in every band of the score, and {empty.sum()} of {len(empty)} "
            "have none. Use inference=fuzzy or inference=parcelling"
        )
    weight = weight * (1 + declined[bands] / accepted[bands])
    return replace(rows, weight=weight / weight.mean())


def with_inferred_rows(sample: Sample, rows: CodedRows, recipe: Recipe) -> Sample:
    """Add a good and a bad row for each declined one to a balanced sample of `rows`, in the same balance."""
    assert rows.declined is not None
    risk, count = inferred_risk(rows, recipe), len(rows.declined.weight)
    factors = np.bincount(sample.y, sample.weight, 2) / np.bincount(rows.y, rows.weight, 2)
    y = np.repeat([0, 1], count)
    weight = np.tile(rows.declined.weight, 2) * np.append(1 - risk, risk)
    kept = weight > 0
    X = compute_features(sample.features, rows.declined.coded)
    return replace(
        sample,
        X=np.asfortranarray(np.vstack([sample.X, np.vstack([X, X])[kept]])),
        y=np.append(sample.y, y[kept]),
        balancing=np.append(sample.balancing, factors[y[kept]]),
        origin=np.append(sample.origin, np.full(kept.sum(), -1)),
        sampling_weight=np.append(or_ones(sample.sampling_weight, len(sample.y)), weight[kept]),
    )


def _band_edges(risk: np.ndarray, weight: np.ndarray) -> np.ndarray:
    return np.unique(quantiles(risk, np.arange(1, BANDS) / BANDS, weight))


def _apparent_risk(rows: CodedRows, recipe: Recipe) -> tuple[np.ndarray, np.ndarray]:
    """Return the PDs of the accepted and of the declined, by a logistic regression of the accepted.

    It is linear for a family that reads numbers as such, and otherwise has an indicator for each bin.
    """
    from sklearn.linear_model import LogisticRegression
    from sklearn.preprocessing import OneHotEncoder

    assert rows.declined is not None
    count, coded = len(rows.y), np.vstack([rows.coded, rows.declined.coded])
    own = replace(recipe, max_features=min(recipe.max_features or _MOST_FEATURES, _MOST_FEATURES), unpooled=frozenset())
    is_linear = recipe.clip and recipe.impute
    features = learn_features(rows, replace(own, scale="zscore") if is_linear else replace(own, impute=False))
    X = compute_features(features, coded)
    design: np.ndarray | sparse.spmatrix
    if is_linear:
        design = with_indicators(X, [len(feature.levels) for feature in features])
    else:
        bins = [values if one.levels else _binned(values, count) for one, values in zip(features, X.T, strict=True)]
        design = OneHotEncoder().fit_transform(np.nan_to_num(np.column_stack(bins), nan=-1))
    regression = LogisticRegression(C=_LINEAR_C if is_linear else _BINNED_C, solver="newton-cg", tol=1e-8)
    risk = expit(regression.fit(design[:count], rows.y, rows.weight).decision_function(design))
    return risk[:count], risk[count:]


def _binned(values: np.ndarray, accepted: int) -> np.ndarray:
    """Return each value's bin among the first `accepted` values, or NaN. The lowest is alone if it is common."""
    known = values[:accepted][~np.isnan(values[:accepted])]
    edges = np.unique(np.quantile(known, np.arange(1, _BINS) / _BINS, method="lower")) if len(known) else known
    return np.where(np.isnan(values), np.nan, np.searchsorted(edges[edges < known.max(initial=-np.inf)], values))
