"""What every exported model is: sums of terms, and what turns those into its outputs."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ...scoring.decisions import Rule
from ...scoring.features import Feature
from ...scoring.flags import TrainingRange
from ...scoring.policy import Grade
from .inputs import Input, NumberInput


@dataclass(frozen=True)
class Condition:
    """A test of one input, which holds if any of its parts does. A missing value satisfies only `blank`."""

    input: Input
    blank: bool = False
    below: float | None = None
    equal: float | None = None
    among: tuple[str, ...] = ()


@dataclass(frozen=True)
class InputSplit:
    """Conditions on one input, of which the first that holds gives the outcome. It is a table of bins or a tree."""

    cases: list[tuple[Condition, "BranchValue"]]
    otherwise: "BranchValue"

    @property
    def input(self) -> Input:
        return self.cases[0][0].input

    @property
    def outcomes(self) -> list["BranchValue"]:
        return [*(outcome for _, outcome in self.cases), self.otherwise]


BranchValue = InputSplit | float


@dataclass(frozen=True)
class LinearTerm:
    """A linear term: `coefficient` times the distance of a prepared number from its `mean`."""

    input: NumberInput
    feature: Feature
    coefficient: float
    mean: float


@dataclass(frozen=True)
class ScoreTerm:
    name: str
    value: InputSplit | LinearTerm
    columns: tuple[int, ...] = ()  # the model's columns that share it equally as a reason


@dataclass(frozen=True)
class SumOfTerms:
    intercept: float
    terms: list[ScoreTerm]


@dataclass(frozen=True)
class PointsFormula:
    whole: SumOfTerms
    per_score: float  # the points that one unit of score is worth, before rounding
    decide: bool  # whether the probability comes from the whole points instead of the score


@dataclass(frozen=True)
class ExportedReason:
    text: str
    code: str | None  # None where the version has no reason texts
    shares: dict[int, float]  # of each term that counts towards it, by position


@dataclass(frozen=True)
class FinalDecision:
    """What turns a PD into approve, decline or refer."""

    rules: list[tuple[Input, Rule]]  # each with the input that is 1 where it holds
    band: tuple[float, float]  # the PDs that are referred; the ends allow for rounding
    features: list[tuple[Input, TrainingRange]]  # whose blank or extreme values are referred; empty if none are


@dataclass(frozen=True)
class Description:
    """What the description of a model of any task has."""

    kind: str  # of the fitted state
    inputs: list[Input]
    reason_count: int = field(default=0, kw_only=True)
    decision: FinalDecision | None = field(default=None, kw_only=True)  # only a model of default has one

    @property
    def terms(self) -> list[ScoreTerm]:
        """The terms of all its sums."""
        raise NotImplementedError


@dataclass(frozen=True)
class ModelDescription(Description):
    """A model of two classes: one sum, then a calibration and a policy."""

    score: SumOfTerms
    points: PointsFormula | None
    calibration: list[tuple[float, float]]  # slopes and shifts that, in turn, make log-odds of the score or points
    threshold: float  # it allows for rounding as the model does, and so do the grades' limits
    labels: list[Any]  # negative, then positive
    grades: list[Grade]
    reasons: list[ExportedReason]  # in the order that breaks ties

    @property
    def terms(self) -> list[ScoreTerm]:
        return self.score.terms


@dataclass(frozen=True)
class Factor:
    score: SumOfTerms
    is_log_odds: bool  # if so, the factor is the fraction that the score stands for


@dataclass(frozen=True)
class AmountDescription(Description):
    """A model of an amount or a fraction: the weighted sum of a blend's members, each a product of its stages."""

    members: list[tuple[float, list[Factor]]]

    @property
    def terms(self) -> list[ScoreTerm]:
        return [term for _, factors in self.members for factor in factors for term in factor.score.terms]


@dataclass(frozen=True)
class HazardDescription(Description):
    """A hazard model, as `scoring/scorers/hazard.py` scores it."""

    exits: list[tuple[SumOfTerms, np.ndarray]]  # the risk and the curve of default, and of any competing exit
    first_age: int
    age: Input | None
    times: list[float]

    @property
    def terms(self) -> list[ScoreTerm]:
        return [term for risk, _ in self.exits for term in risk.terms]


def rules(outcome: BranchValue) -> Iterator[tuple[list[Condition], float]]:
    """Flatten a tree into rules. The first rule whose conditions all hold gives the value; the last has none."""
    if not isinstance(outcome, InputSplit):
        yield [], outcome
        return
    for condition, branch in outcome.cases:
        for conditions, value in rules(branch):
            yield [condition, *conditions], value
    yield from rules(outcome.otherwise)


def choices(outcome: BranchValue | LinearTerm) -> Iterator[InputSplit]:
    if isinstance(outcome, InputSplit):
        yield outcome
        for branch in outcome.outcomes:
            yield from choices(branch)
