"""What a scorer module must offer, and what it may.

Throughout, `state` is of the module's own state type, and `X` is (rows, features) of floats: a number as prepared, a
categorical feature as its category's position, and NaN for a missing value that was not imputed. `X` may have no rows,
and a row's result never depends on the other rows.
"""

from typing import Any, Protocol, runtime_checkable

import numpy as np

from ..outputs import BinaryOutput, Columns
from .common import State


class Scorer(Protocol):
    def score(self, state: Any, X: np.ndarray) -> np.ndarray:
        """Return raw scores, before calibration.

        - Binary: (rows,) margins. Above 0 the fitted model itself says positive.
        - Multiclass: (rows, classes), highest for the likeliest class.
        - Regression and fractions: (rows,) predictions, before the state's `link`.
        - Survival: a risk, then the curves of `split_curves` at `state["times"]`, side by side.
        """


@runtime_checkable
class HasContributions(Protocol):
    """Gives exact reasons. Other models' reasons come from replacing each column by its typical value."""

    def contributions(self, state: Any, X: np.ndarray) -> np.ndarray:
        """Return what each feature adds to the log-odds, prediction or risk, up to a constant, as (rows, features)."""


@runtime_checkable
class HasBase(HasContributions, Protocol):
    """Has contributions that add up to its raw score, or to its risk."""

    def base(self, state: Any) -> float:
        """Return the score of a row whose contributions are all 0."""


@runtime_checkable
class HasExtraColumns(Protocol):
    def extra_columns(self, state: Any, X: np.ndarray, output: BinaryOutput) -> Columns:
        """Return columns that every prediction of a binary model carries, such as a scorecard's points."""


@runtime_checkable
class HasExplanation(Protocol):
    def explain(self, state: Any, X: np.ndarray, output: BinaryOutput) -> Columns:
        """Return columns that a binary model adds when the user asks it to explain."""


@runtime_checkable
class HasMembers(Protocol):
    def members(self, state: Any) -> list[State]:
        """Return the states of the models that this one is made of."""
