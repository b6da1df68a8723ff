"""What the tables of diagnostics are made from, and what their pictures are drawn from."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Generic, cast

import numpy as np
import pandas as pd

from ...display.formats import read_table
from ...models.family import Params, StateT
from ...prepare.sample import CodedRows, Sample
from ...scoring import StoredModel


@dataclass(frozen=True)
class StoredWinner:
    """A search's winner as its run keeps it, without the training rows."""

    model: StoredModel
    labels: list[Any]
    read: Callable[[str], bytes]  # a file of the run

    def table(self, name: str) -> pd.DataFrame:
        return read_table(self.read(f"diagnostics/{name}.csv"))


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
    train: CodedRows = field(kw_only=True)  # every training row, with no balancing
    groups: np.ndarray | None = None  # the customer of each training row
    params: Params = field(default_factory=dict)  # the winning hyperparameters that were searched or given
    differences: list[str] = field(default_factory=list)  # from a fit on `train`, such as "on balanced classes"

    @property
    def state(self) -> StateT:
        return cast(StateT, self.model.pipeline.state)

    def how_to_score(self, coefficient: str, term: str = "term") -> str:
        """Say how a table's intercept and coefficients give the model's answer."""
        output = self.model.output
        adding_up = f"is the intercept plus each {coefficient} times its {term}."
        if output["task"] == "fraction":
            return f"The score {adding_up} The prediction is 1 / (1 + exp(-score))."
        if output["task"] != "binary":
            return f"The prediction {adding_up}"
        event = f"'{self.labels[1]}'" if output.get("positive_is_good") else "default"
        shift = output["intercept"] + output["shift"]
        return (
            f"The raw score {adding_up} Before any recalibration, the log odds of {event} are "
            f"{output['slope']:.7g} times the raw score, {'minus' if shift < 0 else 'plus'} {abs(shift):.7g}."
        )
