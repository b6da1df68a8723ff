"""A metric that the user wrote, as a function of outcomes, predictions and sample weights."""

import inspect
import re
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from scipy.special import expit, softmax

from ..errors import UserError, cause_of
from ..metrics.significance import Estimate
from ..metrics.small_samples import guard_share
from ..prepare.sample import Outcome
from ..user_code import Factory

DIRECTIONS = {"maximize": 1, "minimize": -1}
# Runs and tables build other names from a metric's with these.
_AFFIXES = re.compile(r"^(cv|test|corrected|nested)_|_(std|low|high|seconds)$")
_CHECK_ROWS = 2_000
_CHECK_RATES = (0.01, 0.1, 0.5)


@dataclass(frozen=True)
class OwnMetric:
    """A user's metric, with a copy of its source files, so that a stored search can still compute it."""

    name: str
    direction: int
    function: Any  # an import path, or a tree with `_target_` that gives a function
    sources: Mapping[str, str] = field(repr=False)
    # Its values on fixed synthetic rows. They tell two versions apart, but ignore other edits to the same files.
    check_values: Sequence[float] = ()
    uses_weights: bool = True
    range: Sequence[float] | None = None  # its lowest and highest value, if it is a mean of values between them

    @classmethod
    def from_config(cls, name: str, given: Mapping[str, Any], code: Sequence[str], outcome: Outcome) -> Self:
        """Read the metric's files, and try it on synthetic rows."""
        factory = Factory.from_config(f"metric.{name}.function", given["function"], [*given.get("code", []), *code])
        metric = cls(name, DIRECTIONS[given["direction"]], given["function"], factory.sources, range=given.get("range"))
        compute = metric._callable()
        as_given, doubled, unweighted = np.transpose(
            [
                [
                    compute(y, predicted, weight),
                    compute(*(np.concatenate([part, part]) for part in (y, predicted, weight))),
                    compute(y, predicted, np.ones(len(y))),
                ]
                for y, predicted, weight in _check_rows(outcome)
            ]
        )
        if np.nan_to_num(as_given).any() and np.allclose(doubled, 2 * as_given, atol=0, equal_nan=True):
            raise UserError(
                f"The metric {name} doubles when the rows do, so folds and test sets of different sizes cannot be "
                "compared. Return a mean: divide by sample_weight.sum()."
            )
        if metric.range and ((as_given < metric.range[0]) | (as_given > metric.range[1])).any():
            raise UserError(
                f"The metric {name} gives values outside its range, {metric.range}. Fix or remove that key."
            )
        ignores_weights = np.ptp(as_given) > 0 and np.array_equal(as_given, unweighted)
        return replace(metric, check_values=as_given.tolist(), uses_weights=not ignores_weights)

    def measures_like(self, other: "OwnMetric") -> bool:
        same_values = np.allclose(self.check_values, other.check_values, rtol=1e-9, atol=0, equal_nan=True)
        return self.direction == other.direction and same_values

    def small_sample_interval(self, estimate: Estimate, rows: float) -> Estimate:
        """Treat the metric as a share of `rows`, as for accuracy, if its range is known."""
        return guard_share(estimate, rows, (self.range[0], self.range[1])) if self.range else estimate

    def values(self, y: np.ndarray, predicted: np.ndarray, weightings: np.ndarray, weight: np.ndarray) -> np.ndarray:
        """Return the metric under each row of `weightings`, which does not include the rows' own `weight`.

        A row that a bootstrap drew twice is passed twice, so the interval is right whatever is done with weights.
        """
        compute, values = self._callable(), []
        for counts in weightings:
            if (counts == np.floor(counts)).all():
                rows = np.repeat(np.arange(len(y)), counts.astype(int))
                weights = weight[rows]
            else:
                rows = np.flatnonzero(counts)
                weights = weight[rows] * counts[rows]
            values.append(compute(y[rows], predicted[rows], weights) if len(rows) else np.nan)
        return np.array(values)

    def _callable(self) -> Callable[[np.ndarray, np.ndarray, np.ndarray], float]:
        """Return the user's function, made to give one float or else a `UserError`."""
        is_path = isinstance(self.function, str)
        factory = Factory(self.name, {"_target_": self.function} if is_path else self.function, self.sources)
        try:
            function = factory.target if is_path else factory.value_of(factory.tree)
            by_keyword = "sample_weight" in inspect.signature(function).parameters
        except Exception as error:  # noqa: BLE001  A user's own code may raise anything.
            raise UserError(
                f"The function of the metric {self.name} cannot be loaded ({cause_of(error)}). "
                "Check that it is a function, and that the libraries which it imports are installed."
            ) from None

        def compute(y: np.ndarray, predicted: np.ndarray, weight: np.ndarray) -> float:
            arguments = y.copy(), predicted.copy()
            try:
                with warnings.catch_warnings(action="ignore"):
                    given = weight.copy()
                    value = float(
                        function(*arguments, sample_weight=given) if by_keyword else function(*arguments, given)
                    )
            except Exception as error:  # noqa: BLE001
                if (y == y[0]).all():
                    return np.nan  # a fold or a draw with one class, where built-in metrics have no value either
                raise UserError(
                    f"The metric {self.name} failed with {cause_of(error).rstrip('.')}. It must take (y, probability, "
                    "sample_weight) and return one number, or NaN where it has none. If it is for another kind of "
                    f"target, set task in conf/metric/{self.name}.yaml."
                ) from None
            return value if np.isfinite(value) else np.nan

        return compute


def is_valid_name(name: str) -> bool:
    return re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,99}", name) is not None and not _AFFIXES.search(name)


def _check_rows(outcome: Outcome) -> list[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Return sets of outcomes, predictions and weights. Stored values depend on them, so they must never change."""
    rng = np.random.RandomState(0)  # unlike a Generator, it is the same in every version of NumPy
    sets = []
    for rate in _CHECK_RATES:
        risk, weight = rng.normal(0, 1.5, _CHECK_ROWS), rng.uniform(0.5, 2, _CHECK_ROWS)
        if outcome.task == "binary":
            predicted = expit(risk + np.log(rate / (1 - rate)))
            y = (rng.uniform(size=_CHECK_ROWS) < predicted).astype(int)
        elif outcome.task == "multiclass":
            predicted = softmax(rng.normal(0, 1.5, (_CHECK_ROWS, outcome.classes)), axis=1)
            y = (predicted.cumsum(axis=1)[:, :-1] < rng.uniform(size=(_CHECK_ROWS, 1))).sum(axis=1)
        elif outcome.task == "regression":
            predicted = np.exp(risk) / rate
            y = predicted * rng.lognormal(0, 0.5, _CHECK_ROWS)
        elif outcome.task == "fraction":
            predicted = expit(risk + np.log(rate / (1 - rate)))
            y = rng.binomial(5, predicted) / 5
        else:
            predicted = risk
            y = np.column_stack([rng.exponential(np.exp(-risk)) / rate, rng.uniform(size=_CHECK_ROWS) < 0.5])
        sets.append((y, predicted, weight))
    return sets
