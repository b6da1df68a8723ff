"""A network with one hidden layer of logistic units."""

import numpy as np
from scipy.special import expit

from ..features import with_indicators
from .common import State


def score(state: State, X: np.ndarray) -> np.ndarray:
    hidden = expit(with_indicators(X, state["sizes"]) @ state["hidden_weights"] + state["hidden_biases"])
    outputs = hidden @ state["output_weights"] + state["output_biases"]
    return outputs[:, 0] if outputs.shape[1] == 1 else outputs
