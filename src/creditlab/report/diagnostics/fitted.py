"""What diagnostics are drawn from."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, cast

import numpy as np
import pandas as pd

from ...models.family import StateT
from ...prepare.sample import Sample
from ...scoring import StoredModel


@dataclass(frozen=True)
class FittedWinner(Generic[StateT]):
    """A search's winner, whose state is of its family's type."""

    model: StoredModel
    labels: list[Any]
    sample: Callable[[], Sample]  # prepares again what the model was fitted on
    rows: np.ndarray  # the position in the data of each row that it was fitted on
    test_coded: np.ndarray
    y_test: np.ndarray
    test_weight: np.ndarray | None = None  # sampling weights
    raw_rows: pd.DataFrame | None = None  # the data's cells, as they are written

    @property
    def state(self) -> StateT:
        return cast(StateT, self.model.pipeline.state)
