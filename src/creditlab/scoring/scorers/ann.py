"""A network with one hidden layer of logistic units."""

from typing import Literal

import numpy as np
from scipy.special import expit

from ..features import with_indicators
from .common import FitNotes


class AnnState(FitNotes):
    kind: Literal["ann"]
    sizes: list[int]  # the number of categories of each feature; 0 for a number
    hidden_weights: np.ndarray  # (columns of `with_indicators`, hidden units)
    hidden_biases: np.ndarray  # (hidden units,)
    output_weights: np.ndarray  # (hidden units, outputs): one output for two classes, else one a class
    output_biases: np.ndarray  # (outputs,)


def score(state: AnnState, X: np.ndarray) -> np.ndarray:
    hidden = expit(with_indicators(X, state["sizes"]) @ state["hidden_weights"] + state["hidden_biases"])
    outputs = hidden @ state["output_weights"] + state["output_biases"]
    return outputs[:, 0] if outputs.shape[1] == 1 else outputs
