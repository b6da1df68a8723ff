"""What diagnostics are drawn from."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...prepare.sample import Sample
from ...scoring import StoredModel
from ...scoring.scorers.common import State


@dataclass(frozen=True)
class Fitted:
    model: StoredModel
    labels: list[Any]
    sample: Callable[[], Sample]  # prepares again what the model was fitted on
    rows: np.ndarray  # the position in the data of each row that it was fitted on
    test_coded: np.ndarray
    y_test: np.ndarray

    @property
    def state(self) -> State:
        return self.model.pipeline.state
