"""From a model's raw scores to the columns that users get, for each kind of target."""

from typing import Any

import numpy as np
from scipy.special import expit, softmax

Output = dict[str, Any]


def log_odds(output: Output, scores: np.ndarray) -> np.ndarray:
    """Calibrated log-odds of the positive class, at the population's rate."""
    return output["slope"] * scores + output["intercept"] + output["shift"]


def class_probabilities(output: Output, scores: np.ndarray) -> np.ndarray:
    return softmax(output["slope"] * scores + output["intercepts"], axis=1)


def _labels(output: Output, classes: np.ndarray) -> np.ndarray:
    return np.array(output["labels"])[classes]


def _binary(output: Output, scores: np.ndarray) -> dict[str, np.ndarray]:
    probability = expit(log_odds(output, scores))
    return {"probability": probability, "prediction": _labels(output, (probability >= output["threshold"]) * 1)}


def _multiclass(output: Output, scores: np.ndarray) -> dict[str, np.ndarray]:
    shares = class_probabilities(output, scores)
    each = {f"probability_{label}": shares[:, k] for k, label in enumerate(output["labels"])}
    return {"probability": shares.max(axis=1), "prediction": _labels(output, shares.argmax(axis=1)), **each}


def _regression(output: Output, scores: np.ndarray) -> dict[str, np.ndarray]:
    return {"prediction": scores}


def _survival(output: Output, scores: np.ndarray) -> dict[str, np.ndarray]:
    curves = dict(zip(output["grid"], scores[:, 1:].T, strict=True))
    return {"risk": scores[:, 0], **{f"survival_{time:g}": curves[time] for time in output["times"]}}


_COLUMNS = {"binary": _binary, "multiclass": _multiclass, "regression": _regression, "survival": _survival}


def output_columns(output: Output, scores: np.ndarray) -> dict[str, np.ndarray]:
    return _COLUMNS[output["task"]](output, scores)
