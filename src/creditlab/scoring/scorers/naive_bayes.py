"""Naive Bayes: a normal density for each number, a frequency table for each categorical feature."""

from typing import TYPE_CHECKING, Literal, TypedDict

import numpy as np

from .common import FitNotes, margin

if TYPE_CHECKING:
    from typing_extensions import TypeIs


class FrequencyTable(TypedDict):
    log_table: np.ndarray  # (categories, classes) the log of each category's share of each class


class NormalDensity(TypedDict):
    mean: np.ndarray  # (classes,)
    sd: np.ndarray  # (classes,)


Likelihood = FrequencyTable | NormalDensity


class NaiveBayesState(FitNotes):
    kind: Literal["naive_bayes"]
    log_prior: np.ndarray  # (classes,)
    parts: list[Likelihood]  # one for each feature


def is_table(part: Likelihood) -> "TypeIs[FrequencyTable]":
    return "log_table" in part


def evidence(state: NaiveBayesState, X: np.ndarray) -> np.ndarray:
    """Return log-likelihoods, as features x rows x classes. A missing value says nothing."""
    logs = np.zeros((X.shape[1], len(X), len(state["log_prior"])))
    for j, part in enumerate(state["parts"]):
        known = ~np.isnan(X[:, j])
        if is_table(part):
            logs[j, known] = part["log_table"][X[known, j].astype(int)]
        else:
            logs[j, known] = -0.5 * ((X[known, j, None] - part["mean"]) / part["sd"]) ** 2 - np.log(part["sd"])
    return logs


def log_joint(state: NaiveBayesState, X: np.ndarray) -> np.ndarray:
    return state["log_prior"] + evidence(state, X).sum(axis=0)


def compressed_scores(joint: np.ndarray) -> np.ndarray:
    """Compress log-odds, which can reach the thousands, with asinh. It keeps their order and allows calibration."""
    if joint.shape[-1] == 2:
        return np.arcsinh(margin(joint))
    return np.arcsinh(joint - joint.max(axis=-1, keepdims=True))


def score(state: NaiveBayesState, X: np.ndarray) -> np.ndarray:
    return compressed_scores(log_joint(state, X))


def contributions(state: NaiveBayesState, X: np.ndarray) -> np.ndarray:
    return margin(evidence(state, X)).T
