"""From a model's raw scores to the columns that users get, for each kind of target."""

from collections.abc import Sequence
from typing import Any, Literal, NotRequired, TypedDict, assert_never

import numpy as np
from scipy.special import expit, softmax

from .boundaries import raised_to
from .columns import BadInput
from .curves import split_curves

TaskName = Literal["binary", "multiclass", "regression", "fraction", "survival"]
Columns = dict[str, np.ndarray]  # by name, each with one value a row


class BinaryOutput(TypedDict):
    """The log-odds of the positive class are `slope * score + intercept + shift`."""

    task: Literal["binary"]
    labels: list[Any]  # the user's own values: negative, then positive
    slope: float
    intercept: float
    shift: float  # moves the log-odds from the data's positive rate to the population's
    threshold: float  # a probability at or above it is a positive decision
    positive_is_good: NotRequired[bool]  # if so, a positive decision is not a decline


class MulticlassOutput(TypedDict):
    """The probabilities are the softmax of `slope * scores + intercepts`."""

    task: Literal["multiclass"]
    labels: list[Any]  # the user's own values, by class code
    slope: float
    intercepts: np.ndarray  # (classes,)


class RegressionOutput(TypedDict):
    """The raw score is the prediction."""

    task: Literal["regression", "fraction"]


class SurvivalOutput(TypedDict):
    """The raw scores are a risk, then the curves of `split_curves` at the times of `grid`."""

    task: Literal["survival"]
    grid: Sequence[float]
    times: Sequence[float]  # the times of `grid` that users get a column for


Output = BinaryOutput | MulticlassOutput | RegressionOutput | SurvivalOutput


def log_odds(output: BinaryOutput, scores: np.ndarray) -> np.ndarray:
    """Return calibrated log-odds of the positive class, at the population's rate."""
    return output["slope"] * scores + output["intercept"] + output["shift"]


def require_declines(output: BinaryOutput) -> None:
    """Refuse to give decline reasons for a model whose positive class is the good outcome."""
    if output.get("positive_is_good"):
        raise BadInput(
            f"Reasons explain a decline, but this model predicts '{output['labels'][1]}', a good outcome. Ask for no "
            "reasons, or search again with the bad outcome in data.positive and with data.positive_is=bad."
        )


def class_probabilities(output: MulticlassOutput, scores: np.ndarray) -> np.ndarray:
    return softmax(output["slope"] * scores + output["intercepts"], axis=1)


def output_columns(output: Output, scores: np.ndarray) -> Columns:
    unscored = np.isnan(scores).any(axis=tuple(range(1, scores.ndim)))
    if unscored.any():
        # A comparison with NaN is false, which would pass for a negative decision.
        raise BadInput(f"The model gives no score for {unscored.sum():,} row(s). Look for extreme values in them.")
    if output["task"] == "binary":
        return decided(output, expit(log_odds(output, scores)))
    if output["task"] == "multiclass":
        return _multiclass(output, scores)
    if output["task"] == "regression" or output["task"] == "fraction":
        return {"prediction": scores}
    if output["task"] == "survival":
        return _survival(output, scores)
    assert_never(output)


def decided(output: BinaryOutput, probability: np.ndarray) -> Columns:
    """Return `probability` and `prediction`, which is positive exactly where the former reaches the threshold."""
    probability = raised_to(output["threshold"], probability)
    classes = (probability >= output["threshold"]).astype(int)
    return {"probability": probability, "prediction": np.array(output["labels"])[classes]}


def _multiclass(output: MulticlassOutput, scores: np.ndarray) -> Columns:
    probabilities = class_probabilities(output, scores)
    prediction = np.array(output["labels"])[probabilities.argmax(axis=1)]
    by_class = {f"probability_{label}": probabilities[:, k] for k, label in enumerate(output["labels"])}
    return {"probability": probabilities.max(axis=1), "prediction": prediction, **by_class}


def _survival(output: SurvivalOutput, scores: np.ndarray) -> Columns:
    columns = {"risk": scores[:, 0]}
    for name, curve in zip(("survival", "default"), split_curves(scores[:, 1:], len(output["grid"])), strict=True):
        at = dict(zip(output["grid"], curve.T, strict=True))
        columns |= {f"{name}_{time:g}": at[time] for time in output["times"]}
    return columns
