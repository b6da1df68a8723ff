"""Raw scores to probabilities, and how far probabilities are from the truth."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_softmax, logit

_LEAST_SLOPE = 1e-3  # per standard deviation: even a useless model keeps its ranking


def fit_sigmoid(y: np.ndarray, scores: np.ndarray, start: tuple[float, float] | None = None) -> tuple[float, float]:
    """The slope and intercept of a rising sigmoid, by Platt's method, whose softened targets survive separation."""
    rows, positives = len(y), int(y.sum())
    target = np.array([1 / (rows - positives + 2), (positives + 1) / (positives + 2)])[y]
    flat = float(logit(target.mean()))  # the intercept of a line with no slope
    centre = scores.mean()
    x = scores - centre
    spread = np.sqrt(x @ x / rows)
    if spread <= 1e-12 * max(abs(centre), 1):
        return 1.0, flat - centre
    line = np.array([0.0, flat] if start is None else [start[0], start[1] + start[0] * centre])
    squares = x * x
    moments = np.array([target @ x, target.sum()])
    for _ in range(100):
        fitted = expit(line[0] * x + line[1])
        curvature = fitted - fitted * fitted
        # Newton's step solves [[a, b], [b, c]] @ step = [g, h]; written out, since it runs for every fold and trial.
        a, b, c = curvature @ squares + 1e-12, curvature @ x, curvature.sum() + 1e-12
        g, h = moments[0] - fitted @ x, moments[1] - fitted.sum()
        step = np.array([c * g - b * h, a * h - b * g]) / (a * c - b * b)
        size = abs(step[0]) * spread + abs(step[1])
        # Far from the answer a full Newton step can overshoot for good.
        line += step / max(size / 2, 1)
        if size < 1e-4:
            break
    if line[0] * spread < _LEAST_SLOPE:
        line = np.array([_LEAST_SLOPE / spread, flat])
    return float(line[0]), float(line[1] - line[0] * centre)


def fit_softmax(y: np.ndarray, scores: np.ndarray) -> tuple[float, np.ndarray]:
    """One rising slope, and an intercept for each class."""
    rows, classes = scores.shape
    target = ((y[:, None] == np.arange(classes)) * rows + 1 / classes) / (rows + 1)

    def loss(line: np.ndarray) -> tuple[float, np.ndarray]:
        logs = log_softmax(line[0] * scores + line[1:], axis=1)
        residual = (np.exp(logs) - target) / rows
        return -(target * logs).sum() / rows, np.array([(residual * scores).sum(), *residual.sum(axis=0)])

    bounds = [(_LEAST_SLOPE, None)] + [(None, None)] * classes
    line = minimize(loss, [1.0, *np.log(target.mean(axis=0))], jac=True, method="L-BFGS-B", bounds=bounds).x
    return float(line[0]), line[1:]


def newton_step(truth: np.ndarray, scores: np.ndarray, fitted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The targets and weights whose least-squares fit is one Newton step on the log loss."""
    curvature = np.maximum(fitted * (1 - fitted), 1e-6)
    return scores + (truth - fitted) / curvature, curvature


def score_bands(probability: np.ndarray, bands: int = 10) -> np.ndarray:
    """Each row's band, of about equal size; equal probabilities share one."""
    edges = np.quantile(probability, np.arange(1, bands) / bands, method="higher")
    return np.unique(np.searchsorted(edges, probability, side="right"), return_inverse=True)[1]


def calibration_error(y: np.ndarray, probability: np.ndarray, alpha: float) -> tuple[float, float]:
    """The mean gap between predicted and observed rates over ten bands, and how large chance alone makes it.

    The second figure is the 1 - alpha quantile of the gap where the probabilities are exactly right.
    """
    band = score_bands(probability)
    sizes, expected = np.bincount(band), np.bincount(band, probability)
    drawn = np.random.default_rng(0).binomial(sizes, expected / sizes, size=(10_000, len(sizes)))
    by_chance = np.abs(drawn - expected).sum(axis=1) / len(y)
    return float(np.abs(np.bincount(band, y) - expected).sum() / len(y)), float(np.quantile(by_chance, 1 - alpha))
