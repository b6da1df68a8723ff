"""The contract between a model family and the search."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from ..errors import TrialFailed, UserError, require_choice
from ..prepare.fold import PreparedFold
from ..prepare.recipe import Needs
from ..prepare.sample import Sample
from ..scoring import scorers
from ..scoring.scorers.common import State

Params = dict[str, Any]
CLASSIFICATION = ("binary", "multiclass")


@dataclass(frozen=True)
class Budget:
    """The rows that a family can afford, where the user leaves the sample keys at `auto`."""

    sample: int | None = None
    validation_sample: int | None = 50_000
    final_sample: int | None = None


@dataclass(frozen=True)
class Setting:
    """A hyperparameter: its default and what it may be."""

    default: Any
    choices: tuple[Any, ...] = ()
    least: float | None = None
    above: float | None = None
    most: float = float("inf")
    whole: bool = False
    optional: bool = False
    classes_only: bool = False  # for other targets it changes nothing, and is not searched

    def check(self, name: str, value: Any) -> None:
        if value is None and self.optional:
            return
        if self.choices:
            require_choice(name, value, self.choices)
        if self.least is None and self.above is None:
            return
        number = isinstance(value, int if self.whole else int | float) and not isinstance(value, bool)
        if not (number and (value >= self.least if self.above is None else value > self.above) and value <= self.most):
            lower = f"at least {self.least}" if self.above is None else f"above {self.above}"
            upper = f" and at most {self.most}" if self.most < float("inf") else ""
            raise TrialFailed(
                f"{name}={value} is not possible: it must be a {'whole ' * self.whole}number {lower}{upper}"
            )


class Family(ABC):
    """A family writes `fit`, which is plain. Every other method may be overridden to share work.

    A fitted state is plain data that a module of `scoring.scorers` understands. It may hold `warnings`,
    `converged`, and `requirements`: the packages that scoring needs beyond NumPy, SciPy and pandas.
    """

    settings: ClassVar[Mapping[str, Setting]] = {}
    tasks: tuple[str, ...] = CLASSIFICATION
    needs: Needs = Needs()
    budget: Budget = Budget()
    reads_columns: bool = True  # if not, sampling rows and selecting columns mean nothing to it
    selects_columns: bool = False  # forward selection, unless the user turns it off
    calibrated: bool = False  # its scores are already the log-odds to report
    memory_bytes: int = 500 * 2**20  # for matrices that candidates share

    @abstractmethod
    def fit(self, train: Sample, params: Params) -> State: ...

    def share_key(self, params: Params) -> Hashable:
        """Candidates with the same key reach `fit_many` together."""
        return repr(params)

    def fit_many(self, train: Sample, group: Sequence[Params]) -> list[State]:
        return [self.fit(train, params) for params in group]

    def score_many(self, states: Sequence[State], X: np.ndarray) -> list[np.ndarray]:
        """Scores for the states of one `fit_many`."""
        return [scorers.score(state, X) for state in states]

    def score_additions(
        self, fold: PreparedFold, params: Params, chosen: Sequence[str], options: Sequence[str]
    ) -> list[np.ndarray]:
        """Validation scores with each of `options` added in turn to the `chosen` terms."""
        subsets = [fold.train.positions([*chosen, option]) for option in options]
        return [scorers.score(self.fit(fold.train.keep(kept), params), fold.X_valid[:, kept]) for kept in subsets]

    def check_setup(self, params: Params, columns: Sequence[str], balance: str) -> None:
        """Refuse, before any work, a hyperparameter that this family does not have."""
        for name in params:
            require_choice("hyperparameter", name, self.settings)

    def complete(self, params: Params) -> Params:
        """`params` with defaults added, or `TrialFailed` for a value out of range."""
        complete = {name: setting.default for name, setting in self.settings.items()} | params
        for name, setting in self.settings.items():
            try:
                setting.check(name, complete[name])
            except UserError as error:
                raise TrialFailed(str(error)) from None
        return complete


def all_but(params: Params, *names: str) -> Hashable:
    """A share key for candidates that differ only in `names`."""
    return repr({name: value for name, value in params.items() if name not in names})
