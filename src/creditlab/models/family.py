"""The contract between a model family and the search."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np

from ..errors import TrialFailed, UserError, require_choice
from ..prepare.fold import PreparedFold
from ..prepare.recipe import PreprocessingRequirements
from ..prepare.sample import CodedRows, Sample
from ..scoring import scorers
from ..scoring.outputs import TaskName
from ..scoring.scorers.common import State

Params = dict[str, Any]
StateT = TypeVar("StateT", bound=State)
CLASSIFICATION: tuple[TaskName, ...] = ("binary", "multiclass")
AMOUNTS: tuple[TaskName, ...] = ("regression", "fraction")


@dataclass(frozen=True)
class Budget:
    """The rows that a family can afford, where the user leaves the sample keys at `auto`, and what a trial costs."""

    sample: int | None = None
    validation_sample: int | None = 50_000
    final_sample: int | None = None
    token: Params | None = None  # one quick setting that is fair to the family, for screening
    cost: float = 1.0  # of one fit, for each row and feature, where 200 boosted trees cost 1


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
        if not self._in_range(value):
            raise TrialFailed(f"{name}={value} is not valid: it must be {self._range_text()}")

    def _in_range(self, value: Any) -> bool:
        if isinstance(value, bool) or not isinstance(value, int if self.whole else int | float):
            return False
        if self.above is not None:
            return self.above < value <= self.most
        return self.least is not None and self.least <= value <= self.most

    def _range_text(self) -> str:
        noun = "a whole number" if self.whole else "a number"
        lower = f"at least {self.least}" if self.above is None else f"above {self.above}"
        upper = f" and at most {self.most}" if self.most < float("inf") else ""
        return f"{noun} {lower}{upper}"


class Family(ABC, Generic[StateT]):
    """A kind of model. It writes `fit`; the other methods may be overridden to share work, but must agree with `fit`.

    `StateT` is the type of its fitted state, which stands beside the module of `scoring.scorers` that reads it.
    A candidate is one `Params`: hyperparameters by name, which have been through `complete` before any fit.
    """

    settings: ClassVar[Mapping[str, Setting]] = {}
    tasks: tuple[TaskName, ...] = CLASSIFICATION
    needs: PreprocessingRequirements = PreprocessingRequirements()
    budget: Budget = Budget()
    reads_columns: bool = True  # if not, sampling rows and selecting columns mean nothing to it
    selects_columns: bool = False  # forward selection, unless the user turns it off
    calibrated: bool = False  # its scores are already the log-odds to report
    is_fixed: bool = False  # the user gave the model itself, so there is nothing to search or to learn
    shares_exactly: bool = True  # if not, a candidate's last digits depend on which others reach `fit_many` with it
    instead_of_weights: str = ""  # for the user, where it cannot take fractional weights as they are
    memory_bytes: int = 500 * 2**20  # for matrices that candidates share
    required_columns: frozenset[str] = frozenset()  # those of `selection.columns`, for a family that drops features
    files: Mapping[str, bytes] = {}  # what `read_files` read, by the name under which the run keeps it

    @abstractmethod
    def fit(self, train: Sample, params: Params) -> StateT:
        """Fit one candidate, honouring `train.weight` and `train.seed`. Raise `TrialFailed` if it cannot be done."""

    def share_key(self, params: Params) -> Hashable:
        """Return a key that is equal for candidates that can share work. They are passed to `fit_many` together."""
        return repr(params)

    def fit_many(self, train: Sample, group: Sequence[Params]) -> list[StateT]:
        """Return a state for each of `group`, in order. Work that later calls can reuse may be kept in `train.memo`."""
        return [self.fit(train, params) for params in group]

    def score_many(self, states: Sequence[StateT], X: np.ndarray) -> list[np.ndarray]:
        """Return raw scores of `X` (rows, features) for each state of one `fit_many`, shaped as `Scorer.score` says."""
        return [scorers.score(state, X) for state in states]

    def score_additions(
        self, fold: PreparedFold, params: Params, chosen: Sequence[str], options: Sequence[str]
    ) -> list[np.ndarray]:
        """Return raw scores of `fold.X_valid` for each of `options`, fitted with that term added to `chosen`."""
        subsets = [fold.train.positions([*chosen, option]) for option in options]
        return [scorers.score(self.fit(fold.train.keep(kept), params), fold.X_valid[:, kept]) for kept in subsets]

    def read_files(self, params: Params, rows: CodedRows) -> None:
        """Read the files that the fixed `params` name, and check them against the columns of `rows`.

        It is called once, before `needs` is looked at. Workers get what it keeps, and never open a user's file.
        """

    def objection(self, rows: CodedRows) -> str:
        """Say why the family cannot model these rows of one of its `tasks`, and what to do. Empty text means it can."""
        return "cannot follow loans from different ages or over periods. Use model=hazard." if rows.outcome.age else ""

    def check_setup(self, params: Params, columns: Sequence[str], balance: str) -> None:
        """Raise `UserError`, before any work, for a set-up that can never be fitted.

        `params` is as the user gave it, without defaults. `columns` names the data's columns, and `balance` is the
        method of balancing.
        """
        for name in params:
            require_choice("hyperparameter", name, self.settings)

    def complete(self, params: Params) -> Params:
        """Return `params` with defaults added. Raise `TrialFailed` for a value out of range."""
        complete = {name: setting.default for name, setting in self.settings.items()} | params
        for name, setting in self.settings.items():
            try:
                setting.check(name, complete[name])
            except UserError as error:
                raise TrialFailed(str(error)) from None
        return complete


def all_but(params: Params, *names: str) -> Hashable:
    """Return a share key for candidates that differ only in `names`."""
    return repr({name: value for name, value in params.items() if name not in names})
