"""Naive Bayes: a normal density for each number, a frequency table for each nominal feature."""

import numpy as np

from .common import State, margin


def evidence(state: State, X: np.ndarray) -> np.ndarray:
    """Log-likelihoods, as features x rows x classes. A missing value says nothing."""
    logs = np.zeros((X.shape[1], len(X), len(state["log_prior"])))
    for j, part in enumerate(state["parts"]):
        known = ~np.isnan(X[:, j])
        if "log_table" in part:
            logs[j, known] = part["log_table"][X[known, j].astype(int)]
        else:
            logs[j, known] = -0.5 * ((X[known, j, None] - part["mean"]) / part["sd"]) ** 2 - np.log(part["sd"])
    return logs


def log_joint(state: State, X: np.ndarray) -> np.ndarray:
    return state["log_prior"] + evidence(state, X).sum(axis=0)


def tamed(joint: np.ndarray) -> np.ndarray:
    """Naive Bayes' log-odds reach the thousands. asinh keeps their order and lets a sigmoid calibrate them."""
    return np.arcsinh(margin(joint) if joint.shape[-1] == 2 else joint - joint.max(axis=-1, keepdims=True))


def score(state: State, X: np.ndarray) -> np.ndarray:
    return tamed(log_joint(state, X))


def contributions(state: State, X: np.ndarray) -> np.ndarray:
    return margin(evidence(state, X)).T
